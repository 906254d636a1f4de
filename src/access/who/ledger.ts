// Reads the ledger: which account each entry stands for now. Its entries are changed in close/states.ts.

import {
  type Account,
  describe,
  fold,
  type Identity,
  isDeadAddress,
  isSameAccount,
  nameOf,
  type Subject,
} from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { Holding } from "../../model/holding.ts";
import type { LedgerEntry, Mode } from "../../model/journal.ts";
import { extended, groupBy, unique } from "../../model/lists.ts";
import { type AccountTarget, modeTakes } from "./target.ts";

/** An account, with what the ledger knows of it. */
export interface LedgerSubject {
  readonly subject: Subject;
  readonly entry?: LedgerEntry;
}

/** It must hold nothing. */
export function isClosed(entry: LedgerEntry | undefined): boolean {
  return entry?.state === "started" || entry?.state === "closed";
}

/** It has a closed account's name without its mark. Until the lock has been read back, the mark may not have been made. */
export function mayBeNamesake(app: App, { subject, entry }: LedgerSubject): boolean {
  const wasLocked = app.sources.some(({ name, enables }) => enables && entry?.emptied?.includes(name));
  return subject.unmarked === true && isClosed(entry) && wasLocked;
}

export function wasContained(entry: LedgerEntry | undefined): boolean {
  return entry?.mode === "contain" || entry?.contained === true;
}

export function withLedgerEntry(account: Account, entries: readonly LedgerEntry[]): LedgerSubject {
  const entry = entries.find((each) => isSameAccount(each.account, account));
  const former = entry && entry.state !== "restored" ? entry.account.emails : [];
  const emails = unique([...former, ...account.emails]).filter((email) => !isDeadAddress(email));
  const doubt = entry && isClosed(entry) && mayHaveTakenId(account, entry.account) ? { unmarked: true } : {};
  return { subject: extended(account, { emails, deleted: false, ...doubt }), entry };
}

/** Without a creation time, another address is the only sign that an id and a name have gone to somebody new. */
function mayHaveTakenId({ enabled, createdAt, emails }: Account, closed: Identity): boolean {
  const [now, then] = [emails.filter((email) => !isDeadAddress(email)).map(fold), closed.emails.map(fold)];
  return (
    enabled && createdAt === undefined && now.length > 0 && then.length > 0 && !now.some((each) => then.includes(each))
  );
}

export function deletedAccount(id: string, entry?: LedgerEntry): LedgerSubject {
  const identity = entry?.account ?? { id, names: [], emails: [] };
  return { subject: { ...identity, enabled: false, admin: false, deleted: true }, entry };
}

/** The accounts behind ledger entries. An entry whose id has gone to somebody else gives a note instead. */
export async function accountsOf(
  app: App,
  entries: readonly LedgerEntry[],
): Promise<{ known: Map<LedgerEntry, LedgerSubject>; reused: Map<LedgerEntry, string> }> {
  const accounts = await app.accounts.withIds(unique(entries.map(({ account }) => account.id)));
  const byId = new Map(accounts.map((account) => [account.id, account]));
  const known = new Map<LedgerEntry, LedgerSubject>();
  const reused = new Map<LedgerEntry, string>();
  const sharingId = groupBy(
    entries.toSorted((a, b) => b.since - a.since),
    ({ account }) => account.id,
  );
  for (const entry of entries) {
    const account = byId.get(entry.account.id);
    // A replaced address fits every entry with that id. The account is the last of them.
    const current = account && withLedgerEntry(account, sharingId.get(account.id) ?? []);
    if (!account) known.set(entry, deletedAccount(entry.account.id, entry));
    else if (current?.entry === entry) known.set(entry, current);
    else {
      const note = `${describe(entry.account)} is gone, and the id now belongs to ${nameOf(account)}, who is left alone.`;
      reused.set(entry, note);
    }
  }
  return { known, reused };
}

/**
 * Drops remembered names and addresses that another account has taken since, so that its tokens are not touched.
 * Where entries are owned by name, it also finds out whose names are theirs in any letter case.
 */
export async function withoutTakenNames<T extends LedgerSubject>(app: App, all: readonly T[]): Promise<T[]> {
  const byName = app.sources.some((source) => source.byName);
  const doubtful = all.flatMap(({ subject, entry }) => [
    ...(entry ? subject.emails : []),
    ...(byName || subject.deleted ? subject.names : []),
  ]);
  if (doubtful.length === 0) return [...all];
  const holders = new Map<string, string[]>();
  for (const { id, names, emails } of await app.accounts.find(unique(doubtful), { ignoreCase: true })) {
    for (const name of [...names, ...emails].map(fold)) holders.set(name, [...(holders.get(name) ?? []), id]);
  }
  return all.map((known) => {
    const { subject } = known;
    const isOwn = (name: string): boolean => holders.get(fold(name))?.includes(subject.id) ?? true;
    const names = subject.deleted ? subject.names.filter(isOwn) : subject.names;
    const anyCase = byName && names.every((name) => holders.get(fold(name))?.every((id) => id === subject.id) ?? true);
    return { ...known, subject: { ...subject, names, anyCase, emails: subject.emails.filter(isOwn) } };
  });
}

/** `contain` never gives back what `offboard` took. */
export function accountTarget(
  app: App,
  { subject, entry, person, aliased }: LedgerSubject & { readonly person: string; readonly aliased: boolean },
  wanted: Mode,
): AccountTarget {
  const isOffboarded = isClosed(entry) && entry?.mode === "offboard" && !mayBeNamesake(app, { subject, entry });
  const mode = isOffboarded ? "offboard" : wanted;
  const scope = entry?.key ?? `${app.name}/${subject.id}/${subject.createdAt ?? fold(nameOf(subject))}`;
  return {
    person,
    subject,
    aliased,
    mode,
    contained: wanted === "contain" || (entry?.state !== "restored" && wasContained(entry)),
    intent: "close",
    entry,
    scope,
    remarks: [],
    takes: (source) => modeTakes(mode, source),
  };
}

/**
 * Whether a value that sessctl rotated in is still nobody's: the account has been closed, and has held nothing else since.
 * For an account in use, that is so only within the run that began to read at `runBegan`.
 */
export function isUnissued({ rotatedAt }: Holding, entry: LedgerEntry | undefined, runBegan = Infinity): boolean {
  return rotatedAt !== undefined && rotatedAt >= (entry && isClosed(entry) ? entry.revokedAt : runBegan);
}
