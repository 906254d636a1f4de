// The command line of `log`.
import { type Command, InvalidArgumentError } from "commander";
import { findRun, needJournal } from "../commands/evidence/events.ts";
import { type LogFilter, readEntries } from "../commands/evidence/log.ts";
import type { EntryResult } from "../commands/evidence/result.ts";
import { appsNamed } from "../config/hosts.ts";
import { Refusal } from "../model/errors.ts";
import { logCheckText, logTable } from "../output/log.ts";
import { ocsfEvent } from "../output/ocsf.ts";
import { json } from "../output/text.ts";
import type { Context } from "./context.ts";
import { type GlobalFlags, personNamed, timeOption, withHelp } from "./flags.ts";
import { checkOutput, deliver, type FormatFlags, withFormatFlags } from "./formats.ts";
import { action, type Outcome } from "./run.ts";

type LogFlags = Omit<LogFilter, "apps"> & FormatFlags & GlobalFlags;

export function register(program: Command): void {
  const command = program
    .command("log")
    .description("the audit log, as a table or for a SIEM")
    .option("--user <user>", "only what concerns this person")
    .option("--run <run>", 'only this run, or "last"')
    .addOption(timeOption("--since <time>", "only from this time on, or from this long ago", "past"))
    .addOption(timeOption("--until <time>", "only before this time, or before this long ago", "past"));
  withFormatFlags(command, ["table", "json", "jsonl", "ocsf"]).action(action(runLog));
  withHelp(command, ["sessctl log --user alice", "sessctl log --since 24h --format ocsf"], {
    0: "the log was read",
    3: "there is no journal, or it cannot be read",
  });

  const verify = command
    .command("verify")
    .description("find an edited, removed or reordered entry, and print the head hash")
    .option("--head <hash>", "a head from an earlier check, which must still be in the log", hash)
    .action(action(runVerify));
  withHelp(verify, ["sessctl log verify", "sessctl log verify --json"], {
    0: "intact",
    1: "an entry was edited, removed or moved",
    3: "there is no journal, or it cannot be read",
  });
}

async function runLog(context: Context, flags: LogFlags): Promise<Outcome> {
  const { since = -Infinity, until = Infinity } = flags;
  if (since >= until) throw new Refusal("--since must be earlier than --until");
  checkOutput(context, flags);
  const env = await context.env("read");
  needJournal(env.journal);
  const user = flags.user === undefined ? undefined : personNamed(flags.user).name;
  const run = flags.run === undefined ? undefined : await findRun(env.journal, flags.run);
  const apps = flags.app && appsNamed(context.config.apps, flags.app);
  const read = (): AsyncIterable<EntryResult> => readEntries(env, { user, run, since, until, apps });

  // One JSON object has to be held whole. The other formats stream.
  const entries: EntryResult[] = [];
  if (flags.json || flags.format === "json") for await (const entry of read()) entries.push(entry);
  async function* lines(shape: (entry: EntryResult) => object): AsyncGenerator<string> {
    for await (const entry of read()) yield `${json(shape(entry))}\n`;
  }
  return deliver(
    "log",
    flags,
    { result: { entries }, status: 0 },
    { table: (cut) => logTable(read(), cut), jsonl: () => lines((entry) => entry), ocsf: () => lines(ocsfEvent) },
  );
}

async function runVerify(context: Context, flags: LogFlags & { readonly head?: string }): Promise<Outcome> {
  const stray = (["user", "app", "run", "since", "until", "output"] as const).find((name) => name in flags);
  if (stray) throw new Refusal(`log verify checks the whole log, and takes no --${stray}`);
  const check = await (await context.env("read")).journal.verifyLog(flags.head);
  return {
    result: { verdict: check.fault ? "fail" : "pass", ...check },
    text: () => logCheckText(check),
    status: check.fault ? 1 : 0,
  };
}

function hash(text: string): string {
  if (!/^[\da-f]{64}$/i.test(text.trim()))
    throw new InvalidArgumentError("Expected the 64 hex digits that sessctl log verify prints.");
  return text.trim().toLowerCase();
}
