// Purges one source, in batches that are sized by their time.
import { setImmediate as yieldToSignals } from "node:timers/promises";
import { whileStopped } from "../../access/close/pause.ts";
import type { App, Source, Store } from "../../model/app.ts";
import { type Env, type RunEnv, retrying, stopIfInterrupted, wait } from "../../model/env.ts";
import { SECOND } from "../../model/time.ts";
import type { SourcePurge } from "./result.ts";

/** How long one batch should hold its locks, in milliseconds. */
const BATCH_TIME = 150;
const [LEAST_BATCH, FIRST_BATCH, MOST_BATCH] = [50, 500, 50_000];
/** A writer that waits for SQLite tries again every 25 ms, or after half the time it has waited if that is longer. */
const LEAST_PAUSE = 30;
/** How long counting may take where it only informs. */
const COUNTING_TIME = SECOND;

export interface PassOptions {
  /** Entries that ended before this go. */
  readonly before: number;
  /** On the clock of `performance.now()`. */
  readonly deadline: number;
  /** `total` is missing when counting would have taken too long. */
  onProgress?(progress: { app: string; source: string; removed: number; total?: number }): void;
}

export async function countExpired(
  env: Env,
  source: Source,
  before: number,
  deadline: number,
): Promise<{ left: number; leftIsExact: boolean }> {
  let left = 0;
  for await (const batch of source.purge?.(before, () => 10 * FIRST_BATCH) ?? []) {
    if (left > 0 && performance.now() > deadline) return { left, leftIsExact: false };
    stopIfInterrupted(env);
    left += await batch.count();
    if (performance.now() > deadline + COUNTING_TIME) return { left, leftIsExact: false };
    await yieldToSignals();
  }
  return { left, leftIsExact: true };
}

/** Fills in `result` as it goes, so that a failure keeps the count of what was committed. */
export async function removeExpired(
  env: RunEnv,
  app: App,
  source: Source,
  { before, deadline, onProgress }: PassOptions,
  result: SourcePurge,
): Promise<void> {
  const count = () => countExpired(env, source, before, performance.now() + COUNTING_TIME);
  const expected = onProgress && (await count());
  const total = expected?.leftIsExact ? expected.left : undefined;
  let size = FIRST_BATCH;
  for await (const batch of source.purge?.(before, () => size) ?? []) {
    stopIfInterrupted(env);
    if (performance.now() > deadline) return void Object.assign(result, await count());
    if (source.pause && (await batch.count()) === 0) continue;

    const startedAt = performance.now();
    const removed = await whileStopped(env, app, source, () => retrying(() => batch.remove()));
    const took = performance.now() - startedAt;
    result.removed += removed;
    onProgress?.({ app: app.name, source: source.name, removed: result.removed, total });
    await yieldToSignals();
    if (removed === 0) continue;
    // Where the app waits, a batch that was quick only because it was not full must not make the next one larger.
    size = nextSize(size, source.store.hasOneWriter ? (took * size) / removed : took);
    if (source.store.hasOneWriter) await giveWay(env, source.store, took);
  }
  Object.assign(result, { left: 0, leftIsExact: true });
}

async function giveWay(env: Env, store: Store, heldFor: number): Promise<void> {
  const pause = wait(env, Math.max(LEAST_PAUSE, heldFor / 2));
  await store.catchUp?.();
  await pause;
}

/** It shrinks at once and grows gradually. */
export function nextSize(size: number, took: number): number {
  return Math.round(Math.max(LEAST_BATCH, Math.min(MOST_BATCH, size * 2, (size * BATCH_TIME) / took)));
}
