// Accounts, and the matching of an entry's owner to one of them.
import type { Owner } from "./holding.ts";
import { ALL_IGNORED, fold, type Ignored, ignoring } from "./spelling.ts";
import { MINUTE, ZONE_SPREAD } from "./time.ts";

/** What the ledger keeps to know an account again. */
export interface Identity {
  /** Exact text, whatever the column's type. */
  readonly id: string;
  /** Login names. */
  readonly names: readonly string[];
  readonly emails: readonly string[];
  readonly createdAt?: number;
}

/** How the store and the app may write an account as an owner, besides exactly. */
export interface Spellings {
  /** Other forms of its id: a UUID as bytes, a number filled with zeros. */
  readonly spellings?: readonly string[];
  /** What the account table's unique columns do not tell apart, so that no other account can differ only by it. */
  readonly ignores?: Readonly<Partial<Record<Owner["by"], readonly Ignored[]>>>;
}

export interface Account extends Identity, Spellings {
  /** False when the app itself would refuse a new login. */
  readonly enabled: boolean;
  readonly admin: boolean;
  /** The zone of its creation time is not known, so that may be up to `ZONE_SPREAD` later than given. */
  readonly createdVague?: boolean;
  /** Why no edit may be made to it, such as an id that also names another tenant's row. */
  readonly doubt?: string;
  /** Why it is refused without `--force`, as in "a system account". */
  readonly protectedAs?: string;
  /** It is in use, and may not be the closed account with its id: it has another address, or lacks the mark of closing. */
  readonly unmarked?: boolean;
  /** The app can disable other accounts but not this one, as with a host's account that a directory keeps. */
  readonly hasNoFlag?: boolean;
}

/** What a scan needs to know of an account. */
export interface SubjectKeys extends Identity, Spellings {
  /** No other account has one of its login names in any letter case, so a name stored as it was typed is its own. */
  readonly anyCase?: boolean;
}

/** An account being acted on. Its addresses include those that sessctl has replaced. */
export interface Subject extends Account, SubjectKeys {
  /** The account's row is gone; only its leftovers can be found. */
  readonly deleted: boolean;
  /** During a review, the accounts that are put through the same checks. */
  readonly cohort?: Cohort;
}

interface Cohort {
  readonly all: readonly Subject[];
  readonly answers: Map<string, Promise<unknown>>;
}

export function asCohort(all: readonly Subject[]): Cohort {
  return { all, answers: new Map() };
}

/** Puts a question about one account to its whole cohort at once, so that a list costs one query and not one each. */
export function askOnce<T>(who: Subject, question: string, ask: (all: readonly Subject[]) => Promise<T>): Promise<T> {
  const { all, answers } = who.cohort ?? asCohort([who]);
  if (!answers.has(question)) answers.set(question, ask(all));
  return answers.get(question) as Promise<T>;
}

export interface Accounts {
  /** Set where the accounts have only login names, or only addresses, to be found by. */
  readonly searchesBy?: "name" | "address";
  /**
   * Every account with one of these login names or addresses. More may be returned: the caller compares again.
   * The exact search is the one that can use an index.
   */
  find(names: readonly string[], options: { ignoreCase: boolean }): Promise<Account[]>;
  /** Exactly the accounts with these ids. */
  withIds(ids: readonly string[]): Promise<Account[]>;
  /** The administrators who can sign in now. */
  admins(): Promise<Account[]>;
  all(): AsyncIterable<Account>;
  /**
   * Makes this the address that the app mails, in a transaction of its own. Missing where the app mails nobody.
   * Other address columns that are filled get it too, unless `keepOthers`.
   */
  readonly setAddress?: (who: Identity, address: string, keepOthers: boolean) => Promise<void>;
}

/** The accounts that an entry's owners name. */
export async function accountsOwning(accounts: Accounts, owners: readonly Owner[]): Promise<Account[]> {
  const ids = owners.filter(({ by }) => by === "id").map(({ value }) => value);
  const names = owners.filter(({ by }) => by !== "id").map(({ value }) => value);
  const found = [
    ...(ids.length > 0 ? await accounts.withIds(ids) : []),
    ...(names.length > 0 ? await accounts.find(names, { ignoreCase: true }) : []),
  ];
  return Subjects.of(found)?.owning(owners) ?? [];
}

export function nameOf(account: Identity): string {
  return account.names[0] ?? account.emails[0] ?? `id ${account.id}`;
}

export function latestCreation({
  createdAt,
  createdVague,
}: Pick<Account, "createdAt" | "createdVague">): number | undefined {
  return createdAt !== undefined && createdVague ? createdAt + ZONE_SPREAD : createdAt;
}

export function allNames(account: Identity): string[] {
  return [...account.names, ...account.emails];
}

/** For messages. */
export function describe(account: Identity): string {
  return allNames(account).length > 0 ? `${nameOf(account)} (id ${account.id})` : `id ${account.id}`;
}

