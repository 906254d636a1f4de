// The passes that remove what they find. Every batch goes into the journal first, and then out of its store.
import type { App, Source } from "../../model/app.ts";
import { type RunEnv, retrying } from "../../model/env.ts";
import { Refusal } from "../../model/errors.ts";
import { hasExpired } from "../../model/holding.ts";
import { chunks, interning, unique } from "../../model/lists.ts";
import { isEdited, subjectsOf, type Target } from "../who/target.ts";
import { type AppRun, attempt, type Pass, type Removed, type Scan, sourcesOf } from "./pass.ts";
import { whileStopped } from "./pause.ts";
import { type Batch, hasComeBack, recordEdits } from "./record.ts";
import { scan, type Taken } from "./scan.ts";

/** How many accounts share a transaction. With more, the app would be kept from writing for too long. */
export const ACCOUNTS_AT_ONCE = 500;
/** How many entries of one source it takes, where the rest can follow later. */
const ENTRIES_AT_ONCE = 2000;

export interface Guard {
  /** They are edited first. */
  readonly over: readonly Target[];
  /** Runs before the first edit, with no other sessctl in such a transaction. Its Refusal is passed on. */
  check(): Promise<void>;
  /** Runs once that edit is committed. */
  passed(): Promise<void>;
}

interface QuickOptions {
  readonly only?: readonly Source[];
  readonly guard?: Guard;
  /** A run that did not finish may have taken their rights without telling the app. */
  readonly unfinished?: readonly Target[];
}

/**
 * The edits that need no search, for named accounts. A failure is recorded, and the remaining edits go ahead.
 * All of an account's sources in one store are read before any is edited, and are edited together: an entry may be
 * found only through another.
 */
export async function revokeQuick(env: RunEnv, run: AppRun, options: QuickOptions = {}): Promise<Pass> {
  const { only, unfinished = [] } = options;
  let { guard } = options;
  const { app } = run;
  const accounts = run.targets.filter((target) => target.subject);
  const scans: Scan[] = [];
  const untold = new Set(unfinished);
  const overflowing = new Set<Source>();

  async function edit(sources: readonly Source[], among: ReadonlySet<Target>, tellsApp = true): Promise<void> {
    const [first] = sources;
    if (!first) return;
    const read: Scan[] = [];
    const readAndEdit = async (): Promise<Batch[]> => {
      read.length = 0;
      const found: Batch[] = [];
      for (const source of sources) {
        const taken: Taken[] = [];
        const onBatch = async (more: readonly Taken[]): Promise<void> => {
          if (canFollow(source) && taken.length >= ENTRIES_AT_ONCE) overflowing.add(source);
          else taken.push(...more);
        };
        const one = await scan(env, run, source, { among, onBatch });
        read.push(one);
        if (one.error) throw one.error;
        found.push({ source, taken });
      }
      if (!guard) {
        const batches = await recordEdits(env, app, found);
        if (batches.length > 0) await first.store.transaction(() => revokeAll(app, batches, tellsApp));
        return batches;
      }
      // What a refusal leaves in place must not be in the journal as revoked, so here the record waits for the guard.
      const guarded = async (): Promise<Batch[]> => {
        await guard?.check();
        const batches = await recordEdits(env, app, found);
        await revokeAll(app, batches, tellsApp);
        return batches;
      };
      return first.store.transaction(guarded, { alone: true });
    };
    try {
      const batches = await retrying(readAndEdit);
      scans.push(...read.map((one) => ({ ...one, removed: countRemoved(env, new Map(), one.source, batches) })));
      for (const target of lostRights(batches)) {
        if (tellsApp) untold.delete(target);
        else untold.add(target);
      }
      if (batches.length === 0) return;
      await guard?.passed();
      guard = undefined;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      // One table or column that cannot be edited must not keep the account enabled, so each source gets a turn alone.
      const canBeSplit = sources.length > 1 || (tellsApp && first.kind === "grant");
      if (canBeSplit) {
        for (const source of sources) await edit([source], among, false);
        return;
      }
      scans.push({ ...(read[0] ?? notRead(env, first)), among, removed: new Map(), error });
      if (first.fallback) await edit([first.fallback], among, false);
    }
  }

  const groups = byTransaction(sourcesOf({ app, targets: accounts }).filter(isQuick)).filter(
    (sources) => !only || sources.some((source) => only.includes(source)),
  );
  const parties = [...chunks(accounts, ACCOUNTS_AT_ONCE)].map((some) => new Set(some));
  if (parties.length > 1) {
    if (guard) await edit(groups[0] ?? [], new Set(guard.over));
    // Nobody at the end of a long list stays enabled while the others' tokens are being removed.
    for (const flags of byTransaction(groups.flat().filter(({ enables }) => enables))) {
      for (const party of parties) await edit(flags, party);
    }
  }
  for (const sources of groups) {
    for (const party of parties) await edit(sources, party);
    for (const source of guard ? [] : sources.filter((each) => overflowing.has(each))) {
      scans.push(await revokeStreamed(env, run, source, new Set(accounts)));
    }
  }
  return { scans, errors: await attempt(() => rightsChanged(app, [...untold])) };
}

/** What `revokeQuick` leaves: whole stores. */
export async function revokeSlow(env: RunEnv, run: AppRun, sources: readonly Source[]): Promise<Pass> {
  const scans: Scan[] = [];
  for (const source of sources) {
    const isForEveryone = run.targets.some((target) => !target.subject && target.takes(source));
    if (!isQuick(source) || isForEveryone) scans.push(await revokeStreamed(env, run, source));
  }
  return { scans };
}

/** Reads one source as a stream, and edits it in small transactions. */
async function revokeStreamed(env: RunEnv, run: AppRun, source: Source, among?: ReadonlySet<Target>): Promise<Scan> {
  const { app } = run;
  env.progress(app.name, `clearing ${source.name}`);
  const removed = new Map<Target, Removed>();
  const onBatch = async (taken: readonly Taken[]): Promise<void> => {
    const batches = await recordEdits(env, app, [{ source, taken }]);
    await retrying(() => source.store.transaction(() => revokeAll(app, batches, true)));
    countRemoved(env, removed, source, batches);
  };
  let done: Scan | undefined;
  try {
    await whileStopped(env, app, source, async () => {
      done = await scan(env, run, source, { among, onBatch });
    });
    return { ...(done ?? notRead(env, source)), removed };
  } catch (error) {
    return { ...(done ?? notRead(env, source)), removed, error, notStopped: done === undefined };
  }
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

/** Its entries can still be found, and removed in their turn, after the account's other edits. */
function canFollow({ kind, standsAlone = false }: Source): boolean {
  return standsAlone && (kind === "token" || kind === "session");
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

async function revokeAll(app: App, batches: readonly Batch[], tellsApp: boolean): Promise<void> {
  for (const { source, taken } of batches) await source.revoke(unique(taken.map(({ holding }) => holding)));
  if (tellsApp) await rightsChanged(app, lostRights(batches));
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
  const intern = interning<Removed>();
  for (const { target, holding } of batches.find((batch) => batch.source === source)?.taken ?? []) {
    const { count = 0, live = false } = counts.get(target) ?? {};
    const cameBack = hasComeBack(target, source);
    counts.set(target, intern({ count: count + 1, live: live || !hasExpired(holding, at), cameBack, at }));
  }
  return counts;
}

function notRead(env: RunEnv, source: Source): Scan {
  return { source, startedAt: env.now(), endedAt: env.now(), seen: new Map() };
}
