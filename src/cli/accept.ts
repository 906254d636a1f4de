// The command line of `accept`.
import type { Command } from "commander";
import { accept } from "../access/accept.ts";
import { findPrinted } from "../commands/accept/printed.ts";
import { moment, plain } from "../output/text.ts";
import { timeOption, withHelp } from "./flags.ts";
import { action } from "./run.ts";

interface AcceptFlags {
  readonly reason: string;
  readonly ticket?: string;
  readonly until?: number;
}

export function register(program: Command): void {
  const command = program
    .command("accept")
    .description("record that an exposure, a finding or an unreadable entry was dealt with")
    .argument("<id>", "as printed, such as shop/sso/google/42")
    .requiredOption("--reason <text>", "how it was dealt with")
    .option("--ticket <id>", "a ticket's id, for the audit log")
    .addOption(timeOption("--until <time>", "it counts again after this time or duration", "future"))
    .action(
      action<AcceptFlags, [string]>(async (context, flags, id) => {
        const { reason, until } = flags;
        const { config } = context;
        const [name = ""] = id.split("/");
        const [app] = Object.hasOwn(config.apps, name) ? await context.apps([name]) : [];
        const env = await context.env("write", flags);
        const covers = await findPrinted(env, config, app, id);
        const result = await accept(env, { id, reason, until, covers });
        const end = result.until ? ` until ${moment(result.until)}` : "";
        return {
          result,
          status: 0,
          text: () =>
            `Accepted ${plain(id)}${end}. It covers what has been closed or found so far. For later people too, put the id under accepted: in the config.`,
        };
      }),
    );
  withHelp(command, ['sessctl accept shop/sso/google/42 --reason "disabled at the identity provider" --until 90d'], {
    0: "recorded",
    3: "the journal failed",
  });
}
