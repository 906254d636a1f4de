// Reads PostgreSQL's catalog.
import { sql } from "kysely";
import { relate, toColumn, toReferrers } from "../catalog.ts";
import type { Referrer, Table } from "../database.ts";
import type { Ask } from "../dialect.ts";

// pg_catalog, because information_schema leaves out what the user has no right to.
const TABLES = sql`
  pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'v', 'f') and n.nspname not in ('pg_catalog', 'information_schema')`;

/** The server drops a schema from the search path when the user may not use it. Its tables exist all the same. */
const ON_PATH = sql`(pg_table_is_visible(c.oid) or (not has_schema_privilege(n.oid, 'usage')
  and n.nspname = any(regexp_split_to_array(replace(current_setting('search_path'), '"', ''), ' *, *'))))`;

const READABLE = sql`has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select')
  and not row_security_active(c.oid)`;

/** The name by which `table` finds the table `c` of the schema `n`. */
const NAME = sql`case when ${ON_PATH} then c.relname::text else n.nspname || '.' || c.relname end`;

export async function tableNames(ask: Ask, everywhere: boolean): Promise<string[]> {
  const rows = await ask(sql`
    select distinct ${NAME} collate "C" as name from ${TABLES} and not c.relispartition
    and ${everywhere ? sql`c.relpersistence <> 't'` : ON_PATH} order by 1`);
  return rows.map((row) => String(row.name));
}

/** `schema.table` reaches a table outside the search path. */
export async function table(ask: Ask, name: string): Promise<Table | undefined> {
  const [found] = await ask(sql`
    select c.oid, c.relname, n.nspname, ${READABLE} as readable from ${TABLES}
    and ((c.relname = ${name} and ${ON_PATH}) or n.nspname || '.' || c.relname = ${name})
    order by pg_table_is_visible(c.oid) desc`);
  if (!found) return undefined;
  const columns = await ask(sql`
    select a.attname as name, not a.attnotnull as nullable,
      case t.typtype when 'd' then format_type(t.typbasetype, t.typtypmod) when 'e' then 'enum'
        else format_type(a.atttypid, a.atttypmod) end as type,
      a.attidentity <> '' or a.attgenerated <> '' or pg_get_expr(d.adbin, d.adrelid) like 'nextval(%' as generated,
      coalesce((select string_agg(quote_literal(enumlabel), ',' order by enumsortorder) from pg_enum where enumtypid = t.oid),
        (select min(pg_get_constraintdef(k.oid)) from pg_constraint k where k.conrelid = a.attrelid and k.contype = 'c'
          and k.conkey = array[a.attnum] and pg_get_constraintdef(k.oid) like '%= ANY (%')) as allowed
    from pg_attribute a join pg_type t on t.oid = a.atttypid
    left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
    where a.attrelid = ${found.oid} and a.attnum > 0 and not a.attisdropped order by a.attnum`);
  const indexes = await ask(sql`
    select i.indexrelid as index, a.attname as column, i.indisprimary as primary, i.indisunique as unique
    from pg_index i cross join unnest(i.indkey::int2[]) with ordinality as part(number, position)
    left join pg_attribute a on a.attrelid = i.indrelid and a.attnum = part.number
    where i.indrelid = ${found.oid} and i.indisvalid and i.indpred is null and part.position <= i.indnkeyatts
    order by i.indexrelid, part.position`);
  const references = await ask(sql`
    select k.oid as id, here.attname as column, there.attname as to, ${NAME} as table
    from pg_constraint k join pg_class c on c.oid = k.confrelid join pg_namespace n on n.oid = c.relnamespace
    join pg_attribute here on here.attrelid = k.conrelid and here.attnum = any(k.conkey)
    join pg_attribute there on there.attrelid = k.confrelid and there.attnum = any(k.confkey)
    where k.conrelid = ${found.oid} and k.contype = 'f'`);
  return {
    name: String(found.relname),
    schema: String(found.nspname),
    isForbidden: found.readable === 0,
    ...relate(columns.map(toColumn), indexes, references),
  };
}

export async function referrers(ask: Ask, { schema, name }: Table): Promise<Referrer[]> {
  const oid = sql`(select c.oid from ${TABLES} and n.nspname = ${schema} and c.relname = ${name})`;
  const keys = await ask(sql`
    select k.oid as id, ${NAME} as table, here.attname as column, there.attname as to,
      ${READABLE} as readable
    from pg_constraint k join pg_class c on c.oid = k.conrelid join pg_namespace n on n.oid = c.relnamespace
    cross join unnest(k.conkey, k.confkey) as pair(here, there)
    join pg_attribute here on here.attrelid = k.conrelid and here.attnum = pair.here
    join pg_attribute there on there.attrelid = k.confrelid and there.attnum = pair.there
    where k.confrelid = ${oid} and k.contype = 'f' and k.conparentid = 0`);
  // The bit of value 8 marks a trigger on DELETE.
  const triggers = await ask(sql`
    select p.prosrc as body from pg_trigger t join pg_proc p on p.oid = t.tgfoid
    where t.tgrelid = ${oid} and not t.tgisinternal and t.tgenabled <> 'D' and t.tgtype & 8 <> 0`);
  return toReferrers(keys, triggers);
}
