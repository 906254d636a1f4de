// The command line of `completion`.
import { Argument, type Command } from "commander";
import { completionScript, SHELLS, type Shell } from "./completion/scripts.ts";
import { withHelp } from "./flags.ts";
import type { Commands } from "./program.ts";
import { action } from "./run.ts";

export function register(program: Command, all: Commands): void {
  const command = program
    .command("completion")
    .description("print a script that completes commands and flags in a shell")
    .addArgument(new Argument("<shell>", "which shell").choices(SHELLS))
    .action(
      action<object, [Shell]>(async (_context, _flags, shell) => {
        const script = completionScript(shell, await all.build(all.names));
        return { result: { shell, script }, status: 0, isFile: true, text: () => script };
      }),
    );
  withHelp(command, ['eval "$(sessctl completion bash)"', "sessctl completion fish | source"], { 0: "printed" });
}
