// Samples of a column, and what they say: whose its rows are, and the unit of its times.
import { sql } from "kysely";
import type { Accounts } from "../../model/account.ts";
import type { Owner } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import type { Cell, Column, Database, Table } from "../../stores/sql/database.ts";
import { type Field, textOf } from "../fields.ts";
import type { TimeMapping } from "../mapping.ts";
import { readTime } from "../times.ts";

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

/** What the values are of the accounts, if half of them name one, or `any` does. The rest may be of deleted accounts. */
export async function ownerKind(
  accounts: Accounts,
  values: readonly Field[],
  { any = false } = {},
): Promise<Owner["by"] | undefined> {
  const texts = distinct(values).filter((text) => text !== "0" && text.length < 256);
  if (texts.length === 0) return undefined;
  const enough = any ? 1 : texts.length / 2;
  if ((await accounts.withIds(texts)).length >= enough) return "id";
  const named = await accounts.find(texts, { ignoreCase: false });
  if (named.length < enough) return undefined;
  return named.some(({ emails }) => emails.some((email) => texts.includes(email))) ? "email" : "name";
}

const [EARLIEST, LATEST] = [Date.UTC(1995, 0), Date.UTC(2200, 0)];

/** The unit in which most of the values are dates of our age. No value is such a date in two units. */
export function unitOf(values: readonly Field[]): TimeMapping["as"] | undefined {
  const texts = distinct(values).filter((text) => text !== "0");
  return (["datetime", "seconds", "milliseconds"] as const).find((as) => {
    const times = texts.map((text) => readTime(text, { as, zone: "UTC" })?.[0] ?? 0);
    return times.filter((time) => time > EARLIEST && time < LATEST).length * 2 > texts.length;
  });
}
