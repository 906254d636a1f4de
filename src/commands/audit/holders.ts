// Tells `audit` whether an entry's owner is enabled, disabled or gone.
import { Directory } from "../../access/who/directory.ts";
import { accountsOf, isClosed, withoutTakenNames } from "../../access/who/ledger.ts";
import { type Account, allNames, Subjects } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import { type Env, stopIfInterrupted } from "../../model/env.ts";
import type { Holding, Owner } from "../../model/holding.ts";
import type { LedgerEntry } from "../../model/journal.ts";
import { unique } from "../../model/lists.ts";
import { otherSpellings } from "../../model/spelling.ts";
import { type AccountState, AccountStates } from "./account-states.ts";

/** Whose an entry is. A name that no account has stays a name. */
export interface Holder extends Owner {
  readonly state: AccountState;
}

/** How every account of an app stands. It keeps ids alone, since a shop may have a million. */
export class Holders {
  readonly #states = new AccountStates();
  #closed: Subjects | undefined;
  /** The ledger's closed accounts, by id. */
  readonly ledger = new Map<string, LedgerEntry>();
  count = 0;

  constructor(readonly app: App) {}

  /** One pass over the accounts. `visit` gets those that are in use. */
  async load(env: Env, visit: (account: Account) => void): Promise<void> {
    const { app } = this;
    const { known } = await accountsOf(app, (await env.journal.entries.list(app.name)).filter(isClosed));
    this.#closed = Subjects.of((await withoutTakenNames(app, [...known.values()])).map(({ subject }) => subject));
    for (const entry of known.keys()) {
      this.ledger.set(entry.account.id, entry);
      this.#states.set(entry.account.id, entry.mode);
    }
    for await (const account of app.accounts.all()) {
      stopIfInterrupted(env);
      this.count++;
      if (this.ledger.has(account.id)) continue;
      this.#states.set(account.id, !account.enabled ? "disabled" : account.admin ? "admin" : "user");
      // Some apps keep their groups among the accounts.
      const isPerson = allNames(account).length > 0;
      if (account.enabled && isPerson) visit(account);
    }
  }

  /** Looks up the names and addresses in a batch, and gives the function that tells each holding's holders. */
  async of(batch: readonly Holding[]): Promise<(holding: Holding) => Holder[]> {
    const names = batch.flatMap(({ owners }) => owners.flatMap(({ by, value }) => (by === "id" ? [] : value)));
    const directory = await Directory.load(this.app, [], unique(names), []);
    const withId = (written: string): Holder => {
      const isAccount = (id: string): boolean => this.#states.get(id) !== "deleted";
      const value = isAccount(written) ? written : (otherSpellings(written).find(isAccount) ?? written);
      return { by: "id", value, state: this.#states.get(value) };
    };
    const holdersOf = (owner: Owner): Holder[] => {
      // Many apps file a guest's session under 0.
      if (owner.by === "id")
        return owner.value === "0" && this.#states.get("0") === "deleted" ? [] : [withId(owner.value)];
      const accounts = [
        ...directory.named(owner.value).map(({ subject }) => subject),
        ...(this.#closed?.owning([owner]) ?? []),
      ];
      return accounts.length > 0 ? accounts.map(({ id }) => withId(id)) : [{ ...owner, state: "deleted" }];
    };
    return ({ owners }) =>
      owners
        .flatMap(holdersOf)
        .filter(
          ({ by, value }, index, all) => all.findIndex((each) => each.by === by && each.value === value) === index,
        );
  }
}
