// Adds up what the passes saw and removed of one target in one source.
import type { Source } from "../../model/app.ts";
import type { Remark } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import type { Found, Target } from "../who/target.ts";
import { type AppRun, scansOf, sourcesOf } from "./pass.ts";

export interface Tally {
  readonly source: Source;
  /** A holding that is seen again counts once. */
  found: number;
  removed: number;
  /** Seen again, or for the first time, after the first sweep. */
  returned: number;
  /** What the last scan saw. Undefined unless that scan was whole and removed nothing: only then is it a read-back. */
  remaining?: number;
  listed: readonly Found[];
  rights: readonly string[];
  remarks: readonly Remark[];
  cameBack: boolean;
  revokedAt?: number;
  /** When the last read-back began, and when it ended. */
  readAt?: number;
  checkedAt?: number;
}

/** One for each source that the target takes, in order. */
export function talliesOf(run: AppRun, target: Target): Tally[] {
  return sourcesOf({ app: run.app, targets: [target] }).map((source) => tally(run, target, source));
}

function tally(run: AppRun, target: Target, source: Source): Tally {
  const total: Tally = {
    source,
    found: 0,
    removed: 0,
    returned: 0,
    listed: [],
    rights: [],
    remarks: [],
    cameBack: false,
  };
  const removedBefore = new Set<string>();
  let kept: readonly Remark[] = [];
  let leftOver = 0;
  let isSwept = false;
  for (const scan of scansOf(run, source)) {
    if (scan.among?.has(target) === false) continue;
    const { count = 0, fingerprints = [], listed = [], rights = [], remarks = [] } = scan.seen.get(target) ?? {};
    const removal = scan.removed?.get(target);
    const appeared = Math.max(0, count - leftOver);
    // A scan keeps only its first fingerprints, and they stand for the rest.
    const knownAgain = fingerprints.filter((each) => removedBefore.delete(each)).length;
    const again =
      knownAgain === 0 ? 0 : Math.min(total.removed, Math.round((count * knownAgain) / fingerprints.length));
    total.found += Math.max(0, appeared - again);
    total.removed += (removal?.count ?? 0) - again;
    if (isSwept) total.returned += appeared;
    total.remarks = [...total.remarks, ...remarks];
    // What had to stay may have ended since, as a connection does, so a whole scan replaces the list.
    kept = [...(scan.error ? kept : []), ...(scan.seen.get(target)?.kept ?? [])];
    total.listed = listed;
    if (rights.length > 0) total.rights = unique([...total.rights, ...rights]);
    total.cameBack ||= removal?.cameBack ?? false;
    total.revokedAt = removal?.at ?? total.revokedAt;

    const isReadBack = !scan.error && !removal;
    total.remaining = isReadBack ? count : undefined;
    if (isReadBack) {
      total.readAt = scan.startedAt;
      total.checkedAt = scan.endedAt;
    }
    if (removal) for (const each of fingerprints.slice(0, removal.count)) removedBefore.add(each);
    leftOver = (scan.error ? Math.max(leftOver, count) : count) - (removal?.count ?? 0);
    isSwept ||= !scan.error && leftOver === 0;
  }
  return { ...total, remarks: [...total.remarks, ...kept] };
}
