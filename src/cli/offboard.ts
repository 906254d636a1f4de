// The offboard command, for names or for a list from HR.
import type { Command } from "commander";
import { judgeAll } from "../access/result/verdict.ts";
import type { Leavers } from "../commands/roster/employment.ts";
import type { RosterOptions } from "../commands/roster/read.ts";
import { Refusal } from "../model/errors.ts";
import type { AccessResult, AppResult } from "../model/result.ts";
import { blocks, count, plain } from "../output/text.ts";
import { accessOutcome, type CloseFlags, runClose, withCloseFlags } from "./closing.ts";
import type { Context } from "./context.ts";
import { personNamed, VERDICT_STATUSES, withHelp } from "./flags.ts";
import { contradictedLine, withRosterFlags } from "./roster.ts";
import { action, type Outcome } from "./run.ts";

interface OffboardFlags extends CloseFlags, RosterOptions {
  readonly from?: string;
}

export function register(program: Command): void {
  const command = program
    .command("offboard")
    .description("close every way in, and prove it")
    .argument("[user...]", "login names or e-mail addresses")
    .option("--from <file>", "a list from HR: names, CSV, TSV or .xlsx; - reads standard input");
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
  const list = flags.from === undefined ? undefined : await leavers(flags.from, flags, context.now());
  const listed = (list?.due ?? []).map(({ name, otherNames, leftAt, ticket }) => ({
    name,
    otherNames,
    leftAt,
    ticket,
    listed: true,
  }));
  const people = [...users.map(personNamed), ...listed];
  const result = people.length > 0 ? await runClose(context, "offboard", people, flags) : judgeAll([]);
  const outcome = accessOutcome(context, result, flags.tolerate, "every store was read back, and no way in remains.");
  if (!list) return { ...outcome, closedIn: await closedIn(context, result) };

  const passedOver = {
    skipped: list.later.map(({ name, row, leavesOn }) => ({ person: name, row, leavesOn })),
    contradicted: list.contradicted.map(({ name, row, reason }) => ({ person: name, row, reason })),
    staying: list.staying.length,
  };
  const lines = [
    ...list.later.map(({ name, leavesOn }) => `Skipped ${plain(name)}, who leaves on ${leavesOn}.`),
    ...list.contradicted.map(contradictedLine),
    ...(list.staying.length > 0
      ? [`Skipped ${count(list.staying.length, "person", "people")} whom the list does not show as leaving.`]
      : []),
  ];
  // A list with no dates or statuses could be the whole roster, given by mistake.
  const closedByNameAlone =
    Boolean(outcome.news?.length) && list.due.some(({ leavesOn, status }) => !leavesOn && !status);
  return {
    status: outcome.status,
    notable: outcome.notable || list.contradicted.length > 0 || closedByNameAlone,
    // With nobody due there was no read-back, and so there is no verdict.
    result: { ...(people.length > 0 ? outcome.result : { people: [], apps: [] }), ...passedOver },
    text: async () => blocks(lines, people.length > 0 ? await outcome.text() : "Nobody on the list has left yet."),
  };
}

async function closedIn(context: Context, { apps, people }: AccessResult): Promise<Outcome["closedIn"]> {
  const hasClosed = ({ targets }: AppResult, person: string): boolean =>
    targets.some((target) => target.person === person && target.account);
  const names = apps
    .filter(
      (app) => ["closed", "closing"].includes(app.verdict) && people.every(({ person }) => hasClosed(app, person)),
    )
    .map(({ app }) => app);
  const configured = (await context.apps()).filter(({ name }) => names.includes(name));
  return configured.map(({ name, config }) => ({ app: name, profile: config.profile }));
}

async function leavers(path: string, options: RosterOptions, now: number): Promise<Leavers> {
  const [{ readRoster }, { dueAndLater }, { localDate }] = await Promise.all([
    import("../commands/roster/read.ts"),
    import("../commands/roster/employment.ts"),
    import("../commands/roster/dates.ts"),
  ]);
  return dueAndLater(await readRoster(path, options), localDate(now));
}
