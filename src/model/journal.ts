// What sessctl's own database keeps, and the contract for reading and writing it.

import type { Identity } from "./account.ts";
import type { Json, Kind, Remark } from "./holding.ts";
import type { Attribution, LogCheck, Trimmed } from "./result.ts";
import type { Secret } from "./secret.ts";
import type { FirstSeen, History, Snapshot } from "./snapshot.ts";
import type { Salt } from "./stored.ts";

/** `contain` leaves roles and memberships. */
export type Mode = "offboard" | "contain";

/** Somebody named on the command line or in a list. */
export interface Person {
  readonly name: string;
  /** Other names from the same row of a list. In one app, all must mean the same account. */
  readonly otherNames?: readonly string[];
  /** From `--also` and `--id`. In their app these replace `name`. */
  readonly aliases?: readonly { readonly app: string; readonly by: "name" | "id"; readonly value: string }[];
  /** They come from a row of a list, which may be run again long after they left. */
  readonly listed?: boolean;
  /** The end of the row's leaving day. */
  readonly leftAt?: number;
  /** From the row, for the audit log. */
  readonly ticket?: string;
  /** Other names under which `link` has filed their accounts. */
  readonly linkedAs?: readonly string[];
}

/** The answer to "is this account theirs?". */
export interface Link {
  readonly app: string;
  readonly person: string;
  readonly account: Identity;
  /** False for a namesake. */
  readonly same: boolean;
}

/** A login name or an address that an app was searched for, in vain. */
export interface Asked {
  readonly name: string;
  readonly at: number;
}

/** Something that a run met, and that `audit` reports until it is accepted. */
export interface Notice {
  readonly app: string;
  readonly code: string;
  readonly about: string;
  readonly severity: "high" | "medium";
  readonly summary: string;
  readonly remedy: string;
  readonly at: number;
}

/** An account that must stay closed, or that was restored. */
export interface LedgerEntry {
  readonly key: string;
  readonly app: string;
  /** The name that the operator gave. */
  readonly person: string;
  /** The account was named with `--also` or `--id`, so `person` keeps meaning it. */
  readonly aliased: boolean;
  readonly account: Identity;
  readonly mode: Mode;
  readonly forced?: boolean;
  /** `contain` has run on it since it was closed, even if `mode` is "offboard" by now. */
  readonly contained?: boolean;
  /** It was an administrator when it was closed. */
  readonly wasAdmin?: boolean;
  /** The `--since` of the run that closed it. */
  readonly lookBackTo?: number;
  /** "started" and "restoring" are written before the first edit and replaced after the last. */
  readonly state: "started" | "closed" | "restoring" | "restored";
  readonly since: number;
  /** When it last lost a holding. Signed tickets run out counting from here. */
  readonly revokedAt: number;
  readonly run: string;
  /** The run that began this closure, in either mode. Release 0.1.0 did not note it. */
  readonly firstRun?: string;
  /** The last run that decided to close or to restore it. */
  readonly decidedIn?: string;
  /** The sources in which a read-back has found nothing of it. What turns up there later has come back. */
  readonly emptied?: readonly string[];
  /** The `after` commands that have succeeded since `revokedAt`. */
  readonly ended?: readonly string[];
}

export interface Undo {
  readonly key: string;
  readonly source: string;
  readonly label?: string;
  readonly value: Json;
  /** It turned up after the account was closed, so `restore` does not give it back. */
  readonly late?: boolean;
  /** A right that `restore` failed to put back. It is kept through the next closure. */
  readonly owed?: boolean;
}

/** A name that an unreachable app has yet to be asked about. */
export interface Pending {
  readonly app: string;
  readonly person: Person;
  readonly mode: Mode;
  readonly force: boolean;
  readonly since: number;
}

/** "Whatever began before this time is revoked." It also covers what only an older backup holds. */
export interface Revocation {
  readonly key: string;
  readonly app: string;
  /** Missing for `revoke --all`. */
  readonly account?: Identity;
  readonly except: readonly Identity[];
  /** What `revoke --all` left in place besides the excepted accounts. */
  readonly spared?: { readonly tokensOf: readonly Identity[]; readonly publicKeys: boolean };
  readonly kinds: readonly Kind[];
  readonly before: number;
  readonly run: string;
}

/** One credential that must not come back. */
export interface Revoked {
  readonly fingerprint: string;
  /** A fingerprint of its owners: an app may reuse a session id for somebody else. */
  readonly owners: string;
  readonly at: number;
  readonly expiresAt?: number;
}

