// One app's stores, and what its mapping has said about them so far.
import type { Store } from "../model/app.ts";
import { Refusal } from "../model/errors.ts";
import { localPath } from "../stores/address.ts";
import type { Keyspace } from "../stores/redis/keyspace.ts";
import { openKeyspace } from "../stores/redis/open.ts";
import type { Database } from "../stores/sql/database.ts";
import { openDatabase } from "../stores/sql/open.ts";
import type { DisablingRow, SourceMapping, TimeMapping } from "./mapping.ts";
import type { Impersonation } from "./unmapped/impersonators.ts";

/** How one installation spells a table and its columns. */
export interface Spelling {
  readonly table: string;
  /** Undefined where it lacks the column. */
  optional(field: string): string | undefined;
  time?(field: string): Promise<TimeMapping | undefined>;
}

/** The user in one of the config's URLs. */
export interface LoginInUse {
  readonly scheme: string;
  readonly user: string;
  /** As in "the app shop". */
  readonly by: string;
}

/** Where one app keeps things. Each store is opened once, so sources in the same database share its transactions. */
export class Site {
  /** By address. */
  readonly stores = new Map<string, Store>();
  /** Tables, and `table.column`s, that are mapped or known to be harmless. Any other that looks like credentials is an exposure. */
  readonly known = new Set<string>();
  /** The mapped tables of sessions and tokens. */
  readonly credentialTables: { readonly database: Database; readonly mapping: SourceMapping & { table: string } }[] =
    [];
  /** Every mapped source, by its name. */
  readonly mappings = new Map<string, SourceMapping>();
  /** What the scans have seen of the people sought in other people's sessions. */
  readonly impersonations: Impersonation[] = [];
  /** The app's entry in the config, which conditions look at. */
  entry: { readonly options?: unknown; readonly sessions?: string } = {};
  /** The profile's models. Undefined stands for one that this installation lacks. */
  readonly models = new Map<string, Spelling | undefined>();
  /** Set by `mapAccounts`. No source may delete from it. */
  accountTable:
    | { readonly name: string; readonly id: string; readonly canDisable: boolean; readonly disabledBy?: DisablingRow }
    | undefined;
  /** Those of the whole config, other apps included. */
  loginsInUse = (): readonly LoginInUse[] => [];
  /** The hosts of one entry share this object. */
  group: { readonly entry: string } | undefined;
  readonly #url: string | undefined;

  constructor(
    readonly name: string,
    /** What relative paths start from: the config's folder. */
    readonly folder: string,
    url: string | undefined,
    readonly now: () => number,
  ) {
    this.#url = url;
  }

  get hasDatabase(): boolean {
    return this.#url !== undefined;
  }

  get database(): Database {
    if (this.#url === undefined) throw new Refusal(`apps.${this.name}.database is missing from the config`);
    return this.databaseAt(this.#url);
  }

  /** Where a source's table is. */
  databaseOf({ database }: Pick<SourceMapping, "database">): Database {
    return database === undefined ? this.database : this.databaseAt(database);
  }

  /** The store at an address. `doctor` checks it, and it is closed when the command ends. */
  store<S extends Store>(address: string, open: () => S): S {
    const store = (this.stores.get(address) as S | undefined) ?? open();
    this.stores.set(address, store);
    return store;
  }

  databaseAt(url: string): Database {
    return this.store(`sql ${url}`, () => openDatabase(url, this.folder));
  }

  keyspace(url: string): Keyspace {
    return this.store(`redis ${url}`, () => openKeyspace(url, this.folder));
  }

  path(path: string): string {
    return localPath(this.folder, path, `the path of a folder or file in apps.${this.name}`);
  }

  know(...names: readonly string[]): void {
    for (const name of names) this.known.add(name);
  }

  isMapped(table: string): boolean {
    return [...this.mappings.values()].some((mapping) => mapping.table?.toLowerCase() === table.toLowerCase());
  }

  /** Is an optional table in the app's database? */
  async has(table: string): Promise<boolean> {
    return (await this.database.table(table)) !== undefined;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.stores.values()].map((store) => store.close?.()));
  }
}
