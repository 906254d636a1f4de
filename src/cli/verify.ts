// The command line of `verify`.
import type { Command } from "commander";
import type { Preview } from "../access/result/preview.ts";
import { verify } from "../access/verify.ts";
import type { Env } from "../model/env.ts";
import { Refusal, StoreError } from "../model/errors.ts";
import { verifyGauges } from "../output/metrics.ts";
import { accessOutcome, showPlan } from "./closing.ts";
import type { Context } from "./context.ts";
import {
  type AliasFlags,
  type ChangeFlags,
  personNamed,
  VERDICT_STATUSES,
  withAliases,
  withAliasFlags,
  withChangeFlags,
  withHelp,
  withTolerate,
} from "./flags.ts";
import { type Measured, type MetricsFlags, metricsOption, withMetrics } from "./metrics.ts";
import { action } from "./run.ts";

interface VerifyFlags extends ChangeFlags, AliasFlags, MetricsFlags {
  readonly fix?: boolean;
  readonly tolerate?: number;
}

export function register(program: Command): void {
  const command = program
    .command("verify")
    .description("is it still closed? With no name, everything in the ledger")
    .argument("[user...]", "login names or e-mail addresses")
    .option("--fix", "close again what has come back, and finish what is pending")
    .addOption(metricsOption());
  withTolerate(withChangeFlags(withAliasFlags(command))).action(
    action<VerifyFlags, [string[]]>((context, flags, users) =>
      withMetrics(context, "verify", flags, () => runVerify(context, flags, users)),
    ),
  );
  withHelp(command, ["sessctl verify alice", "sessctl verify --fix --yes --quiet"], {
    ...VERDICT_STATUSES,
    3: "unknown: a store could not be read, or there is no ledger",
  });
}

async function runVerify(context: Context, flags: VerifyFlags, users: string[]): Promise<Measured> {
  const { terminal } = context;
  const apps = await context.apps();
  const people = withAliases(users.map(personNamed), flags, apps);
  const fix = flags.fix === true && !flags.dryRun;
  const asks = fix && terminal.mustAsk(flags);
  const reading = await context.env("read", flags);
  // `init` and `doctor` create a journal too, and one without any run proves as little as none.
  if (!(await hasLog(reading))) {
    throw new StoreError(
      `there is no ledger at ${reading.journal.name}, so nothing can be verified. To look at an account, use sessctl inspect`,
    );
  }
  const writing = fix ? await context.env("write", flags) : await forTheRecord(context, flags);
  const confirm = async (plan: Preview): Promise<void> => {
    await showPlan(context, plan);
    await terminal.confirm("Close these again?");
  };
  const options = { fix, settle: flags.settle, record: writing !== undefined, confirm: asks ? confirm : undefined };
  const result = await verify(writing ?? reading, apps, people, options);
  const checked = result.apps.some(({ targets }) => targets.length > 0);
  const nothingLeft = checked
    ? "every store was read back, and no way in remains."
    : "the ledger has nothing that must stay closed.";
  const outcome = accessOutcome(
    context,
    flags.fix && flags.dryRun ? { ...result, dryRun: true } : result,
    flags.tolerate,
    nothingLeft,
  );
  return { ...outcome, gauges: () => verifyGauges(result) };
}

/** A check is evidence, so it is logged; but it still runs where the journal can only be read. */
async function forTheRecord(context: Context, flags: VerifyFlags): Promise<Env | undefined> {
  if (flags.dryRun) return undefined;
  try {
    return await context.env("write", flags);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    context.terminal.tell("sessctl: the journal cannot be written, so this check is not logged");
    return undefined;
  }
}

async function hasLog({ journal }: Env): Promise<boolean> {
  for await (const _ of journal.readLog()) return true;
  // Retention may have dropped the whole log, and leaves the ledger.
  return (await journal.entries.list()).length + (await journal.revocations.list()).length > 0;
}
