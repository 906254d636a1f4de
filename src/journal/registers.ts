// The journal's key-value tables, called registers: the ledger, undo data, runs and the rest.
import { sql } from "kysely";
import type { Registers, WritableRegister } from "../model/journal.ts";
import { chunks } from "../model/lists.ts";
import type { Row, Sql } from "../stores/sql/database.ts";
import type { Reader } from "./schema.ts";

const KEYS_AT_ONCE = 5000;
const PAGE = 1000;
/** With more texts to search for, reading every value is quicker. */
const MOST_TEXTS = 20;

const REPLACE = sql`update set value = excluded.value`;

type AllRegisters = { readonly [R in keyof Registers]: WritableRegister<Registers[R]> };

export function registersOf(database: Reader): AllRegisters {
  return {
    runs: register(database, "runs"),
    entries: register(database, "entries"),
    undo: register(database, "undo"),
    remarks: register(database, "remarks"),
    pending: register(database, "pending"),
    revocations: register(database, "revocations"),
    owedStarts: register(database, "owedStarts"),
    provenStores: register(database, "provenStores"),
    acceptances: register(database, "acceptances"),
    links: register(database, "links"),
    asked: register(database, "asked"),
    notices: register(database, "notices"),
    snapshots: register(database, "snapshots"),
    histories: register(database, "histories"),
    firstSeen: register(database, "firstSeen"),
    salts: register(database, "salts"),
  };
}

/** Lists in the order of first filing. Scopes and keys are stored as JSON too: PostgreSQL's text cannot hold NUL. */
function register<T>(database: Reader, name: keyof Registers): WritableRegister<T> {
  const matching = (scope?: string, key?: string): Sql => sql`register = ${name}
    ${scope === undefined ? sql`` : sql`and scope = ${JSON.stringify(scope)}`}
    ${key === undefined ? sql`` : sql`and key = ${JSON.stringify(key)}`}`;

  async function insert(scope: string, entries: readonly (readonly [string, T])[], onConflict: Sql): Promise<void> {
    const rows = entries.map(
      ([key, value]) => sql`(${name}, ${JSON.stringify(scope)}, ${JSON.stringify(key)}, ${JSON.stringify(value)})`,
    );
    await database.query(sql`
      insert into sessctl_registers (register, scope, key, value)
      values ${sql.join(rows)}
      on conflict (register, scope, key) do ${onConflict}`);
  }

  async function select(where: Sql): Promise<T[]> {
    const rows = await database.query(sql`select value from sessctl_registers where ${where} order by id`);
    return rows.map((row) => JSON.parse(String(row.value)));
  }

  return {
    async list(scope, keys) {
      if (!keys) return select(matching(scope));
      const found: T[] = [];
      for (const some of chunks(keys, KEYS_AT_ONCE)) {
        found.push(
          ...(await select(sql`${matching(scope)} and key in (${sql.join(some.map((key) => JSON.stringify(key)))})`)),
        );
      }
      return found;
    },
    async *pages(scope, texts) {
      const patterns = texts?.map((text) => `%${JSON.stringify(text).replace(/[!%_]/g, "!$&")}%`) ?? [];
      const likes = patterns.length > MOST_TEXTS ? [] : patterns.map((like) => sql`value like ${like} escape '!'`);
      const having = likes.length > 0 ? sql`and (${sql.join(likes, sql` or `)})` : sql``;
      for (let last: string | undefined = ""; last !== undefined; ) {
        const rows: Row[] = await database.query(sql`
          select key, value from sessctl_registers where ${matching(scope)} and key > ${last} ${having}
          order by key limit ${sql.lit(PAGE)}`);
        yield rows.map((row) => JSON.parse(String(row.value)));
        last = rows.length === PAGE ? String(rows.at(-1)?.key) : undefined;
      }
    },
    put: (scope, key, value) => insert(scope, [[key, value]], REPLACE),
    async putAll(scope, entries) {
      for (const some of chunks(entries, PAGE)) await insert(scope, some, REPLACE);
    },
    keep: (scope, key, value) => insert(scope, [[key, value]], sql`nothing`),
    async drop(scope, key) {
      await database.query(sql`delete from sessctl_registers where ${matching(scope, key)}`);
    },
  };
}
