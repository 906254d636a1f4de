// Reads the catalog of MySQL and MariaDB, where a database has one schema.
import { sql } from "kysely";
import { relate, toColumn, toReferrers } from "../catalog.ts";
import type { Referrer, Row, Table } from "../database.ts";
import type { Ask } from "../dialect.ts";

export async function tableNames(ask: Ask): Promise<string[]> {
  const rows = await ask(sql`
    select table_name as name from information_schema.tables where table_schema = database() order by 1`);
  return rows.map((row) => String(row.name));
}

export async function table(ask: Ask, name: string): Promise<Table | undefined> {
  // information_schema leaves out the tables and columns that the user has no right to. This fails on them.
  await ask(sql`select * from ${sql.id(name)} limit 0`, "ER_NO_SUCH_TABLE");
  const here = sql`table_schema = database() and table_name = ${name}`;
  const columns = await ask(sql`
    select column_name as name, column_type as type, is_nullable = 'YES' as nullable, collation_name as "collation",
      extra regexp 'auto_increment|(virtual|stored) generated' as "generated",
      if(data_type = 'enum', column_type, null) as allowed
    from information_schema.columns where ${here} order by ordinal_position`);
  if (columns.length === 0) return undefined;
  const indexes = await ask(sql`
    select index_name as "index", column_name as "column", index_name = 'PRIMARY' as "primary", non_unique = 0 as "unique"
    from information_schema.statistics where ${here} order by index_name, seq_in_index`);
  const references = await ask(sql`
    select constraint_name as id, column_name as "column", referenced_table_name as "table", referenced_column_name as "to"
    from information_schema.key_column_usage where ${here} and referenced_table_schema = database()`);
  return { name, ...relate(columns.map(toColumn), indexes, references) };
}

/** Asking for the keys that point at a table makes the server open every table, so it is done once. */
const foreignKeys = new WeakMap<Ask, Row[]>();

/** The server lists no key of a table to which the user has no right, and no trigger without the TRIGGER right. */
export async function referrers(ask: Ask, { name }: Table): Promise<Referrer[]> {
  const all =
    foreignKeys.get(ask) ??
    (await ask(sql`
    select constraint_name as id, column_name as "column", referenced_table_name as target, referenced_column_name as "to",
      if(table_schema = database(), table_name, concat(table_schema, '.', table_name)) as "table",
      table_schema = database() as readable
    from information_schema.key_column_usage
    where referenced_table_schema = database()`));
  foreignKeys.set(ask, all);
  const keys = all.filter(({ target }) => target === name);
  const triggers = await ask(sql`
    select action_statement as body from information_schema.triggers
    where event_object_schema = database() and event_object_table = ${name} and event_manipulation = 'DELETE'`);
  return toReferrers(keys, triggers);
}
