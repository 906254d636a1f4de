// The command line of `revoke`.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Selector } from "../access/close/selector.ts";
import type { Preview } from "../access/result/preview.ts";
import { revoke } from "../access/revoke.ts";
import { Cancelled, Refusal } from "../model/errors.ts";
import type { Revocable } from "../model/exposures.ts";
import { accessOutcome, REPEAT, showPlan } from "./closing.ts";
import type { Context } from "./context.ts";
import {
  type AliasFlags,
  type ChangeFlags,
  personNamed,
  personWithAliases,
  repeated,
  timeOption,
  VERDICT_STATUSES,
  withAliasFlags,
  withChangeFlags,
  withHelp,
  withTolerate,
} from "./flags.ts";
import { action, type Outcome } from "./run.ts";
import { askSamePerson } from "./same-person.ts";

interface RevokeFlags extends ChangeFlags, AliasFlags {
  readonly user?: string;
  readonly all?: boolean;
  readonly fingerprint?: string;
  readonly sessions?: boolean;
  readonly tokens?: boolean;
  readonly before?: number;
  readonly except?: readonly string[];
  readonly force?: boolean;
  readonly keys?: boolean;
  readonly tolerate?: number;
}

export function register(program: Command): void {
  const command = program
    .command("revoke")
    .description("end sessions and tokens; the accounts stay usable")
    .addOption(new Option("--user <user>", "of one person").argParser(once).conflicts(["all", "fingerprint", "except"]))
    .addOption(new Option("--all", "of everybody; anonymous sessions stay").conflicts(["fingerprint", "also", "id"]))
    .addOption(
      new Option("--fingerprint <fingerprint>", "one session or token, as inspect shows it")
        .argParser(once)
        .conflicts(["except", "before", "also", "id"]),
    )
    .option("--sessions", "only sessions")
    .option("--tokens", "only tokens; with neither flag, both")
    .addOption(timeOption("--before <time>", "only what began before this time, or this long ago", "past"))
    .option("--except <user>", "with --all: spare this account; may be repeated", repeated)
    .option("--keys", "with --all: public keys too, such as SSH keys")
    .option("--force", "also a protected account; with --all, its tokens");
  withTolerate(withChangeFlags(withAliasFlags(command))).action(action(runRevoke));
  withHelp(
    command,
    ["sessctl revoke --user alice", "sessctl revoke --all --app shop --except deploy-bot --before 2026-12-24T17:30Z"],
    VERDICT_STATUSES,
  );
}

async function runRevoke(context: Context, flags: RevokeFlags): Promise<Outcome> {
  const { terminal } = context;
  const apps = await context.apps();
  const selector = selectorOf(flags, apps);
  const { before, keys, settle, force = false, dryRun = false } = flags;
  if (before !== undefined && before > context.now())
    throw new Refusal("--before is in the future; leave it out to revoke all there is");
  const kinds: Revocable[] =
    flags.sessions === flags.tokens ? ["token", "session"] : [flags.sessions ? "session" : "token"];
  const what = kinds.map((kind) => `${kind}s`).join(" and ");
  const confirm = async (plan: Preview): Promise<void> => {
    await showPlan(context, plan);
    if (!flags.all) return terminal.confirm(`Revoke these ${what}?`);
    for (const { name } of apps) {
      const message = `This ends everybody's ${what} in ${name}. Type the app's name to go ahead:`;
      const typed = await terminal.ask(({ input }, output) => input({ message }, output));
      if (typed.trim() !== name) throw new Cancelled(`that is not "${name}"; nothing was changed`);
    }
  };
  const options = {
    kinds,
    before,
    keys,
    settle,
    force,
    dryRun,
    ...(terminal.mustAsk(flags) && { confirm, ask: askSamePerson(terminal) }),
  };
  const result = await revoke(await context.env(dryRun ? "read" : "write", flags), apps, selector, options);
  return accessOutcome(
    context,
    result,
    flags.tolerate,
    `none of the chosen ${what} remain. The accounts stay usable.`,
    REPEAT,
  );
}

function selectorOf(flags: RevokeFlags, apps: readonly { name: string }[]): Selector {
  if (flags.user !== undefined) return { user: personWithAliases(flags.user, flags, apps) };
  if (flags.fingerprint !== undefined) return { fingerprint: fingerprint(flags.fingerprint) };
  if (flags.all) return { all: true, except: (flags.except ?? []).map(personNamed) };
  throw new Refusal("say whose to revoke, with --user, --all or --fingerprint");
}

/** commander would keep the last value, and the first person would stay signed in. */
function once(value: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("It can be given only once.");
  return value;
}

/** Checked here, since commander's error would repeat the text, which may be the token itself. */
function fingerprint(text: string): string {
  if (/^[\da-f]{16}$/i.test(text)) return text.toLowerCase();
  throw new Refusal("--fingerprint takes the 16 hex digits that sessctl inspect shows. For a token, use sessctl whose");
}
