// `--metrics` for the checks, `verify` and `audit`.
import { Option } from "commander";
import { type Gauge, metricsText, timeGauges } from "../output/metrics.ts";
import { plain } from "../output/text.ts";
import { causeOf } from "../stores/files.ts";
import type { Context } from "./context.ts";
import { isOwnFile } from "./formats.ts";
import { failureStatus, type Outcome, type Status } from "./run.ts";

export interface MetricsFlags {
  readonly metrics?: string;
}

export interface Measured extends Outcome {
  gauges(): Gauge[];
}

export function metricsOption(): Option {
  return new Option("--metrics <file>", "write the result there in Prometheus text format").conflicts("dryRun");
}

/** A run that fails writes its exit status too, so that the last good result does not stay on show. */
export async function withMetrics(
  context: Context,
  command: string,
  { metrics: file }: MetricsFlags,
  work: () => Promise<Measured>,
): Promise<Outcome> {
  if (file === undefined) return work();
  const startedAt = context.now();
  const write = async (status: Status, gauges: readonly Gauge[]): Promise<boolean> => {
    const exit: Gauge = { name: "exit_status", help: "The last run's exit status.", samples: [[{}, status]] };
    const text = metricsText(command, [...gauges, exit, ...timeGauges(startedAt, context.now())]);
    const problem = await writeMetrics(context, file, text);
    if (problem) context.terminal.show(`sessctl: ${plain(problem)}`);
    return problem === undefined;
  };
  const outcome = await work().catch(async (error: unknown) => {
    await write(failureStatus(error), []);
    throw error;
  });
  return (await write(outcome.status, outcome.gauges())) ? outcome : { ...outcome, status: 3 };
}

/** Replaces the file in one step. Resolves to what went wrong, if anything. */
export async function writeMetrics(context: Context, file: string, text: string): Promise<string | undefined> {
  if (isOwnFile(context, file)) return `--metrics would overwrite ${file}, which sessctl reads`;
  const { default: writeFileAtomic } = await import("write-file-atomic");
  return writeFileAtomic(file, text).then(
    () => undefined,
    (error: unknown) => `cannot write ${file}: ${causeOf(error)}`,
  );
}
