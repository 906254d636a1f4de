// Reads what an app's accounts hold now, through its sources alone. It is kept lean, since there may be 100,000.
import { readSource } from "../../access/close/scan.ts";
import { isClosed, withLedgerEntry } from "../../access/who/ledger.ts";
import type { Found } from "../../access/who/target.ts";
import { type Account, allNames, fold, Subjects } from "../../model/account.ts";
import type { App, Source } from "../../model/app.ts";
import { type Env, stopIfInterrupted } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import { hasExpired, type Kind, type Owner } from "../../model/holding.ts";
import type { Mode } from "../../model/journal.ts";
import { groupBy } from "../../model/lists.ts";
import type { AccountState, Held, Sort } from "../../model/snapshot.ts";
import { otherSpellings } from "../../model/spelling.ts";

export interface Stocked extends AccountState, Pick<Account, "createdVague"> {
  held: readonly Held[];
  /** The latest start or use of a session or token that is still stored. */
  lastUsedAt?: number;
  /** How sessctl has closed it, unless somebody has enabled it again. */
  readonly closed?: Mode;
}

export interface Stock {
  readonly accounts: Map<string, Stocked>;
  /** The sources that were read to their end. */
  readonly read: readonly Source[];
  readonly errors: readonly string[];
}

const SORT_OF: Readonly<Partial<Record<Kind, Sort>>> = {
  grant: "right",
  token: "token",
  password: "password",
  factor: "second-factor",
  "further-address": "address",
};

/** Enough to tell one account's credentials apart. */
export const PRINT_LENGTH = 12;
const NOTHING: readonly Held[] = [];

/** Undefined for sessions, and for the enabled flag and the main address, which the account itself shows. */
export function sortOf({ kind, enables }: Pick<Source, "kind" | "enables">): Sort | undefined {
  return enables ? undefined : SORT_OF[kind];
}

export function nameOfHeld({ source, label }: Pick<Held, "source" | "label">): string {
  return label && label !== source ? `${source}: ${label}` : source;
}

export async function takeStock(
  env: Env,
  app: App,
  { only, withSessions }: { readonly only?: readonly Account[]; readonly withSessions?: boolean },
): Promise<Stock> {
  env.progress(app.name, "reading accounts");
  const accounts = await readAccounts(env, app, only);
  const query = only ? Subjects.of(only.map((account) => ({ ...account, deleted: false }))) : "everyone";
  const holdersOf = ownerFinder(accounts);
  const read: Source[] = [];
  const errors: string[] = [];
  for (const source of app.sources) {
    const sort = sortOf(source);
    if (!query || !(sort || (withSessions && source.kind === "session"))) continue;
    env.progress(app.name, `reading ${source.name}`);
    const { error, unreadable } = await readSource(env, app, source, query, async (batch) => {
      for (const found of batch) {
        const { holding } = found;
        const held = sort && !hasExpired(holding, env.now()) && heldOf(source.name, sort, found);
        const usedAt = holding.lastUsedAt ?? (source.kind === "session" ? holding.startedAt : undefined);
        for (const holder of new Set(holding.owners.flatMap(holdersOf))) {
          if (held) holder.held = holder.held.concat(held);
          if (usedAt !== undefined) holder.lastUsedAt = Math.max(holder.lastUsedAt ?? 0, usedAt);
        }
      }
    });
    if (error) errors.push(`${source.name}: ${messageOf(error)}`);
    else if (sort) read.push(source);
    if (sort && unreadable && unreadable.count > unreadable.accepted) {
      errors.push(`${source.name}: ${unreadable.count} of its entries cannot be read (${unreadable.id})`);
    }
  }
  stopIfInterrupted(env);
  return { accounts, read, errors };
}

async function readAccounts(env: Env, app: App, only?: readonly Account[]): Promise<Map<string, Stocked>> {
  const ledger = groupBy((await env.journal.entries.list(app.name)).filter(isClosed), ({ account }) => account.id);
  const hasFlag = app.sources.some(({ enables }) => enables);
  const accounts = new Map<string, Stocked>();
  for await (const account of only ?? app.accounts.all()) {
    stopIfInterrupted(env);
    const entries = ledger.get(account.id);
    const known = entries && withLedgerEntry(account, entries);
    const { id, names, emails, createdAt, createdVague, enabled, admin } = known?.subject ?? account;
    // Some apps keep their groups among the accounts.
    if (names.length + emails.length === 0) continue;
    const isReopened = enabled && hasFlag;
    const [closed, lastUsedAt] = [isReopened ? undefined : known?.entry?.mode, undefined];
    accounts.set(id, { id, names, emails, createdAt, createdVague, enabled, admin, held: NOTHING, closed, lastUsedAt });
  }
  return accounts;
}

function heldOf(source: string, sort: Sort, { holding, fingerprint }: Found): Held {
  const { label, startedAt, vague, publicKey } = holding;
  const print = fingerprint.slice(0, PRINT_LENGTH);
  return { sort: publicKey ? "key" : sort, source, print, label, startedAt, vague: vague || undefined };
}

function ownerFinder(accounts: ReadonlyMap<string, Stocked>): (owner: Owner) => Stocked[] {
  let byName: Map<string, Stocked[]> | undefined;
  const index = (): Map<string, Stocked[]> => {
    const found = new Map<string, Stocked[]>();
    for (const account of accounts.values()) {
      for (const name of allNames(account).map(fold)) found.set(name, found.get(name)?.concat(account) ?? [account]);
    }
    return found;
  };
  return ({ by, value }) => {
    if (by === "id") {
      return (accounts.has(value) ? [value] : otherSpellings(value)).flatMap((id) => accounts.get(id) ?? []);
    }
    byName ??= index();
    const alike = byName.get(fold(value)) ?? [];
    const exact = alike.filter((account) => allNames(account).includes(value));
    return exact.length > 0 ? exact : alike;
  };
}
