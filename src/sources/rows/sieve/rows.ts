// Reads a table through the sieve, in groups of rows.
import { setImmediate as yieldToSignals } from "node:timers/promises";
import { sql } from "kysely";
import type { Cell, Row, Sql } from "../../../stores/sql/database.ts";
import type { RowTable } from "../table.ts";
import type { Listed } from "./judge.ts";
import { GROUPS_AT_ONCE, type Group, ROWS_IN_GROUP, type Sift } from "./sieve.ts";

/** A longer cell is left to the scan, which keeps the size of its pages in check. */
const LONGEST_CELL = 16 * 1024;

export interface Reading {
  readonly table: RowTable;
  readonly where: Sql;
  /** The rows that meet `where` and these conditions, each with its key and the encoded column. */
  pages(...conditions: Sql[]): AsyncIterable<Row[]>;
}

/** The rows, less most of those that are foreign. */
export function sifted(reading: Reading, column: string, sift: Sift): AsyncIterable<Row[]> {
  const { rowid, key } = reading.table.table;
  const [only, other] = key;
  if (!only || other) return reading.pages();
  // An integer key is the row id, and an app may leave gaps of any size between those.
  return rowid && only.family !== "integer"
    ? byRowid(reading, column, rowid, sift)
    : byKey(reading, column, only.name, sift);
}

async function* byKey({ pages }: Reading, column: string, key: string, sift: Sift): AsyncIterable<Row[]> {
  async function* batches(): AsyncIterable<Group<Row[]>[]> {
    for await (const page of pages()) {
      const groups: Row[][] = [];
      for (const row of page) if (beginsGroup(String(row[key])) || !groups.at(-1)?.push(row)) groups.push([row]);
      yield groups.map((rows) => ({ rows, cells: JSON.stringify(rows.map((row) => listed(row[column]))) }));
    }
  }
  for await (const groups of sift(batches())) yield groups.flat();
}

/** Chosen by the key alone, so that an insert or a deletion changes one group and no other. */
function beginsGroup(key: string): boolean {
  let mixed = 0;
  for (let at = 0; at < key.length; at++) mixed = Math.imul(mixed ^ key.charCodeAt(at), 0x9e3779b1);
  return mixed >>> 0 < 2 ** 32 / ROWS_IN_GROUP;
}

function listed(cell: Cell | undefined): Listed {
  if (typeof cell === "string") return cell.length > LONGEST_CELL ? null : cell;
  return Buffer.isBuffer(cell) && cell.length <= LONGEST_CELL ? [cell.toString("hex")] : null;
}

/** Making a JavaScript value of each cell costs more than SQLite's reading it, so SQLite makes the lists. */
async function* byRowid(
  { table, where, pages }: Reading,
  column: string,
  rowid: string,
  sift: Sift,
): AsyncIterable<Row[]> {
  const id = sql`${table.ref}.${sql.id(rowid)}`;
  const cell = sql`${table.ref}.${sql.id(table.column(column).name)}`;
  const last = sql`(sessctl_group.first | ${sql.lit(ROWS_IN_GROUP - 1)})`;
  let rest = sql`1 = 1`;

  async function* batches(): AsyncIterable<Group<bigint>[]> {
    for (let isFull = true; isFull; await yieldToSignals()) {
      const rows = await table.database.query(sql`
        with recursive sessctl_group(first) as (
          select min(${id}) from ${table.ref} where ${rest}
          union all select (select min(${id}) from ${table.ref} where ${id} > ${last})
          from sessctl_group where first is not null limit ${sql.lit(GROUPS_AT_ONCE)})
        select first, (
          select json_group_array(iif(octet_length(${cell}) > ${sql.lit(LONGEST_CELL)}, null,
            case typeof(${cell}) when 'text' then ${cell} when 'blob' then json_array(hex(${cell})) end))
          from ${table.ref} where ${id} between sessctl_group.first and ${last} and ${where}) as cells
        from sessctl_group where first is not null order by first`);
      const groups = rows.map(({ first, cells }) => ({ rows: BigInt(String(first)), cells: String(cells) }));
      isFull = groups.length === GROUPS_AT_ONCE;
      const open = groups.pop();
      if (open) rest = sql`${id} >= ${open.rows}`;
      yield groups;
    }
  }
  for await (const firsts of sift(batches())) {
    const ids = firsts.flatMap(idsFrom);
    if (ids.length > 0) yield* pages(sql`${id} in (select value from json_each(${`[${ids}]`}))`);
  }
  // The end of the table comes last and whole: INSERT OR REPLACE moves a row there, even one whose group was kept.
  yield* pages(rest);
}

function idsFrom(first: bigint): bigint[] {
  const length = Number((first | BigInt(ROWS_IN_GROUP - 1)) - first) + 1;
  return Array.from({ length }, (_, offset) => first + BigInt(offset));
}
