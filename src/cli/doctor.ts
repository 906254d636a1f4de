// The command line of `doctor`.
import type { Command } from "commander";
import { doctor } from "../commands/doctor/doctor.ts";
import { doctorText } from "../output/doctor.ts";
import { withHelp } from "./flags.ts";
import { action } from "./run.ts";

export function register(program: Command): void {
  const command = program
    .command("doctor")
    .description("check the config, connections, rights and mapping; changes no app")
    .action(
      action(async (context) => {
        const { now, signal, terminal } = context;
        const progress = terminal.progress.bind(terminal);
        const result = await doctor(context.config, await context.apps(), { now, signal, progress });
        const open = [result, ...result.apps].flatMap(({ findings }) => findings).filter(({ accepted }) => !accepted);
        return {
          result,
          status: open.some(({ unknown }) => unknown) ? 3 : open.length > 0 ? 1 : 0,
          text: () => doctorText(result, open, context.flags.verbose),
        };
      }),
    );
  withHelp(command, ["sessctl doctor", "sessctl doctor --app shop --quiet"], {
    0: "no findings",
    1: "a finding",
    3: "a store or an entry could not be read",
  });
}