/** The salt of a revoked credential. `tail` is a fingerprint of its last characters, where the app kept them. */
export interface RevokedSalt extends Salt {
  readonly tail?: { readonly length: number; readonly fingerprint: string };
  readonly expiresAt?: number;
}

export interface Acceptance {
  readonly id: string;
  readonly reason: string;
  readonly operator: string;
  readonly at: number;
  readonly until?: number;
  /** For a finding that lists accounts: the ids of those that it listed then. */
  readonly covers?: readonly string[];
}

export interface Run extends Attribution {
  readonly id: string;
  readonly command: string;
  readonly startedAt: number;
  readonly finishedAt?: number;
  readonly verdict?: string;
}

export interface LogEvent {
  readonly at: number;
  readonly run: string;
  /** Such as "run.started" or "account.locked". */
  readonly event: string;
  readonly app?: string;
  readonly person?: string;
  /** Anything that survives JSON.stringify and holds no secret. */
  readonly data: object;
}

export interface LogEntry extends LogEvent {
  readonly seq: number;
  /** An HMAC over this entry and the hash of the one before. */
  readonly hash: string;
}

/** Values filed under a scope and a key. */
export interface Register<T> {
  /** With `keys`, only the values filed under them. */
  list(scope?: string, keys?: readonly string[]): Promise<T[]>;
  /** The values of many scopes at once. A scope that has none is left out. */
  byScope(scopes: readonly string[]): Promise<Map<string, T[]>>;
  /** A scope that is too large to hold. With `texts`, values that have none of those strings may be left out. */
  pages(scope: string, texts?: readonly string[]): AsyncIterable<T[]>;
}

export interface WritableRegister<T> extends Register<T> {
  put(scope: string, key: string, value: T): Promise<void>;
  /** As `put`, but the first value wins. */
  keep(scope: string, key: string, value: T): Promise<void>;
  /** With no key, the whole scope. */
  drop(scope: string, key?: string): Promise<void>;
}

/** What each register holds. The scope is the app's name unless said otherwise. */
export interface Registers {
  /** Scope: the run's id. */
  runs: Run;
  entries: LedgerEntry;
  /** Scope: the entry's key. */
  undo: Undo;
  /** What deleted holdings left behind. Scope: the entry's key. */
  remarks: Remark;
  pending: Pending;
  revocations: Revocation;
  /** The names of sources whose app was stopped and may not have been started again. */
  owedStarts: string;
  acceptances: Acceptance;
  /** Fingerprints of the session stores that have shown a session of a known account. */
  provenStores: string;
  links: Link;
  /** Kept only for apps that cannot be searched both by login name and by address. */
  asked: Asked;
  notices: Notice;
  snapshots: Snapshot;
  /** By account id. */
  histories: History;
  firstSeen: FirstSeen;
  salts: RevokedSalt;
}

export type JournalWriter = { readonly [R in keyof Registers]: WritableRegister<Registers[R]> } & {
  addRevoked(app: string, credentials: readonly Revoked[]): Promise<void>;
  dropRevoked(app: string, fingerprint: string): Promise<void>;
  log(event: LogEvent): Promise<void>;
};

/** sessctl's own database: the runs, the ledger of what must stay revoked, and the audit log. */
export type Journal = { readonly [R in keyof Registers]: Register<Registers[R]> } & {
  readonly name: string;
  /** False when there is no journal yet. It then reads as empty, which proves nothing. */
  readonly exists: boolean;
  fingerprint(secret: Secret): string;
  findRevoked(app: string, fingerprints: readonly string[]): Promise<Revoked[]>;
  /** The latest first, by the second in which they began. */
  latestRuns(): AsyncIterable<Run>;
  /** In order. `from` is the number of an entry. */
  readLog(filter?: { readonly run?: string; readonly from?: number }): AsyncIterable<LogEntry>;
  /**
   * With `head`, a hash from an earlier check, that entry must still be there. With `from`, earlier entries are not
   * checked. Throws if there is no journal.
   */
  verifyLog(head?: string, from?: number): Promise<LogCheck>;
  /** Drops older log entries, their finished runs, and fingerprints that had expired by then. The ledger stays. */
  trim(before: number): Promise<Trimmed>;
  /**
   * One durable transaction. Never nested. Its changes are sent in bulk, so only its reads cost a round trip each.
   * With `shared`, other such writes may join it and fail with it: that is for work that throws only if the journal does.
   */
  write<T>(work: (journal: JournalWriter) => Promise<T>, options?: { readonly shared: true }): Promise<T>;
  /** Takes a lock that dies with the process. Resolves to its release, or to undefined if another process has it. */
  tryLock(name: string): Promise<(() => Promise<void>) | undefined>;
};
