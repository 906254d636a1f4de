import { sql } from "kysely";
import type { Accounts } from "../../../model/account.ts";
import type { Owner } from "../../../model/holding.ts";
import { unique } from "../../../model/lists.ts";
import { type Field, textOf } from "../../../sources/fields.ts";
import type { Cell, Column, Database, Table } from "../../../stores/sql/database.ts";

export const SAMPLE_SIZE = 200;

/** Some of a column's values, NULL left out. They may be secrets, so they are only ever looked at. */
export async function sample(database: Database, table: Table, column: Column): Promise<Cell[]> {
  const id = sql.id(column.name);
  const rows = await database.query(
    sql`select ${id} as value from ${database.ref(table)} where ${id} is not null limit ${sql.lit(SAMPLE_SIZE)}`,
  );
  return rows.map(({ value }) => value ?? null);
}

export function distinct(values: readonly Field[]): string[] {
  return unique(values.flatMap((value) => textOf(value) || []));
}

/** What the values are of the accounts, if at least half of them name one. The rest may be of deleted accounts. */
export async function ownerKind(accounts: Accounts, values: readonly Field[]): Promise<Owner["by"] | undefined> {
  const texts = distinct(values).filter((text) => text !== "0" && text.length < 256);
  if (texts.length === 0) return undefined;
  if ((await accounts.withIds(texts)).length * 2 >= texts.length) return "id";
  const named = await accounts.find(texts, { ignoreCase: false });
  if (named.length * 2 < texts.length) return undefined;
  return named.some(({ emails }) => emails.some((email) => texts.includes(email))) ? "email" : "name";
}
