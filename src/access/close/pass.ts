// What the passes over an app's sources saw and removed. These are values: a step takes a run and gives back a longer one.
import type { App, Source } from "../../model/app.ts";
import { messageOf } from "../../model/errors.ts";
import { KINDS, type Remark } from "../../model/holding.ts";
import { groupBy, unique } from "../../model/lists.ts";
import type { UnreadableResult } from "../../model/result.ts";
import type { AppPlan } from "../who/plan.ts";
import type { Found, Target } from "../who/target.ts";

/** What one scan saw of one target. The count is whole; the lists are cut short, so that a pass stays small. */
export interface Seen {
  readonly count: number;
  readonly fingerprints: readonly string[];
  /** The labels of grants. */
  readonly rights: readonly string[];
  /** Empty where the holdings were to be removed. */
  readonly listed: readonly Found[];
  readonly remarks: readonly Remark[];
  /** Why holdings were left in place. */
  readonly kept: readonly Remark[];
}

/** What one scan removed from one target. */
export interface Removed {
  readonly count: number;
  /** Some of it had not expired. */
  readonly live: boolean;
  /** An earlier run had left nothing there. */
  readonly cameBack: boolean;
  readonly at: number;
}

/** One reading of one source. */
export interface Scan {
  readonly source: Source;
  /** It covered only these targets. */
  readonly among?: ReadonlySet<Target>;
  readonly startedAt: number;
  readonly endedAt: number;
  readonly seen: ReadonlyMap<Target, Seen>;
  /** Missing where the scan only looked. */
  readonly removed?: ReadonlyMap<Target, Removed>;
  readonly unreadable?: UnreadableResult;
  readonly error?: unknown;
  /** The error is that the app, which keeps this source in memory, could not be stopped. */
  readonly notStopped?: boolean;
}

export interface Pass {
  readonly scans: readonly Scan[];
  /** Failures that belong to no source. */
  readonly errors?: readonly string[];
  readonly remarks?: ReadonlyMap<Target, readonly Remark[]>;
  /** The `after` commands that succeeded. */
  readonly ended?: readonly string[];
}

/** What a command is after in one app, and what it has done so far. */
export interface AppRun {
  readonly app: App;
  readonly targets: readonly Target[];
  readonly passes: readonly Pass[];
}

/** An app's plan, with a run if the app answered. */
export interface AppWork {
  readonly plan: AppPlan;
  readonly run?: AppRun;
}

export function workOn(plan: AppPlan, targetsIn: (app: App) => readonly Target[]): AppWork {
  const { app } = plan;
  return { plan, run: app && { app, targets: targetsIn(app), passes: [] } };
}

export function withPass(run: AppRun, pass: Pass): AppRun {
  return { ...run, passes: [...run.passes, pass] };
}

export function withErrors(run: AppRun, errors: readonly string[]): AppRun {
  return errors.length > 0 ? withPass(run, { scans: [], errors }) : run;
}

/** Runs a step whose failure must not stop the others, and resolves to its errors. */
export async function attempt(step: () => Promise<unknown> | undefined): Promise<string[]> {
  try {
    await step();
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}

/** The sources that some target takes, in the order of revocation. */
export function sourcesOf({ app, targets }: Pick<AppRun, "app" | "targets">): Source[] {
  return app.sources
    .filter((source) => targets.some((target) => target.takes(source)))
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

const sorted = new WeakMap<readonly Pass[], Map<Source | undefined, readonly Scan[]>>();

/** In order: all of the run's scans, or those of one source. It is asked once for each account, so it remembers. */
export function scansOf({ passes }: AppRun, only?: Source): readonly Scan[] {
  let bySource = sorted.get(passes);
  if (!bySource) {
    const all = passes.flatMap(({ scans }) => scans);
    bySource = new Map([[undefined, all], ...groupBy(all, ({ source }) => source)]);
    sorted.set(passes, bySource);
  }
  return bySource.get(only) ?? [];
}

export function removedAnything({ scans }: Pass): boolean {
  return scans.some(({ removed }) => removed !== undefined && removed.size > 0);
}

/** The failures that still stand. */
export function errorsOf(run: AppRun): string[] {
  const ofSources = run.app.sources.flatMap((source) => unresolvedErrors(scansOf(run, source)));
  return unique([...ofSources, ...run.passes.flatMap(({ errors = [] }) => errors)]);
}

/** A read-back that finds nothing clears a source's failure. It says nothing of the memory of an app that was not stopped. */
function unresolvedErrors(scans: readonly Scan[]): string[] {
  const isEmptyReadBack = ({ removed, error, seen }: Scan): boolean =>
    !removed && !error && [...seen.values()].every(({ count }) => count === 0);
  const since = scans.slice(scans.findLastIndex(isEmptyReadBack) + 1);
  const lastEdit = scans.findLast(({ removed }) => removed);
  const unresolved = [since.findLast(({ error }) => error), lastEdit?.notStopped ? lastEdit : undefined];
  return unresolved.filter((scan) => scan !== undefined).map(({ error }) => messageOf(error));
}

/** What the last scan of each source could not decode. */
export function unreadableOf(run: AppRun): UnreadableResult[] {
  return run.app.sources.flatMap((source) => scansOf(run, source).at(-1)?.unreadable ?? []);
}
