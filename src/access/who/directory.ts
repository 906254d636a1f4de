// The one name matcher: whole names, exactly, then ignoring case, then through the ledger.
import { type Account, allNames, fold, isDeadAddress } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { LedgerEntry } from "../../model/journal.ts";
import { groupBy, unique, uniqueBy } from "../../model/lists.ts";
import { accountsOf, deletedAccount, type LedgerSubject, withLedgerEntry } from "./ledger.ts";

/** The accounts and ledger entries that some names could mean, fetched in a few queries however many names there are. */
export class Directory {
  readonly #ledgerById: Map<string, LedgerEntry[]>;
  readonly #ledgerByName: Map<string, LedgerEntry[]>;
  readonly #ledgerByPerson: Map<string, LedgerEntry[]>;
  readonly #byName = new Map<string, Account[]>();
  readonly #byId = new Map<string, Account>();
  #remembered: Awaited<ReturnType<typeof accountsOf>> = { known: new Map(), reused: new Map() };

  private constructor(ledger: readonly LedgerEntry[]) {
    this.#ledgerById = groupBy(
      ledger.toSorted((a, b) => b.since - a.since),
      ({ account }) => account.id,
    );
    this.#ledgerByPerson = groupBy(ledger, ({ person }) => fold(person));
    this.#ledgerByName = new Map();
    for (const entry of ledger) {
      for (const name of unique(allNames(entry.account).map(fold))) {
        this.#ledgerByName.set(name, [...(this.#ledgerByName.get(name) ?? []), entry]);
      }
    }
  }

  static async load(app: App, ledger: readonly LedgerEntry[], names: string[], ids: string[]): Promise<Directory> {
    const directory = new Directory(ledger);
    if (names.length > 0) directory.#add(await app.accounts.find(names, { ignoreCase: false }));
    const inexact = names.filter((name) => directory.#exactly(name).length === 0);
    if (inexact.length > 0) directory.#add(await app.accounts.find(inexact, { ignoreCase: true }));
    if (ids.length > 0) directory.#add(await app.accounts.withIds(ids));
    const wanted = new Set(names.map(fold));
    const entries = ledger.filter(({ person, account }) =>
      [person, ...allNames(account)].some((name) => wanted.has(fold(name))),
    );
    const withSameIds = unique(entries.flatMap(({ account }) => directory.#ledgerById.get(account.id) ?? []));
    if (entries.length > 0) directory.#remembered = await accountsOf(app, withSameIds);
    return directory;
  }

  named(name: string): LedgerSubject[] {
    const exact = this.#exactly(name);
    const accounts = exact.length > 0 ? exact : (this.#byName.get(fold(name)) ?? []);
    if (accounts.length > 0) return accounts.map((account) => this.#known(account));
    // A restored account that no longer has the name is not meant by it.
    const entries = this.#ledgerByName.get(fold(name))?.filter(({ state }) => state !== "restored");
    return this.#behind(entries);
  }

  withId(id: string): LedgerSubject {
    const account = this.#byId.get(id);
    if (account) return this.#known(account);
    return deletedAccount(id, this.#ledgerById.get(id)?.[0]);
  }

  /** Once somebody was named with `--also` or `--id`, their name keeps meaning the accounts closed under it. */
  aliasedTo(person: string): LedgerSubject[] {
    const all = this.#ledgerByPerson.get(fold(person))?.toSorted((a, b) => b.since - a.since) ?? [];
    const closed = all.filter(({ state }) => state !== "restored");
    // An account that was restored, while another run closed another, may have been named by mistake.
    const runs = (closed.length > 0 ? closed : all.slice(0, 1)).map(({ run }) => run);
    const entries = all.filter(({ run }) => runs.includes(run));
    return entries.some(({ aliased }) => aliased) ? this.#behind(entries) : [];
  }

  reusedNotes(name: string): string[] {
    return (this.#ledgerByName.get(fold(name)) ?? []).flatMap((entry) => this.#remembered.reused.get(entry) ?? []);
  }

  #behind(entries: readonly LedgerEntry[] = []): LedgerSubject[] {
    return uniqueBy(
      entries.flatMap((entry) => this.#remembered.known.get(entry) ?? []),
      ({ subject }) => subject.id,
    );
  }

  #known(account: Account): LedgerSubject {
    return withLedgerEntry(account, this.#ledgerById.get(account.id) ?? []);
  }

  #exactly(name: string): Account[] {
    return this.#byName.get(fold(name))?.filter((account) => allNames(account).includes(name)) ?? [];
  }

  #add(accounts: readonly Account[]): void {
    for (const account of accounts) {
      if (this.#byId.has(account.id)) continue;
      this.#byId.set(account.id, account);
      for (const name of unique(allNames(account).map(fold))) {
        if (name !== "" && !isDeadAddress(name)) this.#byName.set(name, [...(this.#byName.get(name) ?? []), account]);
      }
    }
  }
}
