// What years of hourly checks do to the journal's size, and to a report.
import { statSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { openJournal } from "../../src/journal/open.ts";
import { OFFBOARD_LIST, onCompany, QUICKLY } from "./company.ts";
import { inTurns } from "./measure.ts";
import { amount, countUnder, within } from "./table.ts";

const [PEOPLE, CHECKS] = [1000, 5];
const journalIn = (cwd) => join(cwd, ".sessctl/journal.db");

function growth() {
  return onCompany(PEOPLE + 1, "", async ({ cwd, run }) => {
    await run(...OFFBOARD_LIST);
    const location = journalIn(cwd);
    // The file has free pages, so its size would flatter.
    const size = () => {
      new Database(location).exec("vacuum").close();
      return statSync(location).size;
    };
    const before = size();
    for (let check = 0; check < CHECKS; check++) await run("verify");
    return Math.round((size() - before) / PEOPLE / CHECKS);
  });
}

/** Past runs of `verify`, a minute apart, of ten entries each. */
async function fill(location, entries) {
  const journal = await openJournal({ location, mode: "write" });
  await journal.write(async (writer) => {
    for (let left = entries / 10; left > 0; left--) {
      const at = Date.now() - left * 60_000;
      const run = `${new Date(at)
        .toISOString()
        .replace(/[-:]|\..*/g, "")
        .replace("T", "-")}-000000`;
      const data = { command: "verify", verdict: "closed" };
      await writer.runs.put(run, run, { id: run, startedAt: at, finishedAt: at, ...data });
      for (const event of ["run.started", ...Array(8).fill("account.checked"), "run.finished"]) {
        await writer.log({ at, run, event, data });
      }
    }
  });
  await journal.close();
}

const withLog = (entries, work) =>
  onCompany(3, "", async ({ cwd, run }) => {
    await fill(journalIn(cwd), entries);
    await run("offboard", "u2", ...QUICKLY);
    return work(() => run("report", "last"));
  });

export async function journalRows({ rows, runs }) {
  const [long, short] = await withLog(rows, (many) => withLog(rows / 10, (few) => inTurns(runs + 4, [many, few])));
  return [
    countUnder(50, "bytes that a clean `verify` adds for each person", await growth()),
    within(1.5, `\`report last\`, ${amount(rows)} log entries`, long, `${amount(rows / 10)} entries`, short),
  ];
}
