// Gitea's tables, for the queries that its profile file cannot express.
import { sql } from "kysely";
import { RowTable, type Site, type Sql, textOf } from "../../kit/index.ts";

/** Gitea's tables, for queries that span several. */
export class Tables {
  constructor(readonly site: Site) {}

  open(name: string): Promise<RowTable> {
    return RowTable.open(this.site.database, name);
  }

  async ref(name: string): Promise<Sql> {
    return (await this.open(name)).ref;
  }

  /** Each row as text, with "" for NULL. */
  async query<Column extends string>(statement: Sql): Promise<Record<Column, string>[]> {
    const rows = await this.site.database.query(statement);
    const asText = rows.map((row) => Object.entries(row).map(([name, cell]) => [name, textOf(cell) ?? ""]));
    return asText.map((entries) => Object.fromEntries(entries));
  }
}

/** Every id in Gitea is an integer. Anything else, as `--id` allows, matches no row. */
export function idOf(id: unknown): Sql {
  return /^\d{1,18}$/.test(String(id)) ? sql.raw(String(id)) : sql`null`;
}

export function listed(names: readonly string[], most = 10): string {
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return `${names.slice(0, most).join(", ")}${more}`;
}
