// Runs a command's work, and turns its outcome or failure into output and an exit status.
import { setMaxListeners } from "node:events";
import type { Command } from "commander";
import type { StepReport } from "../commands/checklist/perform.ts";
import { waitAtMost } from "../model/env.ts";
import { Cancelled, messageOf, Refusal } from "../model/errors.ts";
import { SECOND } from "../model/time.ts";
import { jsonPieces } from "../output/document/json.ts";
import { fitted } from "../output/fit.ts";
import { json, plainLines } from "../output/text.ts";
import { Context } from "./context.ts";
import type { GlobalFlags } from "./flags.ts";
import { print, Terminal } from "./terminal.ts";

export type Status = 0 | 1 | 2 | 3;

/** The exit status for a check's verdict. */
export const CHECK_STATUS = { pass: 0, fail: 1, unknown: 3 } as const;

/** JSON, text and exit status all come from the one result. */
export interface Outcome {
  /** Printed by `--json`, after `schema` and `command`. */
  readonly result: object;
  /** For the terminal. Empty prints nothing. */
  text(): string | Promise<string>;
  /** The text is a script or a file, so its lines are not wrapped. */
  readonly isFile?: boolean;
  readonly status: Status;
  /** Something happened that a person should know, so the text is printed even with `--quiet`. */
  readonly notable?: boolean;
  /** Sentences for the webhook. Any news is sent whatever the exit status; trouble explains a status other than 0. */
  readonly news?: readonly string[];
  readonly trouble?: readonly string[];
  /** For a checklist that has started this command. */
  readonly closedIn?: StepReport["closedIn"];
}

/** Makes a commander action. The work gets the global flags among its own, and the command's arguments. */
export function action<Flags, Args extends readonly unknown[] = []>(
  work: (context: Context, flags: Flags & GlobalFlags, ...args: Args) => Promise<Outcome>,
): (this: Command) => Promise<void> {
  return async function (this: Command) {
    const flags = this.optsWithGlobals() as Flags & GlobalFlags;
    const command = this.parent?.parent ? `${this.parent.name()} ${this.name()}` : this.name();
    const terminal = new Terminal(flags);
    const context = new Context(flags, terminal, interruption(terminal));
    const isDryRun = "dryRun" in flags && flags.dryRun;
    let status: Status;
    let output = "";
    let report: StepReport;
    let told: Pick<Outcome, "result" | "news" | "trouble">;
    try {
      const outcome = await work(context, flags, ...(this.processedArgs as unknown as Args));
      status = outcome.status;
      const { verdict, run }: StepReport = outcome.result;
      report = { verdict, run, closedIn: outcome.closedIn };
      told = outcome;
      if (flags.json) await print(jsonPieces(envelope(command, outcome.result)));
      else if (!flags.quiet || status !== 0 || outcome.notable) {
        const text = (await outcome.text()).replace(/(?<=[^\n])$/, "\n");
        output = outcome.isFile ? text : fitted(text);
      }
    } catch (error) {
      status = failureStatus(error);
      told = { result: failure(messageOf(error), status), trouble: [messageOf(error)] };
      report = { error: messageOf(error), cancelled: error instanceof Cancelled || undefined };
      terminal.show(`sessctl: ${plainLines(messageOf(error))}`);
      if (flags.json) output = failureJson(command, messageOf(error), status);
    }
    // Failing to remember a store only means that it has to show a session again.
    if (!isDryRun)
      await waitAtMost(
        5 * SECOND,
        context.rememberStores().catch(() => undefined),
      );
    terminal.clearProgress();
    await print([output]);
    if (!isDryRun) await notifyIfDue(context, command, status, told);
    await new Promise((resolve) => process.stderr.write("", resolve));
    // As a checklist's step, it has a channel to the checklist.
    if (process.connected) await new Promise((resolve) => process.send?.(report, resolve));
    // A server that never answers must not keep the process.
    await waitAtMost(SECOND, context.close());
    process.exit(status);
  };
}

export function failureStatus(error: unknown): Status {
  return error instanceof Refusal ? 2 : 3;
}

/** A checklist reports the failure of a step itself, and may even expect it. Nothing here changes the exit status. */
async function notifyIfDue(
  context: Context,
  command: string,
  status: Status,
  { result, news = [], trouble = [] }: Pick<Outcome, "result" | "news" | "trouble">,
): Promise<void> {
  const isAttended = process.stdin.isTTY || process.stderr.isTTY;
  const isOwnFailure = status !== 0 && !process.connected;
  if (isAttended || (!isOwnFailure && news.length === 0)) return;
  const config = context.configIfReadable;
  if (config?.notify === undefined) return;
  const { verdict, run }: StepReport = result;
  const facts = [verdict && `Verdict: ${verdict}.`, ...news, ...(status === 0 ? [] : trouble), run && `Run: ${run}`];
  try {
    const { notify } = await import("./notify.ts");
    await notify(config, {
      command,
      status,
      news: facts.flatMap((fact) => fact || []),
      result: envelope(command, result),
    });
  } catch (error) {
    context.terminal.show(`sessctl: the webhook was not notified: ${plainLines(messageOf(error))}`);
  }
}

export function envelope(command: string, result: object): object {
  return { schema: 1, command, ...result };
}

export function failureJson(command: string, message: string, status: Status): string {
  return `${json(envelope(command, failure(message, status)), 2)}\n`;
}

function failure(message: string, status: Status): object {
  return { verdict: status === 3 ? "unknown" : undefined, error: { status, message } };
}

/** The first signal asks the work to stop at its next safe point. Any point is recoverable, so a second ends it at once. */
function interruption(terminal: Terminal): AbortSignal {
  const controller = new AbortController();
  // Every app waits on it, and Node would warn of a leak from the eleventh.
  setMaxListeners(0, controller.signal);
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      if (controller.signal.aborted) process.exit(3);
      terminal.show("sessctl: stopping at the next safe point; run the command again to finish");
      controller.abort();
    });
  }
  // A dropped SSH connection is no reason to leave somebody half locked out.
  process.on("SIGHUP", () => undefined);
  return controller.signal;
}
