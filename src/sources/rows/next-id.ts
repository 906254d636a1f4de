// Ids for apps that count them in a table of their own. A row with any other id makes the app's next insert fail.
import { sql } from "kysely";
import { textOf } from "../fields.ts";
import type { NextIdMapping } from "../mapping.ts";
import { RowTable, type Values } from "./table.ts";

/** The key of a new row, or nothing without a counter. Call it in the transaction that inserts the row. */
export async function nextId(rows: RowTable, counter: NextIdMapping | undefined): Promise<Values> {
  if (!counter) return {};
  const { database } = rows;
  const [key = ""] = rows.key;
  const counters = await RowTable.open(database, counter.table);
  const own = counters.where(counter.where);
  // The update comes first, because it locks the counter.
  if ((await counters.add(counter.last, 1, own)) === 0) {
    const [first] = await database.query(sql`select coalesce(max(${sql.id(key)}), 0) + 1 as id from ${rows.ref}`);
    await counters.insert({ ...counter.where, [counter.last]: textOf(first?.id) ?? null });
  }
  const [row] = await counters.select([counter.last], own);
  return { [key]: row?.[counter.last] ?? null };
}
