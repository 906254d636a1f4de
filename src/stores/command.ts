import type { Result } from "execa";
import { timed } from "../model/debug.ts";
import { StoreError } from "../model/errors.ts";
import { formatDuration, MINUTE } from "../model/time.ts";

const TIMEOUT = 2 * MINUTE;

/** Runs an app's `stop` or `start` command, with no shell. */
export async function runCommand(
  [program = "", ...args]: readonly string[],
  { cwd }: { readonly cwd: string },
): Promise<void> {
  const { execa } = await import("execa");
  // Detached, so that Ctrl-C here does not reach the app. No pipes: a daemon would inherit them and keep us waiting.
  const result = await timed(
    program,
    () => "run",
    () => execa(program, args, { cwd, stdio: "ignore", detached: true, timeout: TIMEOUT, reject: false }),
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
