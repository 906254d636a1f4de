// The restore command: its flags, and the question about a contained person's address.
import type { Command } from "commander";
import type { AddressOptions, GivenAddress } from "../access/reopen/address.ts";
import type { Whom } from "../access/reopen/plan.ts";
import { restore } from "../access/restore.ts";
import type { RestoreResult } from "../access/results.ts";
import { findRun } from "../commands/evidence/events.ts";
import { fold, isDeadAddress } from "../model/account.ts";
import { Refusal } from "../model/errors.ts";
import { restoreText } from "../output/restore.ts";
import { count, plain } from "../output/text.ts";
import type { Context } from "./context.ts";
import {
  type AliasFlags,
  type ChangeFlags,
  personNamed,
  repeated,
  withAliases,
  withAliasFlags,
  withChangeFlags,
  withHelp,
} from "./flags.ts";
import { action, type Outcome } from "./run.ts";
import type { Terminal } from "./terminal.ts";

interface RestoreFlags extends ChangeFlags, AliasFlags {
  readonly run?: string;
  readonly email?: readonly string[];
  readonly keepFactors?: boolean;
  readonly rights: boolean;
  readonly relink?: readonly string[];
  readonly force?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command("restore")
    .description("give back the enabled flag, the address and the rights; credentials never come back")
    .argument("[user...]", "login names or e-mail addresses")
    .option("--run <run>", 'every account that this run of offboard or contain closed, or "last"')
    .option("--email <address>", "the true address, needed after contain; also USER=ADDRESS or APP=ADDRESS", repeated)
    .option("--keep-factors", "after contain, keep second factors and further addresses")
    .option("--no-rights", "leave roles and memberships withdrawn, as for a rehire")
    .option("--relink <link>", "a provider link to give back, where there were several; may be repeated", repeated)
    .option("--force", "even if a signed ticket or an unreadable entry would work again");
  withChangeFlags(withAliasFlags(command)).action(action(runRestore));
  const examples = [
    'sessctl restore alice --reason "wrong person"',
    "sessctl restore alice --email alice@example.com --yes",
    "sessctl restore --run last",
  ];
  withHelp(command, examples, {
    0: "everything that was to come back has",
    1: "something could not be put back",
    3: "a store could not be reached, or an old credential may remain",
  });
}

async function runRestore(context: Context, flags: RestoreFlags, users: string[]): Promise<Outcome> {
  const { terminal } = context;
  if ((flags.run === undefined) === (users.length === 0)) throw new Refusal("name either people, or a run with --run");
  const apps = await context.apps();
  const people = withAliases(users.map(personNamed), flags, apps);
  const confirm = async (plan: RestoreResult): Promise<void> => {
    terminal.show(`${restoreText(plan)}\n`);
    await terminal.confirm(
      `Restore ${plan.people.length > 3 ? count(plan.people.length, "person", "people") : plan.person}?`,
    );
  };
  const { rights, relink, settle, keepFactors, force = false, dryRun = false } = flags;
  const questions = terminal.mustAsk(flags) ? { confirm, askAddress: askAddress(terminal) } : {};
  const env = await context.env(dryRun ? "read" : "write", flags);
  const whom: Whom = flags.run === undefined ? { people } : { run: await findRun(env.journal, flags.run) };
  const emails = flags.email?.map(parseEmail);
  const options = { rights, relink, settle, force, dryRun, keepFactors, emails, ...questions };
  const result = await restore(env, apps, whom, options);
  const failed =
    result.accounts.some(({ items }) => items.some(({ status }) => status === "failed")) ||
    result.left?.some(({ why }) => why !== "closed-earlier");
  return { result, text: () => restoreText(result), status: result.errors.length > 0 ? 3 : failed ? 1 : 0 };
}

/** Both a name and an address may hold an @, so the first = divides them. */
function parseEmail(text: string): GivenAddress {
  const [, name, address = ""] = /^(?:([^=]+)=)?(.*)$/s.exec(text.trim()) ?? [];
  if (!canBeMailed(address)) throw new Refusal(`--email: expected one address, or NAME=ADDRESS, but got "${text}"`);
  return { of: name && fold(name), address };
}

function canBeMailed(address: string): boolean {
  return /^[^\s\p{C}@,;<>]+@[^\s\p{C}@,;<>]+$/u.test(address) && !isDeadAddress(address);
}

/** It offers no default: Enter must not hand the account to a thief. */
function askAddress(terminal: Terminal): AddressOptions["askAddress"] {
  return async (person, held) => {
    const lines = held.map(({ app, emails }) => `  ${app}: ${emails.join(", ")}`);
    terminal.show([`${person} was contained, so an address may be a thief's.`, ...lines].map(plain).join("\n"));
    const message = plain(`Type the address that you know to be ${person}'s:`);
    const validate = (text: string): true | string => canBeMailed(text.trim()) || "Expected one e-mail address.";
    return (await terminal.ask(({ input }, output) => input({ message, validate }, output))).trim();
  };
}
