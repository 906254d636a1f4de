// The command line of `changes`, and the same list before the result of `contain --since`.
import type { Command } from "commander";
import { changes } from "../commands/review/changes.ts";
import type { ChangesResult } from "../commands/review/result.ts";
import { messageOf } from "../model/errors.ts";
import type { Person } from "../model/journal.ts";
import { changesText } from "../output/review/changes.ts";
import { blocks, plainLines } from "../output/text.ts";
import type { Context } from "./context.ts";
import { type AliasFlags, personNamed, timeOption, withAliases, withAliasFlags, withHelp } from "./flags.ts";
import { action, type Outcome } from "./run.ts";

export function register(program: Command): void {
  const command = program
    .command("changes")
    .description("the accounts, rights, tokens and addresses that are new or changed; it changes nothing")
    .argument("[user]", "a login name or e-mail address; everybody by default")
    .addOption(timeOption("--since <time>", "a date, a time or a duration such as 48h", "past").makeOptionMandatory());
  withAliasFlags(command).action(
    action<AliasFlags & { since: number }, [string | undefined]>(async (context, flags, user) => {
      const apps = await context.apps();
      const people = withAliases(user === undefined ? [] : [personNamed(user)], flags, apps);
      const env = await context.env("read");
      const result = await changes(env, apps, flags.since, { people: people.length > 0 ? people : undefined });
      const notable = result.changes.length > 0;
      return { result, text: () => changesText(result), status: isWhole(result) ? 0 : 3, notable };
    }),
  );
  withHelp(command, ["sessctl changes --since 48h", "sessctl changes --since 2026-12-24T17:30Z alice"], {
    0: "every store was read",
    3: "a store could not be reached, or an entry could not be read",
  });
}

/** The verdict stays the outcome's own: new administrators and things left behind are among its exposures. */
export async function endingWithChanges(
  context: Context,
  outcome: Outcome,
  since: number,
  people: readonly Person[],
): Promise<Outcome> {
  let list: ChangesResult;
  try {
    list = await changes(await context.env("read"), await context.apps(), since, { people, lenient: true });
  } catch (error) {
    // The account is closed by now, and the operator must still be told so.
    context.terminal.show(`sessctl: the changes could not be listed: ${plainLines(messageOf(error))}`);
    return { ...outcome, status: 3 };
  }
  return {
    ...outcome,
    result: { ...outcome.result, changes: list },
    text: async () => blocks(changesText(list), await outcome.text()),
    notable: outcome.notable || list.changes.length > 0,
  };
}

function isWhole({ apps }: ChangesResult): boolean {
  return apps.every(({ errors }) => errors.length === 0);
}
