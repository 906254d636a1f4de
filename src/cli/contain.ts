// The command line of `contain`.
import type { Command } from "commander";
import { accessOutcome, type CloseFlags, runClose, withCloseFlags } from "./closing.ts";
import { personNamed, VERDICT_STATUSES, withAliases, withHelp } from "./flags.ts";
import { action } from "./run.ts";

export function register(program: Command): void {
  const command = program
    .command("contain")
    .description("after a suspected theft: as offboard, but roles and memberships stay")
    .argument("<user...>", "login names or e-mail addresses");
  withCloseFlags(command).action(
    action<CloseFlags, [string[]]>(async (context, flags, users) => {
      const named = users.map(personNamed);
      const result = await runClose(context, "contain", named, flags);
      const outcome = accessOutcome(
        context,
        result,
        flags.tolerate,
        "every store was read back, and no way in remains. Roles are kept for sessctl restore.",
      );
      if (flags.since === undefined) return outcome;
      const { endingWithChanges } = await import("./changes.ts");
      return endingWithChanges(context, outcome, flags.since, withAliases(named, flags, await context.apps()));
    }),
  );
  withHelp(command, ['sessctl contain alice --since 48h --reason "laptop stolen" --yes'], VERDICT_STATUSES);
}
