// Parses a command line, and runs the command.
import { CommanderError } from "commander";
import { buildProgram, commandNames } from "./program.ts";

export async function parseAndRun(args: readonly string[]): Promise<void> {
  const named = commandNames.filter((name) => args.includes(name));
  try {
    // Loading only the command that is named keeps the start quick.
    await (await buildProgram(named.length > 0 ? named : commandNames)).parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    if (error.exitCode !== 0 && args.includes("--json")) {
      const { failureJson } = await import("./run.ts");
      const message = error.code === "commander.help" ? "a command is missing" : error.message.replace(/^error: /, "");
      process.stdout.write(failureJson(args.find((arg) => named.includes(arg)) ?? "", message, 2));
    }
  }
}
