import type { Command } from "commander";
import { type RestoreResult, restore } from "../access/restore.ts";
import { restoreText } from "../output/restore.ts";
import type { Context } from "./context.ts";
import {
  type AliasFlags,
  type ChangeFlags,
  personWithAliases,
  repeated,
  withAliasFlags,
  withChangeFlags,
  withHelp,
} from "./flags.ts";
import { action, type Outcome } from "./run.ts";

interface RestoreFlags extends ChangeFlags, AliasFlags {
  readonly rights: boolean;
  readonly relink?: readonly string[];
  readonly force?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command("restore")
    .description("give back the enabled flag, the address and the rights; credentials never come back")
    .argument("<user>", "a login name or an e-mail address")
    .option("--no-rights", "leave roles and memberships withdrawn, as for a rehire")
    .option("--relink <link>", "a provider link to give back, where there were several; may be repeated", repeated)
    .option("--force", "even if a signed ticket or an unreadable entry would work again");
  withChangeFlags(withAliasFlags(command)).action(action(runRestore));
  withHelp(command, ['sessctl restore alice --reason "wrong person"', "sessctl restore alice --no-rights --yes"], {
    0: "everything that was to come back has",
    1: "something could not be put back",
    3: "a store could not be reached, or an old credential may remain",
  });
}

async function runRestore(context: Context, flags: RestoreFlags, user: string): Promise<Outcome> {
  const { terminal } = context;
  const apps = await context.apps();
  const person = personWithAliases(user, flags, apps);
  const confirm = async (plan: RestoreResult): Promise<void> => {
    terminal.show(`${restoreText(plan)}\n`);
    await terminal.confirm(`Restore ${person.name}?`);
  };
  const { rights, relink, settle, force = false, dryRun = false } = flags;
  const options = { rights, relink, settle, force, dryRun, confirm: terminal.mustAsk(flags) ? confirm : undefined };
  const result = await restore(await context.job(dryRun ? "read" : "write", flags), apps, person, options);
  const failed = result.accounts.some(({ items }) => items.some(({ status }) => status === "failed"));
  return { result, text: () => restoreText(result), status: result.errors.length > 0 ? 3 : failed ? 1 : 0 };
}
