// Everything that a command says to the operator, or asks.
import { openSync } from "node:fs";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { ReadStream } from "node:tty";
import { Cancelled, Refusal } from "../model/errors.ts";
import { columnsOf, fitted } from "../output/fit.ts";
import { plain, plainLines } from "../output/text.ts";
import type { GlobalFlags } from "./flags.ts";

/** Messages, progress and questions. All go to stderr, which leaves stdout to the result. */
export class Terminal {
  readonly showsProgress: boolean;
  readonly #quiet: boolean;
  readonly #doing = new Map<string, string>();
  #keyboard: ReadStream | undefined;

  constructor({ quiet = false }: GlobalFlags) {
    this.#quiet = quiet;
    this.showsProgress = process.stderr.isTTY === true && !quiet && process.env.TERM !== "dumb";
  }

  get canPrompt(): boolean {
    return (this.#keyboard ?? process.stdin).isTTY === true && process.stderr.isTTY === true;
  }

  /** For a command whose standard input is data: questions go to the controlling terminal, if there is one. */
  turnToKeyboard(): void {
    if (process.stdin.isTTY || !process.stderr.isTTY) return;
    try {
      this.#keyboard = new ReadStream(openSync("/dev/tty", "r"));
    } catch {
      // There is none, so nothing can be asked.
    }
  }

  /** Text that is ready for the terminal. */
  show(text: string): void {
    this.clearProgress();
    process.stderr.write(`${fitted(text, columnsOf(process.stderr))}\n`);
  }

  tell(message: string): void {
    if (!this.#quiet) this.show(plainLines(message));
  }

  progress(app: string, doing: string): void {
    if (!this.showsProgress) return;
    this.#doing.set(app, doing);
    const line = plain([...this.#doing].map((pair) => pair.join(": ")).join("; "));
    process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 2)}…`);
  }

  clearProgress(): void {
    if (this.#doing.size > 0) process.stderr.write("\r\x1b[K");
    this.#doing.clear();
  }

  /** Asks with @inquirer/prompts. Ctrl-C at the question is a Refusal. */
  async ask<T>(
    question: (
      prompts: typeof import("@inquirer/prompts"),
      context: { input: ReadStream; output: NodeJS.WriteStream },
    ) => Promise<T>,
  ): Promise<T> {
    this.clearProgress();
    try {
      const prompts = await import("@inquirer/prompts");
      const input = this.#keyboard ?? process.stdin;
      await dropTypedAhead(input);
      return await question(prompts, { input, output: process.stderr });
    } catch (error) {
      throw error instanceof Error && error.name === "ExitPromptError" ? new Cancelled() : error;
    }
  }

  /** Throws a Refusal unless the answer is yes. */
  async confirm(message: string): Promise<void> {
    const agreed = await this.ask(({ confirm }, context) =>
      confirm({ message: plain(message), default: false }, context),
    );
    if (!agreed) throw new Cancelled();
  }

  /** Whether a command that changes access must ask first. With no terminal it never waits. */
  mustAsk({ yes, dryRun }: { readonly yes?: boolean; readonly dryRun?: boolean }): boolean {
    if (yes || dryRun) return false;
    if (!this.canPrompt)
      throw new Refusal("there is no terminal to confirm on. Add --yes, or --dry-run to see the plan");
    return true;
  }
}

/** Keys that were pressed before a question appeared are no answer to it. Ctrl-C still counts. */
async function dropTypedAhead(stdin: ReadStream): Promise<void> {
  let typed = "";
  const drop = (keys: Buffer | string): void => {
    typed += keys;
  };
  // The terminal hands over an unfinished line only in raw mode.
  stdin.setRawMode(true).on("data", drop).resume();
  await sleep(20);
  // A busy machine may run the timer first, so the input is polled once more.
  await setImmediate();
  stdin.off("data", drop).pause().setRawMode(false);
  if (typed.includes("\x03")) throw new Cancelled();
}

export type Chunks = Iterable<string> | AsyncIterable<string>;

/** Writes to stdout, one chunk at a time. */
export async function print(chunks: Chunks, layOut: (text: string) => string = String): Promise<""> {
  for await (const chunk of chunks) {
    // A reader such as `head` may go away, and the exit status must still be the result's.
    if (await new Promise((resolve) => process.stdout.write(layOut(chunk), resolve))) break;
  }
  return "";
}
