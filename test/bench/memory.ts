// Peak memory where one command has much to remove or to list, each against a tenth of the data.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { numbers, OFFBOARD_LIST, onCompany, QUICKLY } from "./company.ts";
import { inTurns } from "./measure.ts";
import { amount, memoryUnder } from "./table.ts";

const MOST = 200;

const list = (people) =>
  onCompany(people + 1, "", async ({ run, count }) => {
    const { memory } = await run(...OFFBOARD_LIST);
    assert.equal(count("users where active"), 1);
    return { memory, ledger: (await run("verify")).memory };
  });

const hoarder = (tokens) =>
  onCompany(3, `${numbers(tokens)} insert into tokens select hex(randomblob(16)), 2 from n`, async ({ run, count }) => {
    const result = await run("offboard", "u2", ...QUICKLY);
    assert.equal(count("tokens"), 2);
    return result;
  });

const revokeAll = (sessions) =>
  onCompany(sessions / 2, "", async ({ run, count }) => {
    const result = await run("revoke", "--all", ...QUICKLY);
    assert.equal(count("sessions"), 0);
    return result;
  });

/** Nobody but the administrator is on the roster, so every other account is listed. */
const audit = (accounts) =>
  onCompany(accounts, "", async ({ run, cwd }) => {
    writeFileSync(join(cwd, "staff.txt"), "u1\n");
    const result = await run("audit", "--roster", "staff.txt", "--fail-on", "none", "--output", "audit.json");
    const { findings } = JSON.parse(readFileSync(join(cwd, "audit.json"), "utf8"));
    assert.ok(findings.some((finding) => finding.accounts.length >= accounts - 1));
    return result;
  });

export async function memoryRows({ rows, runs }) {
  const rowsOf = async (work, count, unit, ...commands) => {
    const both = await inTurns(runs, [() => work(count), () => work(count / 10)]);
    return commands.map((command, index) => {
      const [many, few] = both.map(({ memory, ledger }) => ({ memory: [memory, ledger][index] }));
      return memoryUnder(
        MOST,
        `peak memory of ${command}, ${amount(count)} ${unit}`,
        many,
        `${amount(count / 10)} ${unit}`,
        few,
      );
    });
  };
  return [
    ...(await rowsOf(list, rows / 100, "people", "`offboard`", "`verify`")),
    ...(await rowsOf(hoarder, rows / 10, "tokens", "`offboard` of one person")),
    ...(await rowsOf(revokeAll, rows / 2, "sessions", "`revoke --all`")),
    ...(await rowsOf(audit, rows / 5, "listed accounts", "`audit`")),
  ];
}
