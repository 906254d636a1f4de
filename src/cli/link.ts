// The flags of `link`.
import type { Command } from "commander";
import { link } from "../access/link.ts";
import { linkText } from "../output/link.ts";
import { type Alias, alias, personNamed, withHelp } from "./flags.ts";
import { action } from "./run.ts";

interface LinkFlags {
  readonly not?: readonly Alias[];
  readonly forget?: boolean;
  readonly reason?: string;
  readonly ticket?: string;
}

export function register(program: Command): void {
  const command = program
    .command("link")
    .description("say which accounts are one person's, and which are namesakes; with only a name, show them")
    .argument("<user>", "a login name or an e-mail address")
    .argument("[app=name...]", "their accounts; app=id:7 names one by its id", alias)
    .option("--not <app=name>", "somebody else's account; may be repeated", alias)
    .option("--forget", "drop the person's links, or only those given")
    .option("--reason <text>", "why, for the audit log")
    .option("--ticket <id>", "a ticket's id, for the audit log")
    .action(
      action<LinkFlags, [string, Alias[]?]>(async (context, flags, user, same = []) => {
        const { not = [], forget = false } = flags;
        const apps = await context.apps();
        const env = await context.env(forget || same.length + not.length > 0 ? "write" : "read", flags);
        const result = await link(env, apps, personNamed(user).name, { same, not, forget });
        return { result, status: 0, text: () => linkText(result) };
      }),
    );
  withHelp(
    command,
    [
      "sessctl link carol@example.com git=cmiller wiki=Carol",
      "sessctl link alice --not shop=alice",
      "sessctl link carol@example.com --forget",
    ],
    { 0: "shown or recorded", 3: "an app or the journal failed" },
  );
}
