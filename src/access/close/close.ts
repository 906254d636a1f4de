// The five steps of every command that removes access: plan, lock, sweep, review, judge.

import { type Env, type RunEnv, waitAtMost } from "../../model/env.ts";
import { messageOf, Refusal } from "../../model/errors.ts";
import type { LedgerEntry, Person } from "../../model/journal.ts";
import type { AccessResult } from "../../model/result.ts";
import { SECOND } from "../../model/time.ts";
import { conclude } from "../result/conclude.ts";
import { finish, readOwnRows } from "./finish.ts";
import { lock } from "./lock.ts";
import { type AppWork, attempt, withErrors, withPass } from "./pass.ts";
import { look } from "./scan.ts";
import { sweep } from "./sweep.ts";

export interface Closing {
  readonly people: readonly Person[];
  /** Closed accounts in the apps that the command does not open. */
  readonly elsewhere?: readonly LedgerEntry[];
  /** How long a request in flight may take, in milliseconds. Without it, the wait depends on what was removed. */
  readonly settle?: number;
  /** A command's own journal entries for an app that answered. If the first fails, that app is not edited. */
  beforeLock?(work: AppWork): Promise<void>;
  afterSweep?(work: AppWork): Promise<void>;
}

/** Each app goes ahead as soon as its plan is there. A failure in one becomes part of the result, and stops no other. */
export async function closeAll(
  env: RunEnv,
  plans: readonly Promise<AppWork>[],
  closing: Closing,
): Promise<AccessResult> {
  const othersLocked = barrier(plans.length);
  const works = plans.map(async (plan) => {
    const planned = await plan;
    const { work, isLocked, wasFinished } = await tryToLock(env, planned, closing);
    await othersLocked();
    if (!work.run || !isLocked) return work;
    const swept = await sweep(env, work.run, { settle: closing.settle, wasFinished });
    const run = await finish(env, swept);
    return { ...work, run: withErrors(run, await attempt(() => closing.afterSweep?.({ ...work, run }))) };
  });
  return conclude(env, await Promise.all(works), closing.people, closing.elsewhere);
}

/** The same without the edits, for `inspect`, `verify` and dry runs. */
export async function lookAtAll(
  env: Env,
  works: readonly AppWork[],
  people: readonly Person[],
  elsewhere?: readonly LedgerEntry[],
): Promise<AccessResult> {
  const looked = works.map(async (work) => {
    if (!work.run) return work;
    const run = withPass(work.run, await look(env, work.run));
    return { ...work, run: withErrors(run, [...(await readOwnRows(run)).doubts.values()]) };
  });
  return conclude(env, await Promise.all(looked), people, elsewhere);
}

/** Where a guard says no, the app's people are refused, and the run goes on with no targets. */
async function tryToLock(
  env: RunEnv,
  work: AppWork,
  closing: Closing,
): Promise<{ work: AppWork; isLocked: boolean; wasFinished?: boolean }> {
  const { plan, run } = work;
  if (!run) return { work, isLocked: false };
  try {
    await closing.beforeLock?.(work);
    const locked = await lock(env, run);
    return { work: { plan, run: locked.run }, isLocked: true, wasFinished: locked.wasFinished };
  } catch (error) {
    const message = messageOf(error);
    if (!(error instanceof Refusal)) return { work: { plan, run: withErrors(run, [message]) }, isLocked: false };
    const refused = [...plan.refused, ...plan.matches.map(({ person }) => ({ person, message }))];
    return { work: { plan: { ...plan, matches: [], refused }, run: { ...run, targets: [] } }, isLocked: true };
  }
}

/** Lets each app's slow scans wait for the other apps' locks, but not for a store that is stuck. */
function barrier(apps: number): () => Promise<void> {
  let waiting = apps;
  let release = (): void => undefined;
  const all = new Promise<void>((resolve) => {
    release = resolve;
  });
  return () => {
    waiting -= 1;
    if (waiting === 0) release();
    return waitAtMost(SECOND, all);
  };
}
