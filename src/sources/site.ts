// One app's stores, and what its mapping has said about them so far.
import { Refusal } from "../model/errors.ts";
import { localPath } from "../stores/address.ts";
import type { Keyspace } from "../stores/redis/keyspace.ts";
import { openKeyspace } from "../stores/redis/open.ts";
import type { Database } from "../stores/sql/database.ts";
import { openDatabase } from "../stores/sql/open.ts";
import type { SourceMapping } from "./mapping.ts";
import type { Impersonation } from "./unmapped/impersonators.ts";

/** Where one app keeps things. Each store is opened once, so sources in the same database share its transactions. */
export class Site {
  readonly databases = new Map<string, Database>();
  readonly keyspaces = new Map<string, Keyspace>();
  /** Tables, and `table.column`s, that are mapped or known to be harmless. Any other that looks like credentials is an exposure. */
  readonly known = new Set<string>();
  /** The mapped tables of sessions and tokens. */
  readonly credentialTables: { readonly database: Database; readonly mapping: SourceMapping & { table: string } }[] =
    [];
  /** Every mapped source, by its name. */
  readonly mappings = new Map<string, SourceMapping>();
  /** What the scans have seen of the people sought in other people's sessions. */
  readonly impersonations: Impersonation[] = [];
  /** Set by `mapAccounts`. No source may delete from it. */
  accountTable: { readonly name: string; readonly id: string; readonly canDisable: boolean } | undefined;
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

  databaseAt(url: string): Database {
    const database = this.databases.get(url) ?? openDatabase(url, this.folder);
    this.databases.set(url, database);
    return database;
  }

  keyspace(url: string): Keyspace {
    const keyspace = this.keyspaces.get(url) ?? openKeyspace(url, this.folder);
    this.keyspaces.set(url, keyspace);
    return keyspace;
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
    await Promise.allSettled([...this.databases.values(), ...this.keyspaces.values()].map((store) => store.close()));
  }
}
