// What the commands that remove access share: their flags, their plan and their outcome.
import type { Command } from "commander";
import { close } from "../access/offboard.ts";
import type { Preview } from "../access/result/preview.ts";
import { exitStatusOf } from "../access/result/verdict.ts";
import type { Mode, Person } from "../model/journal.ts";
import type { AccessResult } from "../model/result.ts";
import { accessNews, accessTrouble } from "../output/news.ts";
import { count } from "../output/text.ts";
import type { Context } from "./context.ts";
import {
  type AliasFlags,
  type ChangeFlags,
  scrubOption,
  timeOption,
  withAliases,
  withAliasFlags,
  withChangeFlags,
  withTolerate,
} from "./flags.ts";
import { keepHeapSmall } from "./heap.ts";
import { residualDataLine } from "./residual-data.ts";
import type { Outcome } from "./run.ts";
import { askSamePerson } from "./same-person.ts";

/** Up to this length, a list needs less help with memory, and speed comes first. */
const LONG_LIST = 2000;

export interface CloseFlags extends ChangeFlags, AliasFlags {
  readonly force?: boolean;
  readonly skipUnknown?: boolean;
  readonly scrub?: boolean;
  readonly since?: number;
  readonly tolerate?: number;
}

export function withCloseFlags(command: Command): Command {
  return withTolerate(withChangeFlags(withAliasFlags(command)))
    .addOption(scrubOption())
    .addOption(
      timeOption("--since <time>", "for an administrator, name the others created since then (default: 30d)", "past"),
    )
    .option("--force", "also a protected account or an app's last administrator")
    .option("--skip-unknown", "report a name that no app knows, instead of refusing the whole list");
}

/** What `offboard` and `contain` share. */
export async function runClose(
  context: Context,
  mode: Mode,
  named: readonly Person[],
  flags: CloseFlags,
): Promise<AccessResult> {
  const { terminal } = context;
  if (named.length > LONG_LIST) keepHeapSmall();
  const apps = await context.apps();
  const people = withAliases(named, flags, apps);
  const asks = terminal.mustAsk(flags);
  const who = people.length > 3 ? count(people.length, "person", "people") : people.map(({ name }) => name).join(", ");
  const confirm = async (plan: Preview): Promise<void> => {
    await showPlan(context, plan);
    await terminal.confirm(
      `${mode === "offboard" ? "Offboard" : "Contain"} ${who}? Passwords, tokens and sessions cannot be brought back.`,
    );
  };
  const { dryRun = false, force = false, skipUnknown = false, settle, scrub } = flags;
  const tickets = new Map(named.flatMap(({ name, ticket }) => (ticket === undefined ? [] : [[name, ticket] as const])));
  const env = await context.env(dryRun ? "read" : "write", flags);
  return close({ ...env, lookBackTo: flags.since, tickets }, apps, people, {
    mode,
    dryRun,
    force,
    skipUnknown,
    settle,
    scrub,
    ask: asks ? askSamePerson(terminal) : undefined,
    confirm: asks ? confirm : undefined,
  });
}

export async function showPlan({ terminal, now, flags }: Context, plan: Preview): Promise<void> {
  terminal.show(`${(await import("../output/access.ts")).planText(plan, now(), flags.verbose)}\n`);
}

/** Nothing finishes a revocation but the same command. */
export const REPEAT = "Once it answers, run this command again.";

/** A dry run succeeds when it could look everywhere. */
export function accessOutcome(
  context: Context,
  result: AccessResult,
  tolerate: number | undefined,
  nothingLeft: string,
  retry = "Once it answers, run: sessctl verify --fix",
): Outcome {
  const { now } = context;
  const cameBack = result.apps.some(({ targets }) => targets.some(({ steps }) => steps.some((step) => step.cameBack)));
  const status = result.dryRun ? lookStatus(result) : exitStatusOf(result, now(), tolerate);
  return {
    result,
    async text() {
      const { accessText } = await import("../output/access.ts");
      const removals = result.apps.map(({ app, targets }) => ({ app, steps: targets.flatMap(({ steps }) => steps) }));
      const residualData = result.scrubbed ? undefined : await residualDataLine(context, removals);
      return accessText(result, now(), { nothingLeft, retry, residualData, verbose: context.flags.verbose });
    },
    status: result.scrubbed?.some(({ error }) => error) ? 3 : status,
    news: accessNews(result),
    trouble: accessTrouble(result),
    notable: cameBack || result.passedOver?.some(({ accepted }) => !accepted),
  };
}

export function lookStatus({ verdict }: AccessResult): 0 | 3 {
  return verdict === "unknown" ? 3 : 0;
}
