// The journal's tables, and the migrations between its formats.
import { sql } from "kysely";
import { Refusal } from "../model/errors.ts";
import type { Database, Sql } from "../stores/sql/database.ts";
import type { Sign } from "./key.ts";

/** What reading needs. A journal that does not exist yet answers every query with no rows. */
export type Reader = Pick<Database, "query">;

/** The statements that lead to each format from the one before. A released entry never changes. */
const MIGRATIONS: readonly ((sqlite: boolean) => Sql[])[] = [
  (sqlite) => [
    sql`create table sessctl_meta (name text primary key, value text not null)`,
    sql`create table sessctl_registers (
      id ${sqlite ? sql`integer` : sql`bigint generated always as identity`} primary key,
      register text not null, scope text not null, key text not null, value text not null,
      unique (register, scope, key))`,
    sql`create table sessctl_revoked (
      app text not null, fingerprint text not null, owners text not null,
      at double precision not null, expires_at double precision,
      primary key (app, fingerprint, owners)) ${sqlite ? sql`without rowid` : sql``}`,
    sql`create table sessctl_log (
      seq ${sqlite ? sql`integer` : sql`bigint`} primary key, run text not null, entry text not null, hash text not null)`,
    sql`create index sessctl_log_run on sessctl_log (run, seq)`,
  ],
  // Format 2 adds registers, which need no table. Its number keeps out a sessctl that would ignore the links.
  () => [],
];

const FORMAT = MIGRATIONS.length;

/** Zero if there is no journal in the database yet. Refuses a newer format and another key. */
export async function readFormat(database: Database, name: string, sign: Sign): Promise<number> {
  const tables = await database.tableNames();
  if (!tables.includes("sessctl_meta")) {
    if (database.dialect === "sqlite" && tables.length > 0) throw new Refusal(`${name} is not a sessctl journal`);
    return 0;
  }
  const format = Number(await readMeta(database, "format"));
  if (!(format >= 1)) throw new Refusal(`the journal ${name} is damaged: it has no format version`);
  if (format > FORMAT) {
    throw new Refusal(
      `the journal ${name} has format ${format}, and this sessctl reads up to ${FORMAT}; upgrade sessctl`,
    );
  }
  if ((await readMeta(database, "keyCheck")) !== sign("check", "")) {
    throw new Refusal(`the key is not the one that the journal ${name} was made with`);
  }
  return format;
}

/** Called in a transaction. */
export async function migrate(database: Database, from: number, sign: Sign): Promise<void> {
  for (const migration of MIGRATIONS.slice(from)) {
    for (const statement of migration(database.dialect === "sqlite")) await database.execute(statement);
  }
  await writeMeta(database, "format", String(FORMAT));
  await writeMeta(database, "keyCheck", sign("check", ""));
}

/** A full disk or a missing right must show now, not after an app has been edited. */
export async function proveWritable(database: Database): Promise<void> {
  // SQLite skips the disk when a row is replaced by the same bytes.
  await writeMeta(database, "opening", crypto.randomUUID());
  for (const [name, column] of [["registers", "value"], ["revoked", "at"], ["log"]] as const) {
    const table = sql.id(`sessctl_${name}`);
    const id = sql.id(column ?? "entry");
    await database.execute(sql`insert into ${table} (${id}) select ${id} from ${table} where false`);
    if (column) await database.execute(sql`update ${table} set ${id} = ${id} where false`);
  }
  await database.execute(sql`delete from sessctl_registers where false`);
}

/** A table with one row for each of these, whose cells are `value ->> 0` and so on. It takes a single parameter. */
export function rowsFrom({ dialect }: Database, rows: readonly (readonly unknown[])[]): Sql {
  return sql`${dialect === "sqlite" ? sql`jsonb_each` : sql`json_array_elements`}(${JSON.stringify(rows)})`;
}

export async function readMeta(reader: Reader, name: string): Promise<string | undefined> {
  const [row] = await reader.query(sql`select value from sessctl_meta where name = ${name}`);
  return row && String(row.value);
}

export async function writeMeta(database: Database, name: string, value: string): Promise<void> {
  await database.execute(sql`
    insert into sessctl_meta (name, value) values (${name}, ${value})
    on conflict (name) do update set value = excluded.value`);
}
