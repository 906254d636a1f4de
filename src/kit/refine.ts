// Lets a profile's code correct the holdings of a mapped source.
import type { Query, Source } from "../model/app.ts";
import { type Entry, isUnreadable } from "../model/holding.ts";

/** Corrects each holding with what only a further query can tell. */
export function refined<H extends Entry>(source: Source, refine: (holding: H, query: Query) => Promise<Entry>): Source {
  return {
    ...source,
    async *scan(query) {
      for await (const entry of source.scan(query)) yield isUnreadable(entry) ? entry : await refine(entry as H, query);
    },
  };
}
