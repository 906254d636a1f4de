// Reads an app's sources and sorts what it finds by target. Nothing here changes a store.
import { acceptancesOf, covering, findingId } from "../../model/acceptance.ts";
import { Subjects } from "../../model/account.ts";
import type { App, Query, Source } from "../../model/app.ts";
import { type Env, stopIfInterrupted } from "../../model/env.ts";
import { type Exposure, type Holding, hasExpired, isUnreadable, type Unreadable } from "../../model/holding.ts";
import { extended, groupBy, unique } from "../../model/lists.ts";
import type { AcceptanceResult, UnreadableCount } from "../../model/result.ts";
import { isUnissued } from "../who/ledger.ts";
import { beganAt, type Found, isEdited, subjectsOf, type Target } from "../who/target.ts";
import { type AppRun, type Pass, type Scan, type Seen, scansOf, sourcesOf } from "./pass.ts";

const BATCH = 1000;
/** How many holdings of one source a result lists. The counts are always whole. */
const MOST_LISTED = 1000;
const MOST_UNREADABLE_LISTED = 100;

const NOTHING_SEEN: Seen = { count: 0, fingerprints: [], rights: [], listed: [], remarks: [], kept: [] };

export interface Taken extends Found {
  readonly target: Target;
}

interface ScanOptions {
  readonly among?: ReadonlySet<Target>;
  /** Gets what is to be removed, in batches. A holding with two owners among the targets comes once for each. */
  readonly onBatch?: (batch: readonly Taken[]) => Promise<void>;
}

/** A pass that only looks. */
export async function look(env: Env, run: AppRun, sources: readonly Source[] = sourcesOf(run)): Promise<Pass> {
  const scans: Scan[] = [];
  for (const source of sources) {
    env.progress(run.app.name, `reading ${source.name}`);
    scans.push(await scan(env, run, source));
  }
  return { scans };
}

/** A failure is part of the value, with what was seen before it. */
export async function scan(env: Env, run: AppRun, source: Source, options: ScanOptions = {}): Promise<Scan> {
  const { among, onBatch } = options;
  const targets = [...(among ?? run.targets)].filter((target) => target.takes(source));
  const subjects = Subjects.of(subjectsOf(targets));
  const bySubject = new Map(targets.map((target) => [target.subject, target]));
  const everyone = bySubject.get(undefined);
  const owning = ({ owners }: Holding): Target[] =>
    subjects?.owning(owners).flatMap((subject) => bySubject.get(subject) ?? []) ?? [];
  const isFirstSweep = !scansOf(run, source).some(({ removed, error }) => removed && !error);
  const firstReadAt = scansOf(run, source)[0]?.startedAt;
  const seen = new Map<Target, Seen>();

  const since = targets.reduce((latest, target) => Math.max(latest, beganAt(target, env.now())), 0);
  const read = (query: Query, targetsOf: (holding: Holding) => Target[]): ReturnType<typeof readSource> =>
    readSource(
      env,
      run.app,
      source,
      query,
      async (batch) => {
        const offers = batch
          .flatMap((found) => targetsOf(found.holding).map((target) => extended(found, { target })))
          .filter(({ holding, target }) => !isUnissued(holding, target.entry, firstReadAt));
        const toRemove: Taken[] = [];
        for (const [target, offer] of groupBy(offers, (each) => each.target)) {
          const choice = (await target.choose?.(offer, source, isFirstSweep)) ?? { taken: offer };
          const taken = choice.taken.filter(({ holding }) => !holding.kept);
          const { remarks = [] } = choice;
          const isKept = !onBatch || !isEdited(target);
          const own = seen.get(target) ?? NOTHING_SEEN;
          const sample = taken.slice(0, MOST_LISTED - own.fingerprints.length);
          const isRight = source.kind === "grant" && !source.enables;
          seen.set(target, {
            count: own.count + taken.length,
            fingerprints: joined(
              own.fingerprints,
              sample.map(({ fingerprint }) => fingerprint),
            ),
            rights: joined(own.rights, isRight ? sample.flatMap(({ holding }) => holding.label || []) : []),
            listed: joined(own.listed, isKept ? sample : []),
            remarks: joined(own.remarks, remarks.slice(0, MOST_LISTED - own.remarks.length)),
            kept: joined(own.kept, whyKept(choice.taken, env.now()).slice(0, MOST_LISTED - own.kept.length)),
          });
          if (!isKept) toRemove.push(...taken.map((found) => extended(found, { target })));
        }
        if (toRemove.length > 0) await onBatch?.(toRemove);
      },
      since,
    );

  const startedAt = env.now();
  // A hashed code gives its owner away only to a scan that asks for them by name. Sessions are too many to read twice.
  const readsByName = subjects !== undefined && (!everyone || source.kind !== "session");
  let reading = readsByName ? await read(subjects, owning) : {};
  if (everyone && !reading.error) {
    reading = await read("everyone", (holding) => {
      const owners = owning(holding);
      if (owners.length === 0) return [everyone];
      return readsByName ? [] : owners;
    });
  }
  return { source, among, startedAt, endedAt: env.now(), seen, ...reading };
}

/** Unlike `push`, it leaves no spare room in the list. A run holds several for each account. */
function joined<T>(list: readonly T[], more: readonly T[]): readonly T[] {
  return more.length > 0 ? list.concat(more) : list;
}

/** What had to stay is an exposure for as long as it works. */
function whyKept(found: readonly Found[], now: number): Exposure[] {
  return unique(found.flatMap(({ holding }) => (holding.kept && !hasExpired(holding, now) ? holding.kept : [])));
}

/** Streams one source's holdings to `visit` in batches, and counts the entries that cannot be decoded. Acceptances count from `since`. */
export async function readSource(
  env: Env,
  app: App,
  source: Source,
  query: Query,
  visit: (batch: readonly Found[]) => Promise<void>,
  since = 0,
): Promise<Pick<Scan, "unreadable" | "error">> {
  const all = findingId(app.name, "unreadable", source.name);
  let unreadable: UnreadableCount | undefined;
  let accepted: Map<string, AcceptanceResult> | undefined;
  const countUnreadable = async (entry: Unreadable): Promise<void> => {
    accepted ??= await acceptancesOf(env, app.name);
    const id = findingId(app.name, "unreadable", env.journal.fingerprint(entry.key));
    const acceptance = covering(accepted.get(id), since) ?? covering(accepted.get(all), since);
    unreadable ??= { id: all, source: source.name, count: 0, accepted: 0, entries: [] };
    unreadable.count++;
    if (acceptance) unreadable.accepted++;
    if (unreadable.entries.length < MOST_UNREADABLE_LISTED) {
      unreadable.entries.push({ id, cause: entry.unreadable, accepted: acceptance });
    }
  };

  try {
    stopIfInterrupted(env);
    const batch: Found[] = [];
    for await (const entry of source.scan(query)) {
      if (!isUnreadable(entry)) batch.push({ holding: entry, fingerprint: env.journal.fingerprint(entry.key) });
      else if (!hasExpired(entry, env.now())) await countUnreadable(entry);
      if (batch.length < BATCH) continue;
      await visit(batch.splice(0));
      stopIfInterrupted(env);
    }
    await visit(batch);
    return { unreadable };
  } catch (error) {
    return { unreadable, error };
  }
}
