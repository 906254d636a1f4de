// `--scrub`: overwrites the bytes that deleted entries leave on disk.
import type { App } from "../../model/app.ts";
import { type Env, stopIfInterrupted } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import { unique } from "../../model/lists.ts";
import type { ScrubResult } from "../../model/result.ts";

/** Removes the bytes of deleted entries from each store of the app, as far as that can be done from here. */
export async function scrub(env: Env, app: App): Promise<ScrubResult[]> {
  const results: ScrubResult[] = [];
  for (const store of unique(app.sources.map((source) => source.store))) {
    const tables = unique(app.sources.flatMap((source) => (source.store === store && source.table) || []));
    env.progress(app.name, `scrubbing ${store.name}`);
    try {
      stopIfInterrupted(env);
      results.push({ store: store.name, ...((await store.scrub?.(tables)) ?? { cleaned: [], remains: [] }) });
    } catch (error) {
      results.push({ store: store.name, cleaned: [], remains: [], error: `not scrubbed: ${messageOf(error)}` });
    }
  }
  return results;
}
