// Splits a table into ranges, so that a large delete can go in short transactions.
import { sql } from "kysely";
import type { Cell, Column, Database, Sql, Table } from "./database.ts";
import { pagingKey } from "./pages.ts";

/** The most rows that one statement looks at, however few of them match. */
const HORIZON = 50_000;
/** About how many session rows PostgreSQL puts in a block. */
const ROWS_IN_BLOCK = 32;

/** A stretch of a table. `where` matches the rows in it that meet the condition at the time it is used. */
export interface Run {
  readonly where: Sql;
  count(): Promise<number>;
}

/** Cuts a table into stretches of about `size()` matching rows, in stored order, so that each is quick to delete. */
export async function* runsOf(database: Database, table: Table, where: Sql, size: () => number): AsyncIterable<Run> {
  const counted = (condition: Sql): Run => ({
    where: condition,
    async count() {
      const [row] = await database.query(sql`select count(*) as found from ${database.ref(table)} where ${condition}`);
      return Number(row?.found);
    },
  });
  const blocks = await blocksOf(database, table);
  const [key] = pagingKey(table);
  if (blocks === undefined) return yield* key ? keyRuns(database, table, key, where, size) : [counted(where)];
  for (let first = 0; first < blocks; ) {
    const next = first + Math.ceil(size() / ROWS_IN_BLOCK);
    yield counted(sql`ctid >= ${`(${first},0)`}::tid and ctid < ${`(${next},0)`}::tid and ${where}`);
    first = next;
  }
}

/** PostgreSQL stores rows in no key's order. From version 14 it can read a plain table by ranges of blocks. */
async function blocksOf(database: Database, { name, schema }: Table): Promise<number | undefined> {
  if (database.dialect !== "postgres") return undefined;
  const [row] = await database.query(sql`
    select pg_relation_size(oid) / current_setting('block_size')::int as blocks from pg_class
    where oid = to_regclass(concat(quote_ident(${schema ?? null}::text) || '.', quote_ident(${name}::text)))
      and relkind = 'r' and not relhassubclass and current_setting('server_version_num')::int >= 140000`);
  return row && Number(row.blocks);
}

async function* keyRuns(
  database: Database,
  table: Table,
  key: Column,
  where: Sql,
  size: () => number,
): AsyncIterable<Run> {
  const id = sql`${database.ref(table)}.${sql.id(key.name)}`;
  const above = (cell?: Cell): Sql => (cell === undefined ? sql`1 = 1` : sql`${id} > ${database.value(key, cell)}`);
  const upTo = (cell?: Cell): Sql => (cell === undefined ? sql`1 = 1` : sql`${id} <= ${database.value(key, cell)}`);
  const keys = async (condition: Sql, limit: number, offset = 0): Promise<Cell[]> => {
    const rest = sql`order by ${id} limit ${limit} offset ${offset}`;
    const rows = await database.query(sql`select ${id} as at from ${database.ref(table)} where ${condition} ${rest}`);
    return rows.map((row) => row.at ?? null);
  };

  let done: Cell | undefined;
  do {
    const [horizon] = await keys(above(done), 1, HORIZON);
    for (let isFull = true; isFull; ) {
      const limit = size();
      const found = await keys(sql`${above(done)} and ${upTo(horizon)} and ${where}`, limit);
      const [first = null] = found;
      isFull = found.length === limit;
      done = found.at(-1);
      // An empty run gives the caller its turn to stop.
      const within = first === null ? sql`1 = 0` : sql`${id} >= ${database.value(key, first)} and ${upTo(done)}`;
      yield { where: sql`${within} and ${where}`, count: async () => found.length };
    }
    done = horizon;
  } while (done !== undefined);
}