export { fold };

export function answersTo(account: Identity, name: string): boolean {
  return allNames(account).some((own) => fold(own) === fold(name));
}

/** Proxmox's alice@pve is a login name. */
export function isAddress(name: string): boolean {
  return /@[^@]+\.[^@]+$/.test(name);
}

/** With its addresses, for telling namesakes apart. */
export function describeFully(account: Identity): string {
  const name = nameOf(account);
  return `${name} (${[`id ${account.id}`, ...account.emails.filter((email) => email !== name)].join(", ")})`;
}

export function identityOf({ id, names, emails, createdAt }: Identity): Identity {
  return { id, names, emails, createdAt };
}

/** What an address becomes while its account is closed. `.invalid` can never receive mail (RFC 2606). */
export function deadAddress(id: string): string {
  return `offboarded-${id.replace(/[^\w-]/g, "_")}@sessctl.invalid`;
}

export function isDeadAddress(address: string): boolean {
  return fold(address).endsWith("@sessctl.invalid");
}

/** An id alone is not enough: databases hand out the id of a deleted account again. */
export function isSameAccount(known: Identity, now: Identity): boolean {
  if (known.id !== now.id) return false;
  if (now.emails.some(isDeadAddress)) return true;
  if (known.createdAt !== undefined && known.createdAt === now.createdAt) return true;
  const sameName = allNames(known).some((name) => answersTo(now, name));
  if (known.createdAt === undefined || now.createdAt === undefined) return sameName;
  // A creation time moves by whole quarters of an hour when the configured zone changes.
  const moved = Math.abs(known.createdAt - now.createdAt);
  return sameName && moved <= ZONE_SPREAD && moved % (15 * MINUTE) === 0;
}

/** The accounts that a scan is for. It cannot be empty, so no query can mean "everyone" by accident. */
export class Subjects<T extends SubjectKeys = Subject> {
  readonly list: readonly T[];
  readonly #index: Record<Owner["by"], Map<string, T[]>> = { id: new Map(), name: new Map(), email: new Map() };

  /** The values that a collation compares loosely, under the loosest form of each. */
  readonly #loose = new Map<Owner["by"], Map<string, { subject: T; value: string }[]>>();

  private constructor(list: readonly T[]) {
    this.list = list;
    for (const subject of list) {
      for (const id of new Set([subject.id, ...(subject.spellings ?? [])])) this.#add("id", id, subject);
      for (const name of subject.names) this.#add("name", subject.anyCase ? fold(name) : name, subject);
      for (const email of subject.emails) this.#add("email", fold(email), subject);
    }
  }

  static of<T extends SubjectKeys>(list: readonly T[]): Subjects<T> | undefined {
    return list.length > 0 ? new Subjects(list) : undefined;
  }

  /** Must `values` be searched for in any letter case? */
  ignoresCase(by: Owner["by"]): boolean {
    return by !== "id" || this.list.some(({ ignores }) => ignores?.id?.includes("case"));
  }

  values(by: Owner["by"]): string[] {
    return [...this.#index[by].keys()];
  }

  owns(owners: readonly Owner[]): boolean {
    return owners.some((owner) => this.#lookUp(owner) !== undefined);
  }

  owning(owners: readonly Owner[]): T[] {
    return [...new Set(owners.flatMap((owner) => this.#lookUp(owner) ?? []))];
  }

  #lookUp(owner: Owner): T[] | undefined {
    return this.#lookUpAsWritten(owner) ?? this.#lookUpAsCollated(owner);
  }

  #lookUpAsCollated({ by, value }: Owner): T[] | undefined {
    const alike = this.#loose.get(by)?.get(ignoring(ALL_IGNORED, value));
    const equal = alike?.filter((own) => {
      const ignored = own.subject.ignores?.[by] ?? [];
      return ignoring(ignored, own.value) === ignoring(ignored, value);
    });
    return equal?.length ? equal.map(({ subject }) => subject) : undefined;
  }

  #lookUpAsWritten({ by, value }: Owner): T[] | undefined {
    const index = this.#index[by];
    if (by !== "name") return index.get(by === "email" ? fold(value) : value);
    const folded = index.get(fold(value));
    return index.get(value) ?? (folded?.every(({ anyCase }) => anyCase) ? folded : undefined);
  }

  #add(by: Owner["by"], value: string, subject: T): void {
    if (value === "") return;
    this.#index[by].set(value, [...(this.#index[by].get(value) ?? []), subject]);
    if (!subject.ignores?.[by]?.length) return;
    const loose = this.#loose.get(by) ?? new Map<string, { subject: T; value: string }[]>();
    const key = ignoring(ALL_IGNORED, value);
    this.#loose.set(by, loose.set(key, [...(loose.get(key) ?? []), { subject, value }]));
  }
}
