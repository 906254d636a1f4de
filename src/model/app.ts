// The contracts between the core and the profiles: Store, Source and App.

import type { Accounts, Subject, Subjects } from "./account.ts";
import type { Exposures } from "./exposures.ts";
import type { Exposure, Holding, Json, Kind, Owner, Unreadable } from "./holding.ts";
import type { LeftBehind } from "./left-behind.ts";
import type { Attribution, ScrubResult } from "./result.ts";

/** Another machine's time, in epoch milliseconds. It has been rounded down by as much as `resolution`. */
export interface Reading {
  readonly time: number;
  readonly resolution: number;
}

export interface Clock {
  readonly name: string;
  /** One reading for each server. Missing where the time is this host's own. */
  readTime?(): Promise<Reading[]>;
}

export type Scrubbed = Pick<ScrubResult, "cleaned" | "remains">;

/** The entries of a store that the host's other users have the right to read. */
export interface OpenToOthers {
  readonly place: string;
  readonly count: number;
  /** A folder on the way that they may not enter. */
  readonly barrier?: string;
  /** A command that takes the right away. */
  readonly fix: string;
}

/** A database, a Redis deployment, a folder, a file or a command. It connects on first use. */
export interface Store extends Clock {
  /** For messages: an address without its password. */
  readonly name: string;
  /**
   * All or nothing where the store can do that; otherwise it just runs the work. Never nested.
   * With `alone`, no other sessctl runs such a transaction on the store meanwhile.
   */
  transaction<T>(work: () => Promise<T>, options?: { alone?: boolean }): Promise<T>;
  /** While sessctl writes, the app cannot. */
  readonly hasOneWriter?: boolean;
  /** Housekeeping between two large writes, during which the app can write. */
  catchUp?(): Promise<void>;
  /** Removes the bytes of deleted entries. Missing where deleting leaves none that sessctl could reach. */
  scrub?(tables: readonly string[]): Promise<Scrubbed>;
  /** Connects, and throws if the store cannot be used. `doctor` lists each store that has this. */
  check?(): Promise<void>;
  /** Throws if this user could write nothing to it. */
  checkWritable?(): void | Promise<void>;
  /** Makes an edit on no rows, for a source that has no `rehearse` of its own. */
  rehearse?(table: string, edit: "update" | "delete"): Promise<void>;
  /** For `audit`. Of so many `entries`, `readable` were marked `worldReadable`. */
  openToOthers?(entries: number, readable: number): OpenToOthers;
  close?(): Promise<void>;
}

/** Whose entries a scan yields. Only "everyone" includes anonymous ones. */
export type Query = Subjects | "everyone";

export function asksFor(query: Query, owners: readonly Owner[]): boolean {
  return query === "everyone" || query.owns(owners);
}

/** Milliseconds; a missing limit is no limit. */
export interface Limits {
  readonly idle?: number;
  readonly absolute?: number;
}

/** One step of a purge. The caller uses one of the two. */
export interface PurgeBatch {
  count(): Promise<number>;
  /** Commits by itself, with the expiry tested again inside the delete. Safe to repeat. Resolves to how many went. */
  remove(): Promise<number>;
}

