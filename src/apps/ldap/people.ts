// The people in a directory, found by name or by an id that survives a move.
import {
  type Account,
  type Accounts,
  chunks,
  type LdapEntry,
  type LdapFilter,
  type LdapServer,
  matchingAny,
  type Query,
  StoreError,
  uniqueBy,
} from "../../kit/index.ts";
import { dnKey, isWithin, parentOf } from "./values.ts";

const VALUES_AT_ONCE = 200;

export interface Branches {
  /** The top of the directory. Groups may be anywhere under it. */
  readonly root: string;
  readonly base: string;
  readonly moveTo?: string;
}

export interface Person extends LdapEntry {
  readonly id: string;
}

/** What differs between kinds of directory. */
export interface Dialect {
  readonly isPerson: LdapFilter;
  readonly idAttribute: string;
  /** The attributes that hold login names and addresses. */
  readonly namedBy: readonly string[];
  /** What else is read of every person. */
  readonly attributes: readonly string[];
  /** Throws unless the entry shows all that every person's entry has. */
  idOf(entry: LdapEntry): string;
  /** Whether sessctl signs in as this entry. */
  isOwn(person: Person): boolean;
  /** Selects the administrators. */
  admins(): Promise<LdapFilter>;
  accountOf(person: Person): Omit<Account, "id" | "admin">;
}

export class People {
  constructor(
    readonly server: LdapServer,
    readonly branches: Branches,
    readonly dialect: Dialect,
  ) {}

  /** `also` narrows the search, and `attributes` are read besides the usual ones. */
  of(query: Query, also: readonly LdapFilter[] = [], attributes: readonly string[] = []): Promise<Person[]> {
    if (query === "everyone") return this.#inBranches(also, attributes);
    return this.withIds(query.values("id"), also, attributes);
  }

  /** Wherever they are now: an entry that was moved out of the base can still sign in. */
  withIds(ids: readonly string[], also: readonly LdapFilter[] = [], attributes: readonly string[] = []) {
    return this.having([this.dialect.idAttribute], ids, also, attributes);
  }

  /** Everybody in the directory who has one of the values. */
  having(
    names: readonly string[],
    values: readonly string[],
    also: readonly LdapFilter[] = [],
    more: readonly string[] = [],
  ) {
    return inChunks(values, (some) => this.#search(this.branches.root, [matchingAny(names, some), ...also], more));
  }

  /** Edits each owner as it is now, since an earlier edit may have moved it. */
  async edit(entries: readonly { owner?: string }[], edit: (person: Person) => Promise<unknown>): Promise<void> {
    for (const person of await this.withIds(entries.flatMap(({ owner }) => owner ?? []))) await edit(person);
  }

  async one(id: string): Promise<Person> {
    const [person] = await this.withIds([id]);
    if (!person) throw new StoreError(`${this.server.name}: the entry ${id} no longer exists`);
    return person;
  }

  isMoved({ dn }: LdapEntry): boolean {
    const { moveTo } = this.branches;
    return moveTo !== undefined && isWithin(dn, moveTo);
  }

  /** One ordinary person from each branch, on whom `doctor` tries the rights. */
  async samples(): Promise<Person[]> {
    const others = await this.#inBranches([{ not: await this.dialect.admins() }]);
    const ordinary = others.filter((each) => !this.dialect.isOwn(each) && !this.dialect.accountOf(each).protectedAs);
    return uniqueBy(ordinary, ({ dn }) => dnKey(parentOf(dn)));
  }

  async adminsAmong(people: readonly Person[]): Promise<Set<string>> {
    if (people.length === 0) return new Set();
    const ids = people.map(({ id }) => id);
    return new Set((await this.withIds(ids, [await this.dialect.admins()])).map(({ id }) => id));
  }

  get accounts(): Accounts {
    const { dialect } = this;
    const accountsOf = async (people: readonly Person[]): Promise<Account[]> => {
      const admins = await this.adminsAmong(people);
      return people.map((person) => ({
        ...dialect.accountOf(person),
        id: person.id,
        admin: admins.has(person.id),
        doubt: dialect.isOwn(person)
          ? "sessctl itself signs in as this entry; give it another bindDn first"
          : undefined,
      }));
    };
    const everybody = async (): Promise<Account[]> => accountsOf(await this.of("everyone"));
    return {
      find: async (names) =>
        accountsOf(await inChunks(names, (some) => this.#inBranches([matchingAny(dialect.namedBy, some)]))),
      withIds: async (ids) => accountsOf(await this.withIds(ids)),
      admins: async () => {
        const admins = await accountsOf(await this.#search(this.branches.root, [await dialect.admins()]));
        return admins.filter(({ enabled }) => enabled);
      },
      async *all() {
        yield* await everybody();
      },
    };
  }

  async #inBranches(also: readonly LdapFilter[], attributes: readonly string[] = []): Promise<Person[]> {
    const { base, moveTo } = this.branches;
    const bases = moveTo === undefined || isWithin(moveTo, base) ? [base] : [base, moveTo];
    return (await Promise.all(bases.map((each) => this.#search(each, also, attributes)))).flat();
  }

  async #search(base: string, also: readonly LdapFilter[], more: readonly string[] = []): Promise<Person[]> {
    const { isPerson, idAttribute, namedBy, attributes } = this.dialect;
    const wanted = [...new Set([idAttribute, ...namedBy, ...attributes, ...more])];
    const entries = await this.server.search(base, { and: [isPerson, ...also] }, wanted);
    return entries.map((entry) => ({ ...entry, id: this.dialect.idOf(entry) }));
  }
}

async function inChunks(values: readonly string[], search: (some: string[]) => Promise<Person[]>): Promise<Person[]> {
  const found = await Promise.all([...chunks([...new Set(values)], VALUES_AT_ONCE)].map(search));
  return uniqueBy(found.flat(), ({ id }) => id);
}

export function noRightToRead(server: LdapServer, attribute: string, dn: string): StoreError {
  return new StoreError(`${server.name}: no right to read ${attribute} of ${dn}`);
}

/** The value of an attribute that the entry must have. */
export function required(server: LdapServer, entry: LdapEntry, attribute: string): string {
  const [value] = entry.values(attribute);
  if (value === undefined) throw noRightToRead(server, attribute, entry.dn);
  return value;
}
