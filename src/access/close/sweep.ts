import { wait } from "../../model/job.ts";
import { formatDuration } from "../../model/time.ts";
import { subjectsOf, type Target } from "../who/target.ts";
import type { Revoker } from "./edit.ts";
import { payOwedStarts } from "./pause.ts";
import type { Search } from "./search.ts";

const MOST_PASSES = 5;

export interface SweepOptions {
  /** How long a request in flight may take to write a session back, in milliseconds. */
  readonly settle: number;
  /** An earlier run finished this work, so finding nothing at once is already a read-back. */
  readonly finishedBefore: boolean;
}

/** Follows `revoker.lock()`: clears the slow sources, then waits and looks again until a pass finds nothing. */
export async function sweepUntilClean(revoker: Revoker, { settle, finishedBefore }: SweepOptions): Promise<void> {
  const { job, search } = revoker;
  // A session that is only in the app's memory reaches the file when the app stops, so a first run always stops it.
  const paused = search.sources.filter(({ pause }) => pause);
  const toStop = finishedBefore ? await search.look(paused) : paused;
  await revoker.clear(search.sources.filter((source) => !source.pause || toStop.includes(source)));
  await search.attempt("start", () => payOwedStarts(job, search.app));
  if (search.targets.length === 0 || (finishedBefore && revoker.edits === 0 && search.errors.size === 0)) return;

  for (let pass = 2; !job.signal.aborted; pass++) {
    await invalidate(search);
    job.progress(search.app.name, `waiting ${formatDuration(settle)} for requests in flight`);
    await wait(job, settle);
    // A request in flight may have filled the cache again with what it read before the edit.
    await invalidate(search);
    const holding = await search.look();
    if (holding.length === 0 || pass === MOST_PASSES) return;
    const before = revoker.edits;
    await revoker.lock(undefined, holding);
    await revoker.clear(holding);
    if (revoker.edits === before) return;
  }
  await invalidate(search);
  await search.look();
}

/** A target with no subject could be anybody, so then every account's cached copy goes. */
export async function invalidate(search: Search, targets: readonly Target[] = search.targets): Promise<void> {
  const { app } = search;
  if (!app.invalidate || targets.length === 0) return;
  await search.attempt("caches", async () => {
    let ids = subjectsOf(targets).map(({ id }) => id);
    if (ids.length < targets.length) {
      for await (const { id } of app.accounts.all()) {
        if (ids.push(id) < 1000) continue;
        await app.invalidate?.(ids);
        ids = [];
      }
    }
    if (ids.length > 0) await app.invalidate?.(ids);
  });
}