/** One place where holdings of one kind live. Sources own their edits; the core only puts them in order. */
export interface Source<H extends Holding = Holding> {
  /** Unique in its app, and stable: undo data is filed under it. */
  readonly name: string;
  readonly kind: Kind;
  readonly store: Store;
  /** Its table, if the store is a database. */
  readonly table?: string;
  /** Finding one account's entries means reading everybody's. That waits until every app is locked. */
  readonly slow: boolean;
  /** Its entries give their owner's login name. */
  readonly byName?: boolean;
  /** Its entries are found without those of any other source, so they can be removed after them. */
  readonly standsAlone?: boolean;
  /** The grant that is the enabled flag. `contain` takes it and leaves the other grants. */
  readonly enables?: boolean;
  /** The part of its edit that matters most. It is tried when the whole edit has failed. */
  readonly fallback?: Source;
  /** A token that opens new sessions, as remember-me does. */
  readonly signsIn?: boolean;
  /** The app notes each use, so an entry with no last use has never been used. */
  readonly recordsUse?: boolean;
  /** The app keeps a copy in memory, so it is stopped around the edit. `start` must be safe to repeat. */
  readonly pause?: { stop(): Promise<void>; start(): Promise<void> };
  /**
   * One streamed pass, expired entries included. The caller may revoke between two entries.
   * What cannot be decoded is yielded as unreadable, never skipped; a store that cannot be read throws.
   */
  scan(query: Query): AsyncIterable<H | Unreadable>;
  /** Called in a transaction of `store`. Safe to repeat; keeps the app's counters and dependent rows right. */
  revoke(batch: readonly H[]): Promise<void>;
  /** Puts one holding back, in a transaction of `store`. Safe to repeat; throws if it can no longer be done. */
  restore?(who: Subject, undo: Json): Promise<void>;
  /** Makes its edit on no entries, and so throws if a right is missing or the store is read-only. */
  rehearse?(): Promise<void>;
  limits?(): Promise<Limits>;
  /** For `audit`: the same entries, ending where the app's own collector should have deleted them. */
  collected?(): Source;
  /** Opt-in. One pass over what `isPurgeable` allows, in batches of about `size()` entries. */
  purge?(before: number, size: () => number): AsyncIterable<PurgeBatch>;
}

/** Something that no source covers, and that may let an account in. */
export interface Unmapped {
  /** Missing where it may be anybody's. */
  readonly accountId?: string;
  readonly is: "credential" | "right" | "flag" | "provider";
  readonly exposure: Exposure;
}

/** An entry of the config, opened. */
export interface App {
  readonly name: string;
  readonly accounts: Accounts;
  /** Within a kind, they are revoked in this order. */
  readonly sources: readonly Source[];
  /** The ways in that no source holds. */
  readonly exposures: Exposures;
  /** Searches for all of these accounts at once. It runs after the exposures. */
  unmapped?(who: readonly Subject[]): Promise<readonly Unmapped[]>;
  /** What people make that works without their account. New administrators are listed for every app. */
  readonly leftBehind?: readonly LeftBehind[];
  /** The sources whose entries the app refuses while their account is disabled. Any other is taken to work. */
  readonly blockedWhenDisabled?: readonly string[];
  /** The session sources whose entries a request in flight cannot write back. Any other is taken to allow that. */
  readonly neverWrittenBack?: readonly string[];
  /** For an identity provider, the app in which people are closed there. */
  readonly providers?: Readonly<Record<string, string>>;
  /** Where the app's own settings now contradict its entry in the config, as sentences. Each makes the verdict `unknown`. */
  settingsDiffer?(): Promise<readonly string[]>;
  /** How a restored person gets a password again, as a sentence. */
  readonly newPassword: string;
  /** Runs in the transaction that took or returned a grant. */
  rightsChanged?(who: readonly Subject[]): Promise<void>;
  /** Drops the app's cached copies of these accounts. Runs after each commit, and on reruns too. */
  invalidate?(accountIds: readonly string[]): Promise<void>;
  /** The entry's commands, which run after the edits. Each ends the exposure whose code is its name. */
  readonly after?: readonly { readonly name: string; run(accountNames: readonly string[]): Promise<void> }[];
  /** The running app's own time. */
  readonly clock?: Clock;
  /** Adds to the app's own audit table. */
  record?(who: Subject, action: string, env: Attribution & { readonly at: number }): Promise<void>;
}

/** An entry of the config, not yet opened. */
export interface AppHandle<A extends App = App> {
  readonly name: string;
  /** Names that are refused without `--force`. */
  readonly protect: readonly string[];
  /** Connects to the store that holds the accounts. Every call gives the same promise. */
  open(): Promise<A>;
}
