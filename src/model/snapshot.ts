// What `review` keeps of each app, and how an account's earlier states are read from it.
import { allNames, fold, type Identity, isSameAccount } from "./account.ts";
import { unique } from "./lists.ts";

/** What a holding is to somebody who reviews access. */
export const SORTS = ["right", "token", "key", "second-factor", "address", "password"] as const;
export type Sort = (typeof SORTS)[number];

export interface Held {
  readonly sort: Sort;
  readonly source: string;
  /** The start of its fingerprint. */
  readonly print: string;
  readonly label?: string;
  readonly startedAt?: number;
  /** It may have started up to `ZONE_SPREAD` later. */
  readonly vague?: boolean;
  /** When `contain` took it. A snapshot has no such entry. */
  readonly takenAt?: string;
}

export interface AccountState extends Identity {
  readonly enabled: boolean;
  readonly admin: boolean;
  readonly held: readonly Held[];
}

/** One look at one app. */
export interface Snapshot {
  readonly app: string;
  readonly at: number;
  /** The sources that it read. */
  readonly sources: readonly string[];
  /** The highest of the ids that count up. */
  readonly lastSerial?: number;
}

/** One account id through all snapshots. A snapshot adds a version only where it finds a difference. */
export interface History {
  readonly id: string;
  /** Every name and address that it has had, folded, for searching. */
  readonly names: readonly string[];
  /** The oldest first. One without a state says that the account was gone. */
  readonly versions: readonly { readonly at: number; readonly state?: AccountState }[];
}

/** When a snapshot first saw something that was left behind. */
export interface FirstSeen {
  readonly code: string;
  readonly at: number;
}

/** An account as one snapshot saw it. */
export interface Seen {
  readonly snapshot: Snapshot;
  readonly state?: AccountState;
}

/** The last snapshot at or before `since`, if there is one, and all later ones. */
export function snapshotsFrom(all: readonly Snapshot[], since: number): Snapshot[] {
  const sorted = all.toSorted((a, b) => a.at - b.at);
  const baseline = sorted.findLastIndex(({ at }) => at <= since);
  return sorted.slice(Math.max(0, baseline));
}

export function historyOf(id: string, versions: History["versions"]): History {
  return { id, names: unique(versions.flatMap(({ state }) => (state ? allNames(state).map(fold) : []))), versions };
}

export function seenIn(snapshots: readonly Snapshot[], history: History | undefined): Seen[] {
  return snapshots.map((snapshot) => ({
    snapshot,
    state: history?.versions.findLast(({ at }) => at <= snapshot.at)?.state,
  }));
}

export function isSerial(id: string): boolean {
  return /^\d{1,15}$/.test(id);
}

/**
 * Is this the account that the snapshot saw, even if all its names have changed? Where no creation time tells,
 * the id does, unless it was the last of a series: a database may hand that out again.
 */
export function continues({ snapshot, state }: Seen, now: Identity): boolean {
  if (state?.id !== now.id) return false;
  if (isSameAccount(state, now)) return true;
  const isUndated = state.createdAt === undefined || now.createdAt === undefined;
  return isUndated && (!isSerial(now.id) || Number(now.id) < (snapshot.lastSerial ?? 0));
}
