// The command line of `purge`.
import type { Command } from "commander";
import { type PurgeOptions, purge, purgeStatus } from "../commands/purge/purge.ts";
import { MINUTE, parseDuration } from "../model/time.ts";
import { metricsText, purgeGauges, timeGauges } from "../output/metrics.ts";
import { purgeText } from "../output/purge.ts";
import { blocks } from "../output/text.ts";
import type { Context } from "./context.ts";
import { durationOption, maxSkewOption, scrubOption, withHelp } from "./flags.ts";
import { metricsOption, writeMetrics } from "./metrics.ts";
import { residualDataLine } from "./residual-data.ts";
import { action, type Outcome } from "./run.ts";
import type { Terminal } from "./terminal.ts";

interface PurgeFlags extends Pick<PurgeOptions, "grace" | "budget" | "maxSkew" | "dryRun" | "scrub"> {
  readonly metrics?: string;
}

export function register(program: Command): void {
  const command = program
    .command("purge")
    .description("delete expired sessions and tokens in small batches; it never prompts")
    .addOption(durationOption("--grace <duration>", "keep entries this long past their end").default(5 * MINUTE, "5m"))
    .addOption(durationOption("--budget <duration>", "stop after this long, and say what is left"))
    .addOption(maxSkewOption())
    .addOption(scrubOption())
    .addOption(metricsOption())
    .option("--dry-run", "count what would go, and change nothing")
    .action(action(runPurge));
  withHelp(command, ["sessctl purge --dry-run", "sessctl purge --quiet --budget 5m --metrics sessctl.prom"], {
    0: "done, or stopped by --budget",
    1: "an app was refused, and the others were purged",
    3: "a store could not be reached, purged or scrubbed",
  });
}

async function runPurge(context: Context, { metrics, ...flags }: PurgeFlags): Promise<Outcome> {
  const { terminal, now, config } = context;
  const startedAt = now();
  const apps = await context.apps();
  let result = await purge(await context.env(flags.dryRun ? "read" : "write"), apps, {
    ...flags,
    retention: parseDuration(config.journalRetention ?? ""),
    onProgress: terminal.showsProgress ? await progressBar(terminal) : undefined,
  });
  if (metrics !== undefined) {
    const text = metricsText("purge", [...purgeGauges(result), ...timeGauges(startedAt, now())]);
    const problem = await writeMetrics(context, metrics, text);
    if (problem) result = { ...result, errors: [...result.errors, problem] };
  }
  const removals = flags.scrub ? [] : result.apps.map(({ app, sources }) => ({ app, steps: sources }));
  return {
    result,
    text: async () => blocks(purgeText(result, context.flags.verbose), await residualDataLine(context, removals)),
    status: purgeStatus(result),
  };
}

async function progressBar(terminal: Terminal): Promise<PurgeOptions["onProgress"]> {
  const { Format } = (await import("cli-progress")).default;
  const style = { barsize: 20, barGlue: "", barCompleteString: "█".repeat(20), barIncompleteString: "░".repeat(20) };
  return ({ app, source, removed, total }) => {
    const bar = total ? `${Format.BarFormat(Math.min(1, removed / total), style)} ` : "";
    terminal.progress(app, `${source} ${bar}${removed}${total ? `/${total}` : ""} removed`);
  };
}
