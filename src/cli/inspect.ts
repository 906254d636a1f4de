// The command line of `inspect`.
import type { Command } from "commander";
import { inspect } from "../access/inspect.ts";
import { inspectText } from "../output/inspect.ts";
import { lookStatus } from "./closing.ts";
import { type AliasFlags, personWithAliases, withAliasFlags, withHelp } from "./flags.ts";
import { action } from "./run.ts";

export function register(program: Command): void {
  const command = program
    .command("inspect")
    .description("every way a person can get in, and until when")
    .argument("<user>", "a login name or an e-mail address");
  withAliasFlags(command).action(
    action<AliasFlags, [string]>(async (context, flags, user) => {
      const apps = await context.apps();
      const result = await inspect(await context.env("read"), apps, personWithAliases(user, flags, apps));
      return { result, text: () => inspectText(result, context.now()), status: lookStatus(result) };
    }),
  );
  withHelp(command, ["sessctl inspect alice", "sessctl inspect alice@example.com --app shop --json"], {
    0: "it could look everywhere",
    3: "a store could not be reached, or an entry could not be read",
  });
}
