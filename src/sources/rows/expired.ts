// A row's expiry as a SQL condition, so that purge need not read the rows.
import { sql } from "kysely";
import type { Limits } from "../../model/app.ts";
import { DAY, iso, SECOND } from "../../model/time.ts";
import type { Column, Sql } from "../../stores/sql/database.ts";
import { pathOf } from "../fields.ts";
import { expiriesOf, type TimeMapping } from "../mapping.ts";
import { EARLIEST_PLAUSIBLE, hasOwnLimit, type TimesMapping } from "../times.ts";
import { wallTimeBefore } from "../zone.ts";
import { allOf, anyOf, type RowTable } from "./table.ts";

/**
 * "The row ended before this time", as SQL that never matches a row that `timesReader` would keep.
 * Undefined where only reading the row can tell.
 */
export async function expiredInSql(
  table: RowTable,
  { expires, started, lastUsed }: TimesMapping,
  { absolute, idle }: Limits,
  before: number,
): Promise<Sql | undefined> {
  if (hasOwnLimit(started) || hasOwnLimit(lastUsed)) return undefined;
  const rules = [
    [expiriesOf({ expires }), 0],
    [started ? [started] : [], absolute],
    [lastUsed ? [lastUsed] : [], idle],
  ] as const;
  const conditions: Sql[] = [];
  for (const [times, limit] of rules) {
    if (times.length === 0 || limit === undefined) continue;
    const passed: Sql[] = [];
    for (const time of times) {
      const condition = await earlierThan(table, time, Math.max(EARLIEST_PLAUSIBLE, before - limit));
      if (!condition) return undefined;
      passed.push(condition);
    }
    conditions.push(allOf(passed));
  }
  return anyOf(conditions);
}

const EXPIRY = /expir(es?|y|ation)(_?(at|on|time|date))?$|valid_?(until|to)$/i;
/** No time in seconds is this large, and none in milliseconds this small. */
const MOST_SECONDS = 1e11;

/** The columns that are named as an end, and that the mapping does not read. */
export function otherExpiries({ table }: RowTable, mapping: TimesMapping): Column[] {
  const mapped = [mapping.started ?? [], mapping.lastUsed ?? [], expiriesOf(mapping)].flat();
  const isMapped = (name: string): boolean =>
    mapped.some(({ field }) => pathOf(field)[0]?.toLowerCase() === name.toLowerCase());
  return table.columns.filter(
    ({ name, type, family }) =>
      EXPIRY.test(name) && !["boolean", "other", "json"].includes(type === "" ? "text" : family) && !isMapped(name),
  );
}

/** A refresh token may outlive the mapped expiry. Its unit and zone are unknown, so the latest reading counts. */
export function otherExpiriesPassed(table: RowTable, mapping: TimesMapping, before: number): Sql[] {
  const date = iso(before - DAY).slice(0, 10);
  const [seconds, most, milliseconds] = [before / SECOND, MOST_SECONDS, before].map((n) => sql.lit(Math.floor(n)));
  return otherExpiries(table, mapping).map(({ name, family }) => {
    const id = sql.id(name);
    const asNumber = sql`(${id} < ${seconds} or ${id} between ${most} and ${milliseconds})`;
    const asDate = family === "time" ? sql`${id} < ${date}` : sql`(${id} like '____-%' and ${id} < ${date})`;
    const isNumber = family === "integer" || family === "number";
    const passed =
      table.database.dialect === "sqlite"
        ? sql`iif(typeof(${id}) = 'text', ${id} like '____-%' and ${id} < ${date}, ${asNumber})`
        : isNumber
          ? asNumber
          : asDate;
    return sql`(${id} is null or ${passed})`;
  });
}

async function earlierThan(table: RowTable, { field, as, zone }: TimeMapping, time: number): Promise<Sql | undefined> {
  const [name = "", inside] = pathOf(field);
  if (inside !== undefined) return undefined;
  const column = table.column(name);
  const id = sql.id(column.name);
  const { database } = table;
  const wall = wallTimeBefore(time, zone === "database" ? undefined : zone);
  const counted = (unit: number, value: Sql = id, end: Sql = sql.lit(Math.floor(time / unit))): Sql =>
    sql`(${value} < ${end} and ${value} >= ${sql.lit(EARLIEST_PLAUSIBLE / unit)})`;
  const unit = as === "milliseconds" ? 1 : SECOND;

  if (database.dialect === "sqlite") {
    // Any column may hold anything, and SQLite knows fewer ways to write a date than `readTime` does.
    const isKnown =
      as === "datetime" ? sql`${id} glob '????-*' and unixepoch(${id}) is not null` : sql`typeof(${id}) != 'text'`;
    const sample = sql`select ${id} from ${table.ref} where ${id} is not null limit 100`;
    if ((await database.query(sql`select 1 from (${sample}) where not (${isKnown}) limit 1`)).length > 0)
      return undefined;
    if (as !== "datetime") return column.family === "text" ? undefined : counted(unit);
    const [exact, local] = [time, wall].map((each) => sql.lit(Math.floor(each / SECOND)));
    const end =
      wall === time ? undefined : sql`case when substr(${id}, 11) glob '*[Z+-]*' then ${exact} else ${local} end`;
    return sql`(${counted(SECOND, sql`unixepoch(${id})`, end)} and ${id} glob '????-*')`;
  }
  if (as !== "datetime") return column.family === "integer" || column.family === "number" ? counted(unit) : undefined;
  if (column.family !== "time") return undefined;
  const hasZone = /timestamptz|with time zone/.test(column.type);
  if (zone === "database" && !hasZone) return counted(SECOND, database.epochOf(column));
  const text = (each: number): string => iso(each).slice(0, 19).replace("T", " ") + (hasZone ? "+00" : "");
  // Against a date column, PostgreSQL would read the bound as a date, which only rounds it down.
  return sql`(${id} < ${text(hasZone ? time : wall)} and ${id} >= ${text(EARLIEST_PLAUSIBLE)})`;
}
