// `sessctl whose`: looks leaked strings up, and with --revoke ends what it finds.
import type { Command } from "commander";
import { revoke } from "../access/revoke.ts";
import type { WhoseResult } from "../commands/whose/result.ts";
import { outlastsRevoke, revocable, whose } from "../commands/whose/whose.ts";
import { Refusal } from "../model/errors.ts";
import { blocks } from "../output/text.ts";
import { whoseText } from "../output/whose.ts";
import { accessOutcome, REPEAT } from "./closing.ts";
import type { Context } from "./context.ts";
import { type ChangeFlags, withChangeFlags, withHelp, withTolerate } from "./flags.ts";
import { readLeaked } from "./leaked.ts";
import { action, type Outcome, type Status } from "./run.ts";

interface WhoseFlags extends ChangeFlags {
  readonly revoke?: boolean;
  readonly tolerate?: number;
}

export function register(program: Command): void {
  const command = program
    .command("whose")
    .description("whose is this leaked token, cookie or SSH key? Reads standard input, or asks")
    .option("--revoke", "also end what is found")
    .allowExcessArguments();
  withTolerate(withChangeFlags(command)).action(
    action<WhoseFlags>(async (context, flags) => {
      if (command.args.length > 0)
        throw new Refusal("whose takes no argument, since other users can see those. Use standard input or the prompt");
      return runWhose(context, flags);
    }),
  );
  withHelp(command, ["sessctl whose", "sessctl whose --revoke --yes --ticket INC-7 < leaked.txt"], {
    0: "every string was found and, with --revoke, ended",
    1: "a string was not found or, with --revoke, may still work",
    3: "unknown: a store could not be searched",
  });
}

async function runWhose(context: Context, flags: WhoseFlags): Promise<Outcome> {
  const { terminal, now } = context;
  const apps = await context.apps();
  if (flags.revoke) terminal.turnToKeyboard();
  const asks = flags.revoke && terminal.mustAsk(flags);
  const lines = await readLeaked();
  const found = await whose(await context.env("read"), apps, lines);
  const text = whoseText(found, now());
  const status = statusOf(found, flags);
  const fingerprint = revocable(found);
  const holders = apps.filter(({ name }) => name in fingerprint);
  if (!flags.revoke || holders.length === 0) return { result: found, text: () => text, status };

  const { settle, dryRun = false } = flags;
  const confirm = async (): Promise<void> => {
    terminal.show(`${text}\n`);
    await terminal.confirm("Revoke these?");
  };
  const env = await context.env(dryRun ? "read" : "write", flags);
  const options = { kinds: ["token", "session"], settle, dryRun, force: false, ...(asks && { confirm }) } as const;
  const revocation = await revoke(env, holders, { fingerprint }, options);
  const ended = accessOutcome(
    context,
    revocation,
    flags.tolerate,
    "what was revoked is gone. The accounts stay usable.",
    REPEAT,
  );
  const left = status === 0 ? undefined : "Not every string was ended; see its line above.";
  return {
    result: { ...found, run: revocation.run, revocation },
    text: async () => blocks(asks ? undefined : text, await ended.text(), left),
    status: Math.max(status, ended.status) as Status,
    notable: true,
  };
}

/** An app that was not searched may hold a string that was found elsewhere too, and a revocation would miss it there. */
function statusOf({ strings, errors }: WhoseResult, { revoke }: WhoseFlags): Status {
  const allFound = strings.every(({ found }) => found);
  if (errors.length > 0 && (revoke || !allFound)) return 3;
  const mayWorkOn = strings.some(({ matches, encrypted }) => encrypted || matches.some(outlastsRevoke));
  return allFound && !(revoke && mayWorkOn) ? 0 : 1;
}
