import type { Field } from "../../../sources/fields.ts";
import type { TimeMapping } from "../../../sources/mapping.ts";
import { readTime, type TimesMapping } from "../../../sources/times.ts";
import type { Column, Database, Table } from "../../../stores/sql/database.ts";
import type { Schema } from "./guess.ts";
import { columnLike } from "./names.ts";
import { distinct, sample } from "./samples.ts";

/** For names in snake case. */
export const TIME_NAMES = [
  ["started", /(^|_)(created?|start(ed)?|issued|inserted|registered|login|signed_in)(_(at|on|time|date|ts|unix))?$/],
  ["lastUsed", /(^|_)last_?(used?|activity|active|access(ed)?|seen)(_(at|on|time|date|ts|unix))?$/],
  ["expires", /(^|_)(expir(es?|ed|y|ation)|valid_(until|to))(_(at|on|time|date|ts|unix))?$/],
] as const;

const [EARLIEST, LATEST] = [Date.UTC(1995, 0), Date.UTC(2200, 0)];

/** The unit in which most of the values are dates of our age. No value is such a date in two units. */
export function unitOf(values: readonly Field[]): TimeMapping["as"] | undefined {
  const texts = distinct(values).filter((text) => text !== "0");
  return (["datetime", "seconds", "milliseconds"] as const).find((as) => {
    const times = texts.map((text) => readTime(text, { as, zone: "UTC" })?.[0] ?? 0);
    return times.filter((time) => time > EARLIEST && time < LATEST).length * 2 > texts.length;
  });
}

export async function timeColumn(database: Database, table: Table, column: Column): Promise<TimeMapping | undefined> {
  const values = await sample(database, table, column);
  const as = unitOf(values) ?? (values.length === 0 ? declaredUnit(database, column) : undefined);
  // MySQL turns a TIMESTAMP into the connection's zone.
  const inServerZone = database.dialect === "mysql" && column.type.startsWith("timestamp");
  return as && { field: column.name, as, zone: inServerZone ? "database" : undefined };
}

/** A time that is left out is never "expired", so it excuses and purges nothing. */
export async function timeColumns(schema: Schema, database: Database, table: Table): Promise<TimesMapping> {
  const times: TimesMapping = {};
  for (const [role, pattern] of TIME_NAMES) {
    const candidates = table.columns.filter(({ family }) => family !== "boolean");
    const column = columnLike(candidates, pattern);
    if (!column) continue;
    times[role] = await timeColumn(database, table, column);
    if (!times[role] && role === "expires") {
      schema.note(`No value shows the unit of ${table.name}.${column.name}, so its entries count as never expiring.`);
    }
  }
  return times;
}

function declaredUnit({ dialect }: Database, { family, type }: Column): TimeMapping["as"] | undefined {
  // A wrong guess of datetime reads as no time at all, which is harmless.
  if (family === "time" || family === "text") return "datetime";
  // Milliseconds do not fit in 32 bits.
  return dialect !== "sqlite" && /^int(eger|4)?\b/.test(type) ? "seconds" : undefined;
}
