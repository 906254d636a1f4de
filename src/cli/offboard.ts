import type { Command } from "commander";
import { judgeAll } from "../access/result/verdict.ts";
import type { RosterOptions, RosterRow } from "../commands/roster/read.ts";
import { Refusal } from "../model/errors.ts";
import { blocks, plain } from "../output/text.ts";
import { accessOutcome, type CloseFlags, runClose, withCloseFlags } from "./closing.ts";
import type { Context } from "./context.ts";
import { personNamed, VERDICT_STATUSES, withHelp } from "./flags.ts";
import { withRosterFlags } from "./roster.ts";
import { action, type Outcome } from "./run.ts";

interface OffboardFlags extends CloseFlags, RosterOptions {
  readonly from?: string;
}

export function register(program: Command): void {
  const command = program
    .command("offboard")
    .description("close every way in, and prove it")
    .argument("[user...]", "login names or e-mail addresses")
    .option("--from <file>", "a list from HR: names, CSV or TSV; - reads standard input");
  withCloseFlags(withRosterFlags(command)).action(action(runOffboard));
  withHelp(
    command,
    [
      "sessctl offboard alice --ticket HR-1042",
      "sessctl offboard alice --also forge=asmith --yes",
      "sessctl offboard --from leavers.csv --dry-run",
    ],
    VERDICT_STATUSES,
  );
}

async function runOffboard(context: Context, flags: OffboardFlags, users: string[]): Promise<Outcome> {
  if (users.length === 0 && flags.from === undefined)
    throw new Refusal("name somebody to offboard, or a list with --from");
  const { due, later } =
    flags.from === undefined ? { due: [], later: [] } : await leavers(flags.from, flags, context.now());
  const people = [...users.map(personNamed), ...due.map(({ name, otherNames }) => ({ name, otherNames }))];
  const result = people.length > 0 ? await runClose(context, "offboard", people, flags) : judgeAll([]);
  const outcome = accessOutcome(context, result, flags.tolerate, "every store was read back, and no way in remains.");
  if (flags.from === undefined) return outcome;

  const skipped = later.map(({ name, row, leavesOn }) => ({ person: name, row, leavesOn }));
  const skippedLines = skipped.map(({ person, leavesOn }) => `Skipped ${plain(person)}, who leaves on ${leavesOn}.`);
  return {
    status: outcome.status,
    // With nobody due there was no read-back, and so there is no verdict.
    result: people.length > 0 ? { ...outcome.result, skipped } : { people: [], apps: [], skipped },
    text: async () =>
      blocks(skippedLines, people.length > 0 ? await outcome.text() : "Nobody on the list has left yet."),
  };
}

async function leavers(
  path: string,
  options: RosterOptions,
  now: number,
): Promise<{ due: RosterRow[]; later: RosterRow[] }> {
  const [{ dueAndLater, readRoster }, { localDate }] = await Promise.all([
    import("../commands/roster/read.ts"),
    import("../commands/roster/dates.ts"),
  ]);
  return dueAndLater(await readRoster(path, options), localDate(now));
}
