// The passes that remove what they find. Every batch goes into the journal first, and then out of its store.
import type { App, Source } from "../../model/app.ts";
import { type RunEnv, retrying } from "../../model/env.ts";
import { Refusal } from "../../model/errors.ts";
import { hasExpired } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import { isEdited, subjectsOf, type Target } from "../who/target.ts";
import { type AppRun, attempt, type Pass, type Removed, type Scan, sourcesOf } from "./pass.ts";
import { whileStopped } from "./pause.ts";
import { type Batch, hasComeBack, recordEdits } from "./record.ts";
import { scan, type Taken } from "./scan.ts";

interface QuickOptions {
  readonly only?: readonly Source[];
  /** Runs before the first edit, with no other sessctl in such a transaction. Its Refusal is passed on. */
  readonly guard?: () => Promise<void>;
  /** A run that did not finish may have taken their rights without telling the app. */
  readonly unfinished?: readonly Target[];
}

/** The edits that need no search, for named accounts. A failure is recorded, and the remaining edits go ahead. */
export async function revokeQuick(env: RunEnv, run: AppRun, options: QuickOptions = {}): Promise<Pass> {
  const { only, guard, unfinished = [] } = options;
  const { app } = run;
  const accounts = run.targets.filter((target) => target.subject);
  const scans: Scan[] = [];
  const untold = new Set(unfinished);

  async function edit(sources: readonly Source[], tellsApp: boolean): Promise<void> {
    const isFirstEdit = scans.every(({ removed }) => !removed?.size);
    const read: Scan[] = [];
    const transaction = async (): Promise<Batch[]> => {
      read.length = 0;
      if (isFirstEdit) await guard?.();
      const found: Batch[] = [];
      for (const source of sources) {
        const taken: Taken[] = [];
        const one = await scan(env, run, source, {
          accountsOnly: true,
          onBatch: async (more) => void taken.push(...more),
        });
        read.push(one);
        if (one.error) throw one.error;
        found.push({ source, taken });
      }
      const batches = await recordEdits(env, app, found);
      await revokeAll(batches);
      if (tellsApp) await rightsChanged(app, lostRights(batches));
      return batches;
    };
    const [first] = sources;
    if (!first) return;
    try {
      const batches = await retrying(() => first.store.transaction(transaction, { alone: guard !== undefined }));
      scans.push(...read.map((one) => ({ ...one, removed: countRemoved(env, new Map(), one.source, batches) })));
      for (const target of lostRights(batches)) {
        if (tellsApp) untold.delete(target);
        else untold.add(target);
      }
    } catch (error) {
      if (error instanceof Refusal) throw error;
      // One table or column that cannot be edited must not keep the account enabled, so each source gets a turn alone.
      const canBeSplit = sources.length > 1 || (tellsApp && first.kind === "grant");
      if (canBeSplit) {
        for (const source of sources) await edit([source], false);
        return;
      }
      scans.push({ ...(read[0] ?? notRead(env, first)), removed: new Map(), error });
      if (first.fallback) await edit([first.fallback], false);
    }
  }

  for (const sources of byTransaction(sourcesOf({ app, targets: accounts }).filter(isQuick))) {
    if (!only || sources.some((source) => only.includes(source))) await edit(sources, true);
  }
  return { scans, errors: await attempt(() => rightsChanged(app, [...untold])) };
}

/** What `revokeQuick` leaves: whole stores, read as a stream and edited in small transactions. */
export async function revokeSlow(env: RunEnv, run: AppRun, sources: readonly Source[]): Promise<Pass> {
  const { app } = run;
  const scans: Scan[] = [];
  for (const source of sources) {
    const isForEveryone = run.targets.some((target) => !target.subject && target.takes(source));
    if (isQuick(source) && !isForEveryone) continue;
    env.progress(app.name, `clearing ${source.name}`);
    const removed = new Map<Target, Removed>();
    const onBatch = async (taken: readonly Taken[]): Promise<void> => {
      const batches = await recordEdits(env, app, [{ source, taken }]);
      const transaction = async (): Promise<void> => {
        await revokeAll(batches);
        await rightsChanged(app, lostRights(batches));
      };
      await retrying(() => source.store.transaction(transaction));
      countRemoved(env, removed, source, batches);
    };
    let done: Scan | undefined;
    try {
      await whileStopped(env, app, source, async () => {
        done = await scan(env, run, source, { onBatch });
      });
      scans.push({ ...(done ?? notRead(env, source)), removed });
    } catch (error) {
      scans.push({ ...(done ?? notRead(env, source)), removed, error, notStopped: done === undefined });
    }
  }
  return { scans };
}

/** The sources in which a pass saw something that is to be removed. */
export function stillHolding({ scans }: Pass): Source[] {
  return scans
    .filter(({ seen }) => [...seen].some(([target, { count }]) => count > 0 && isEdited(target)))
    .map(({ source }) => source);
}

function isQuick({ slow, pause }: Source): boolean {
  return !slow && !pause;
}

/** Neighbours on one store share a transaction. The order of kinds comes first, so it holds across stores too. */
function byTransaction(sources: readonly Source[]): Source[][] {
  const groups: Source[][] = [];
  for (const source of sources) {
    const last = groups.at(-1);
    if (last?.[0]?.store === source.store) last.push(source);
    else groups.push([source]);
  }
  return groups;
}

async function revokeAll(batches: readonly Batch[]): Promise<void> {
  for (const { source, taken } of batches) await source.revoke(unique(taken.map(({ holding }) => holding)));
}

function lostRights(batches: readonly Batch[]): Target[] {
  const grants = batches.filter(({ source }) => source.kind === "grant");
  return unique(grants.flatMap(({ taken }) => taken.map(({ target }) => target)));
}

async function rightsChanged(app: App, targets: readonly Target[]): Promise<void> {
  if (targets.length > 0) await app.rightsChanged?.(subjectsOf(targets));
}

function countRemoved(
  env: RunEnv,
  counts: Map<Target, Removed>,
  source: Source,
  batches: readonly Batch[],
): Map<Target, Removed> {
  const at = env.now();
  for (const { target, holding } of batches.find((batch) => batch.source === source)?.taken ?? []) {
    const { count = 0, live = false } = counts.get(target) ?? {};
    const cameBack = hasComeBack(target, source);
    counts.set(target, { count: count + 1, live: live || !hasExpired(holding, at), cameBack, at });
  }
  return counts;
}

function notRead(env: RunEnv, source: Source): Scan {
  return { source, accountsOnly: false, startedAt: env.now(), endedAt: env.now(), seen: new Map() };
}
