// What `--scrub` did, as text.
import type { ScrubResult } from "../model/result.ts";
import { colour } from "./colour.ts";
import { plain } from "./text.ts";

export function scrubLines(results: readonly ScrubResult[]): string[] {
  if (results.length === 0) return [];
  const lines = results.flatMap(({ store, cleaned, remains, error }) => [
    ...(error ? [colour.magenta(plain(error))] : []),
    ...(cleaned.length > 0 ? [`Scrubbed ${plain(store)}: ${cleaned.join(", ")}.`] : []),
    ...(remains.length > 0 ? [`Deleted entries can still be read from the disks of ${plain(store)}:`] : []),
    ...remains.map(({ where, remedy }) => `  ${where}: ${plain(remedy)}`),
  ]);
  return [
    ...lines,
    "Backups, snapshots and freed disk blocks keep their copies. Expire old backups, and after restoring one run: sessctl verify --fix",
  ];
}
