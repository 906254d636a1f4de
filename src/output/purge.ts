// The result of `purge` as text.
import type { PurgeResult, SourcePurge } from "../commands/purge/result.ts";
import { colour } from "./colour.ts";
import { scrubLines } from "./scrub.ts";
import { type Cell, table } from "./table.ts";
import { blocks, count, moment, plain } from "./text.ts";

export function purgeText({ dryRun, before, apps, trimmed, errors }: PurgeResult, verbose = false): string {
  const rows = apps.flatMap(({ app, sources }) =>
    sources
      .filter(({ removed, left }) => verbose || removed > 0 || left !== 0)
      .map((source): Cell[] => [app, source.source, ...(dryRun ? [] : [source.removed]), leftCell(source)]),
  );
  const sources = apps.flatMap((app) => app.sources);
  const total = count(
    sources.reduce((sum, { removed, left }) => sum + (dryRun ? (left ?? 0) : removed), 0),
    "entry",
    "entries",
  );
  const summary = `${dryRun ? "Dry run: would remove" : "Removed"} ${total} that ended before ${moment(before)}.`;
  return blocks(
    table(["App", "Source", ...(dryRun ? ["Expired"] : ["Removed", "Left"])], rows),
    [
      colour.bold(summary),
      ...apps.flatMap(({ app, status, sources, errors }) => {
        if (status === "stopped") return `${app}: the budget ran out; the next run goes on with what is left.`;
        if (status === "done") return sources.length > 0 ? [] : `${app}: no source is purged.`;
        return errors.map((error) => colour.red(`${app}: ${status}: ${plain(error)}`));
      }),
      ...errors.map((error) => colour.red(plain(error))),
      ...(trimmed?.entries
        ? [`Retention dropped ${count(trimmed.entries, "entry", "entries")} from the audit log.`]
        : []),
    ],
    scrubLines(apps.flatMap(({ scrubbed = [] }) => scrubbed.filter(({ error }) => !error))),
  );
}

function leftCell({ left, leftIsExact }: SourcePurge): Cell {
  if (left === null) return { text: "not known", paint: colour.magenta };
  return leftIsExact ? left : `at least ${left.toLocaleString("en-US")}`;
}
