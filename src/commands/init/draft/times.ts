// Drafts when an entry began, was last used and ends.

import type { TimeMapping } from "../../../sources/mapping.ts";
import type { TimesMapping } from "../../../sources/times.ts";
import { columnLike } from "../../../sources/unmapped/names.ts";
import { sample, unitOf } from "../../../sources/unmapped/samples.ts";
import { EXPIRY, expiryColumns } from "../../../sources/unmapped/tables.ts";
import type { Column, Database, Table } from "../../../stores/sql/database.ts";
import type { Schema } from "./guess.ts";

/** For names in snake case. */
export const TIME_NAMES = [
  ["started", /(^|_)(created?|start(ed)?|issued|inserted|registered|login|signed_in)(_(at|on|time|date|ts|unix))?$/],
  ["lastUsed", /(^|_)last_?(used?|activity|active|access(ed)?|seen)(_(at|on|time|date|ts|unix))?$/],
  ["expires", EXPIRY],
] as const;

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
  const candidates = table.columns.filter(({ family }) => family !== "boolean");
  for (const [role, pattern] of TIME_NAMES.filter(([each]) => each !== "expires")) {
    const column = columnLike(candidates, pattern);
    if (column) times[role] = await timeColumn(database, table, column);
  }
  const ends: TimeMapping[] = [];
  for (const column of expiryColumns(table)) {
    const end = await timeColumn(database, table, column);
    if (!end) {
      schema.note(`No value shows the unit of ${table.name}.${column.name}, so its entries count as never expiring.`);
      return times;
    }
    ends.push(end);
  }
  if (ends.length > 0) times.expires = ends.length > 1 ? ends : ends[0];
  return times;
}

function declaredUnit({ dialect }: Database, { family, type }: Column): TimeMapping["as"] | undefined {
  // A wrong guess of datetime reads as no time at all, which is harmless.
  if (family === "time" || family === "text") return "datetime";
  // Milliseconds do not fit in 32 bits.
  return dialect !== "sqlite" && /^int(eger|4)?\b/.test(type) ? "seconds" : undefined;
}
