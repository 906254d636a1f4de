// Reads a table in pages, by keyset pagination.
import { setImmediate as yieldToSignals } from "node:timers/promises";
import { sql } from "kysely";
import { chunks } from "../../model/lists.ts";
import type { Cell, Column, Database, Row, Sql, Table } from "./database.ts";
import { type Result, toRows } from "./dialect.ts";

const FIRST_ROWS = 64;
const MOST_ROWS = 4096;
const PAGE_BYTES = 4 * 1024 * 1024;

/** Implements `Database.pages`. */
export async function* readPages(
  database: Database,
  run: (statement: Sql) => Promise<Result>,
  ...[table, columns, { where = sql`1 = 1`, also = {} } = {}]: Parameters<Database["pages"]>
): AsyncIterable<Row[]> {
  const key = pagingKey(table);
  // Qualified, because SQLite and ORDER BY would otherwise prefer an alias of the same name.
  const keyIds = key.map((column) => sql`${database.ref(table)}.${sql.id(column.name)}`);
  const names = [...columns.map((column) => column.name), ...Object.keys(also)];
  const selected = [...columns.map((column) => sql.id(column.name)), ...Object.values(also), ...keyIds];
  const select = sql`select ${selected.length > 0 ? sql.join(selected) : sql`1`} from ${database.ref(table)} where (${where})`;

  if (key.length === 0) {
    // OFFSET would skip rows as the caller deletes others, so everything is read at once.
    for (const rows of chunks((await run(select)).rows, MOST_ROWS)) yield toRows(names, rows);
    return;
  }
  let rest = sql``;
  for (let limit = FIRST_ROWS; ; await yieldToSignals()) {
    const { rows } = await run(sql`${select}${rest} order by ${sql.join(keyIds)} limit ${limit}`);
    if (rows.length > 0) yield toRows(names, rows);
    if (rows.length < limit) return;
    const last = rows.at(-1)?.slice(names.length) ?? [];
    const values = key.map((column, at) => database.value(column, last[at] ?? null));
    rest = sql` and ${after(keyIds, values)}`;
    limit = Math.max(1, Math.min(MOST_ROWS, limit * 8, Math.floor((PAGE_BYTES * limit) / bytesIn(rows))));
  }
}

export function pagingKey({ rowid, key }: Table): readonly Column[] {
  if (rowid) return [{ name: rowid, type: "integer", family: "integer", nullable: false, generated: true }];
  // MySQL sorts an enum by position and compares it as text; floats and local times do not survive the round trip.
  const exact = (column: Column): boolean =>
    ["integer", "boolean", "text", "binary", "uuid"].includes(column.family) && !/^(enum|set)\b/.test(column.type);
  return key.every(exact) ? key : [];
}

/** `(a, b) > (x, y)`, spelt so that all three engines use the index. */
function after([id, ...ids]: readonly Sql[], [value, ...values]: readonly Sql[]): Sql {
  if (ids.length === 0) return sql`${id} > ${value}`;
  return sql`${id} >= ${value} and (${id} > ${value} or ${after(ids, values)})`;
}

function bytesIn(rows: readonly Cell[][]): number {
  let bytes = 0;
  for (const cells of rows) {
    for (const cell of cells) bytes += typeof cell === "string" || Buffer.isBuffer(cell) ? cell.length : 8;
  }
  return bytes;
}
