// Runs programs: the `command` store, and an app's own stop and start commands.
import { basename } from "node:path";
import type { Result } from "execa";
import type { Store } from "../model/app.ts";
import { timed } from "../model/debug.ts";
import { StoreError } from "../model/errors.ts";
import { unique } from "../model/lists.ts";
import { quoted } from "../model/shell.ts";
import { formatDuration, MINUTE } from "../model/time.ts";

const TIMEOUT = 2 * MINUTE;

/** Runs an app's `stop`, `start` or `after` command, with no shell. */
export async function runCommand(
  [program = "", ...args]: readonly string[],
  { cwd, input }: { readonly cwd: string; readonly input?: string },
): Promise<void> {
  const { execa } = await import("execa");
  // Detached, so that Ctrl-C here does not reach the app. No pipes for output: a daemon would inherit them and keep us waiting.
  const result = await timed(
    program,
    () => "run",
    () =>
      execa(program, args, {
        cwd,
        input,
        stdio: [input === undefined ? "ignore" : "pipe", "ignore", "ignore"],
        detached: true,
        timeout: TIMEOUT,
        reject: false,
      }),
  );
  if (result.failed) {
    throw new StoreError(`the command "${[program, ...args].join(" ")}" failed: ${endingOf(result, TIMEOUT)}`);
  }
}

/** How a program ended, without its arguments or its output. */
export function endingOf(result: Pick<Result, "exitCode" | "code" | "signal" | "timedOut">, timeout: number): string {
  if (result.timedOut) return `it did not finish within ${formatDuration(timeout)}`;
  return result.exitCode === undefined ? String(result.code ?? result.signal) : `exit status ${result.exitCode}`;
}

export interface Invocation {
  /** For messages and `--debug`. It holds no name and no secret. */
  readonly doing: string;
  /** For a script, or for a secret, which must stay out of the process list. */
  readonly input?: string;
  readonly timeout: number;
  /** Options for ssh itself, if `via` begins with it. */
  readonly sshOptions?: readonly string[];
}

/** A store that is reached by running a program: on this host, or through `via`, such as `[ssh, HOST, sudo, -n]`. */
export class CommandStore implements Store {
  readonly name: string;
  readonly #via: readonly string[];
  readonly isOverSsh: boolean;

  constructor(name: string, via: readonly string[] = []) {
    this.#via = via;
    this.isOverSsh = via.some((word) => word.endsWith("ssh"));
    // The other words of `via` may hold a password, as in `sshpass -p`.
    this.name = this.isOverSsh ? `${name} over ssh` : name;
  }

  transaction<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  /** Resolves to what the program printed. A failure quotes its standard error, and never its output. */
  async run(words: readonly string[], { doing, input = "", timeout, sshOptions = [] }: Invocation): Promise<string> {
    const { execa } = await import("execa");
    const via = basename(this.#via[0] ?? "") === "ssh" ? this.#via.toSpliced(1, 0, ...sshOptions) : this.#via;
    // ssh joins its arguments with spaces and hands them to a shell on the far side.
    const [program = "", ...args] = [...via, ...(this.isOverSsh ? words.map(quoted) : words)];
    const result = await timed(
      this.name,
      () => doing,
      () => execa(program, args, { input, timeout, reject: false }),
    );
    if (!result.failed) return result.stdout;

    let cause = unique(result.stderr.trim().split(/\s*\n\s*/)).join("; ") || endingOf(result, timeout);
    if (result.timedOut) cause = `no answer within ${formatDuration(timeout)}`;
    if (result.code === "ENOENT") cause = `${program} is not installed here${this.#via.length > 0 ? "" : "; set via"}`;
    throw new StoreError(`${this.name}: ${doing}: ${cause}`);
  }
}
