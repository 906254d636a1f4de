// The sweep step: clears the slow sources, then waits and looks again until a pass finds nothing.
import type { App, Source } from "../../model/app.ts";
import { type RunEnv, wait } from "../../model/env.ts";
import { formatDuration, SECOND } from "../../model/time.ts";
import { isEdited, staysClosed, subjectsOf, type Target } from "../who/target.ts";
import { owesCommands, runAfter } from "./after.ts";
import { revokeQuick, revokeSlow, stillHolding } from "./edit.ts";
import { type AppRun, attempt, errorsOf, removedAnything, scansOf, sourcesOf, withErrors, withPass } from "./pass.ts";
import { restartStopped } from "./pause.ts";
import { look } from "./scan.ts";

const MOST_SWEEPS = 4;
const USUAL_WAIT = 5 * SECOND;
const LONGEST_REQUEST = 30 * SECOND;
const IDS_AT_ONCE = 1000;

export interface SweepOptions {
  readonly settle?: number;
  /** An earlier run finished this work, so finding nothing at once is already a read-back. */
  readonly wasFinished?: boolean;
}

export async function sweep(env: RunEnv, locked: AppRun, { settle, wasFinished }: SweepOptions): Promise<AppRun> {
  const { app, targets } = locked;
  let run = await firstSweep(env, locked, wasFinished);
  const foundNothing = !run.passes.some(removedAnything) && errorsOf(run).length === 0;
  if (targets.length === 0 || (wasFinished && foundNothing && !owesCommands(run))) {
    return withErrors(
      run,
      await invalidate(
        app,
        targets.filter(({ subject }) => subject),
      ),
    );
  }

  for (let sweeps = 1; ; ) {
    await invalidate(app, targets);
    const watchUntil = settle === undefined ? writeBackEnd(run) : 0;
    const waiting = settle ?? Math.max(USUAL_WAIT, watchUntil - env.now());
    env.progress(app.name, `waiting ${formatDuration(waiting)} for requests in flight`);
    await wait(env, settle ?? USUAL_WAIT);
    // A request in flight may have filled the cache again with what it read before the edit.
    const cacheErrors = await invalidate(app, targets);
    if (owesCommands(run)) run = withPass(run, await runAfter(env, run));
    const mayStillBeWritten = env.now() < watchUntil && !env.signal.aborted;
    const readBack = await look(env, run);
    run = withPass(run, readBack);
    const holding = stillHolding(readBack);
    if (holding.length === 0 && mayStillBeWritten) continue;
    if (holding.length === 0 || sweeps === MOST_SWEEPS) return withErrors(run, cacheErrors);

    sweeps += 1;
    const quick = await revokeQuick(env, run, { only: holding });
    const slow = await revokeSlow(env, withPass(run, quick), holding);
    run = withPass(withPass(run, quick), slow);
    if (![quick, slow].some(removedAnything)) return withErrors(run, cacheErrors);
  }
}

/** A session that is only in the app's memory reaches the file when the app stops, so a first run always stops it. */
async function firstSweep(env: RunEnv, locked: AppRun, wasFinished = false): Promise<AppRun> {
  const paused = wasFinished ? sourcesOf(locked).filter(({ pause }) => pause) : [];
  const looked = await look(env, locked, paused);
  const holding = stillHolding(looked);
  const run = withPass(locked, looked);
  const sources = sourcesOf(run).filter((source) => !paused.includes(source) || holding.includes(source));
  const swept = withPass(run, await revokeSlow(env, run, sources));
  return withErrors(swept, await attempt(() => restartStopped(env, run.app)));
}

/** Until when a request that was in flight can put back a live session that would then work. Zero if none was removed. */
export function writeBackEnd(run: AppRun): number {
  let end = 0;
  for (const { source, removed = [] } of scansOf(run)) {
    for (const [target, { live, at }] of removed) {
      if (live && worksIfWrittenBack(run.app, source, target)) end = Math.max(end, at + LONGEST_REQUEST);
    }
  }
  return end;
}

function worksIfWrittenBack(app: App, { name, kind, pause }: Source, target: Target): boolean {
  const canBeWrittenBack = kind === "session" && !pause && !app.neverWrittenBack?.includes(name);
  const isRefused = staysClosed(target) && app.blockedWhenDisabled?.includes(name);
  return canBeWrittenBack && !isRefused;
}

/** Drops the app's cached copies, and resolves to the errors. A target with no subject could be anybody, so then all go. */
export function invalidate(app: App, all: readonly Target[]): Promise<string[]> {
  const targets = all.filter(isEdited);
  return attempt(async () => {
    if (!app.invalidate) return;
    const ids = subjectsOf(targets).map(({ id }) => id);
    for await (const { id } of ids.length < targets.length ? app.accounts.all() : []) {
      ids.push(id);
      if (ids.length >= IDS_AT_ONCE) await app.invalidate(ids.splice(0));
    }
    if (ids.length > 0) await app.invalidate(ids);
  });
}
