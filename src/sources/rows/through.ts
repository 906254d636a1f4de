// Owners that are named in another table.
import type { Subjects } from "../../model/account.ts";
import type { Owner } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import type { Database, Sql } from "../../stores/sql/database.ts";
import { textOf } from "../fields.ts";
import type { OwnerMapping } from "../mapping.ts";
import { allOf, RowTable } from "./table.ts";

/** Finds owners through another table, whose rows may be revoked before the rows that lead to them. */
export class Through {
  readonly #mapping: NonNullable<OwnerMapping["through"]>;
  readonly #by: Owner["by"];
  /** The owner of each row that has been seen to belong to a subject. */
  readonly #remembered = new Map<string, string>();

  constructor(mapping: NonNullable<OwnerMapping["through"]>, by: Owner["by"]) {
    this.#mapping = mapping;
    this.#by = by;
  }

  /** The keys that lead, or led, to these subjects. */
  async keysOf(database: Database, subjects: Subjects): Promise<string[]> {
    const owned = (table: RowTable): Sql =>
      table.oneOf(this.#mapping.owner, subjects.values(this.#by), { ignoreCase: subjects.ignoresCase(this.#by) });
    for (const [key, owner] of await this.#read(database, owned, true)) this.#remembered.set(key, owner);
    return [...this.#remembered].flatMap(([key, value]) => (subjects.owns([{ by: this.#by, value }]) ? key : []));
  }

  /** The owner behind each key. Memory serves only where the row is gone: a key can be handed out again. */
  async ownersOf(database: Database, keys: readonly string[]): Promise<(key: string) => Owner[]> {
    const withKeys = (table: RowTable): Sql => table.oneOf(this.#mapping.key, unique(keys));
    const owners = await this.#read(database, withKeys, true);
    const present = this.#mapping.where ? await this.#read(database, withKeys, false) : owners;
    return (key) => {
      const value = present.has(key) ? owners.get(key) : this.#remembered.get(key);
      return value ? [{ by: this.#by, value }] : [];
    };
  }

  async #read(database: Database, which: (table: RowTable) => Sql, filtered: boolean): Promise<Map<string, string>> {
    const { table: name, key, owner, where } = this.#mapping;
    const table = await RowTable.open(database, name);
    const rows = await table.select([key, owner], allOf([which(table), table.filter(filtered ? where : {})]));
    return new Map(rows.map((row) => [textOf(row[key]) ?? "", textOf(row[owner]) ?? ""]));
  }
}
