// Reads SQLite's catalog.
import { sql } from "kysely";
import { checkedList, relate, toColumn, toReferrers } from "../catalog.ts";
import type { Referrer, Table } from "../database.ts";
import type { Ask } from "../dialect.ts";

export async function tableNames(ask: Ask): Promise<string[]> {
  const rows = await ask(sql`
    select name from sqlite_master where type in ('table', 'view') and name not glob 'sqlite_*' order by name`);
  return rows.map((row) => String(row.name));
}

export async function table(ask: Ask, wanted: string): Promise<Table | undefined> {
  // pragma_table_list alone would answer from a schema that was read before the table was made.
  const [found] = await ask(sql`
    select list.name, list.type, list.wr, master.sql from sqlite_master as master, pragma_table_list(master.name) as list
    where master.type in ('table', 'view') and master.name = ${wanted} collate nocase`);
  if (!found) return undefined;
  const name = String(found.name);
  const hasRowid = found.type === "table" && found.wr === 0;
  const described = await ask(sql`
    select name, type, not "notnull" and pk = 0 as nullable,
      hidden > 1 or (${hasRowid} and pk = 1 and max(pk) over () = 1 and lower(type) = 'integer') as generated,
      (select lower(part.coll) from pragma_index_list(${name}) as list, pragma_index_xinfo(list.name) as part
        where list."unique" and part.key and part.name = own.name and part.coll <> 'BINARY') as collation
    from pragma_table_xinfo(${name}) as own where hidden <> 1 order by cid`);
  const indexes = await ask(sql`
    select '' as "index", name as "column", 1 as "primary", 1 as "unique", pk as position
    from pragma_table_info(${name}) where pk > 0
    union all
    select list.name, part.name, 0, list."unique", part.seqno
    from pragma_index_list(${name}) as list, pragma_index_info(list.name) as part where not list.partial
    order by 1, 5`);
  const references = await ask(sql`
    select id, "from" as "column", "table",
      coalesce("to", (select name from pragma_table_info(link."table") where pk = 1)) as "to"
    from pragma_foreign_key_list(${name}) as link`);
  // SQLite does not enforce a declared length.
  const columns = described
    .map((row) => toColumn({ ...row, allowed: checkedList(String(found.sql), String(row.name)) }))
    .map(({ length: _, ...column }) => column);
  const isFree = (alias: string): boolean => columns.every((column) => column.name.toLowerCase() !== alias);
  const rowid = hasRowid ? ["rowid", "_rowid_", "oid"].find(isFree) : undefined;
  return { name, rowid, ...relate(columns, indexes, references) };
}

export async function referrers(ask: Ask, { name }: Table): Promise<Referrer[]> {
  const keys = await ask(sql`
    select link.id, master.name as "table", link."from" as "column", 1 as readable,
      coalesce(link."to", (select name from pragma_table_info(${name}) where pk = link.seq + 1)) as "to"
    from sqlite_master as master, pragma_foreign_key_list(master.name) as link
    where master.type = 'table' and link."table" = ${name} collate nocase`);
  const triggers = await ask(sql`
    select sql as body from sqlite_master where type = 'trigger' and tbl_name = ${name} collate nocase`);
  return toReferrers(
    keys,
    triggers.filter(({ body }) => /\bdelete\s+on\b/i.test(String(body))),
  );
}
