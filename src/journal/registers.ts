// The journal's key-value tables, called registers: the ledger, undo data, runs and the rest.
import { sql } from "kysely";
import type { Registers, Run, WritableRegister } from "../model/journal.ts";
import { chunks, groupBy, unique } from "../model/lists.ts";
import type { Row, Sql } from "../stores/sql/database.ts";
import type { Change, WriteBuffer } from "./buffer.ts";
import type { Reader } from "./schema.ts";

const KEYS_AT_ONCE = 5000;
const PAGE = 1000;
/** With more texts to search for, reading every value is quicker. */
const MOST_TEXTS = 20;

type AllRegisters = { readonly [R in keyof Registers]: WritableRegister<Registers[R]> };

/** Without a buffer they can only be read. */
export function registersOf(database: Reader, buffer?: WriteBuffer): AllRegisters {
  return {
    runs: register(database, "runs", buffer),
    entries: register(database, "entries", buffer),
    undo: register(database, "undo", buffer),
    remarks: register(database, "remarks", buffer),
    pending: register(database, "pending", buffer),
    revocations: register(database, "revocations", buffer),
    owedStarts: register(database, "owedStarts", buffer),
    provenStores: register(database, "provenStores", buffer),
    acceptances: register(database, "acceptances", buffer),
    links: register(database, "links", buffer),
    asked: register(database, "asked", buffer),
    notices: register(database, "notices", buffer),
    snapshots: register(database, "snapshots", buffer),
    histories: register(database, "histories", buffer),
    firstSeen: register(database, "firstSeen", buffer),
    salts: register(database, "salts", buffer),
  };
}

/** A run's id is its scope, and begins with its time. */
export async function* latestRuns(database: Reader): AsyncIterable<Run> {
  for (let older = sql``; ; ) {
    const rows = await database.query(sql`
      select scope, value from sessctl_registers where register = 'runs' ${older}
      order by scope desc limit ${sql.lit(PAGE)}`);
    for (const { value } of rows) yield JSON.parse(String(value));
    if (rows.length < PAGE) return;
    older = sql`and scope < ${rows.at(-1)?.scope}`;
  }
}

/** Lists in the order of first filing. Scopes and keys are stored as JSON too: PostgreSQL's text cannot hold NUL. */
function register<T>(database: Reader, name: keyof Registers, buffer?: WriteBuffer): WritableRegister<T> {
  const among = (texts: readonly string[]): Sql => sql.join(texts.map((text) => JSON.stringify(text)));
  const parsed = (row: Row): T => JSON.parse(String(row.value));

  async function select(columns: Sql, scope: string | undefined, where = sql`true`, order = sql`id`): Promise<Row[]> {
    const stored = scope === undefined ? undefined : JSON.stringify(scope);
    await buffer?.settle(name, stored);
    return database.query(sql`
      select ${columns} from sessctl_registers
      where register = ${name} and ${stored === undefined ? sql`true` : sql`scope = ${stored}`} and ${where} order by ${order}`);
  }

  async function change(kind: Change, scope: string, key?: string, value?: T): Promise<void> {
    if (!buffer) throw new Error("a register was changed outside a journal write");
    await buffer.change(kind, [name, JSON.stringify(scope), JSON.stringify(key), JSON.stringify(value)]);
  }

  return {
    async list(scope, keys) {
      if (!keys) return (await select(sql`value`, scope)).map(parsed);
      const found: T[] = [];
      for (const some of chunks(keys, KEYS_AT_ONCE)) {
        found.push(...(await select(sql`value`, scope, sql`key in (${among(some)})`)).map(parsed));
      }
      return found;
    },
    async byScope(scopes) {
      const found = new Map<string, T[]>();
      for (const some of chunks(unique(scopes), KEYS_AT_ONCE)) {
        const rows = await select(sql`scope, value`, undefined, sql`scope in (${among(some)})`);
        for (const [scope, own] of groupBy(rows, (row) => String(row.scope)))
          found.set(JSON.parse(scope), own.map(parsed));
      }
      return found;
    },
    async *pages(scope, texts) {
      const patterns = texts?.map((text) => `%${JSON.stringify(text).replace(/[!%_]/g, "!$&")}%`) ?? [];
      const likes = patterns.length > MOST_TEXTS ? [] : patterns.map((like) => sql`value like ${like} escape '!'`);
      const having = likes.length > 0 ? sql`and (${sql.join(likes, sql` or `)})` : sql``;
      for (let last: string | undefined = ""; last !== undefined; ) {
        const where: Sql = sql`key > ${last} ${having}`;
        const rows: Row[] = await select(sql`key, value`, scope, where, sql`key limit ${sql.lit(PAGE)}`);
        yield rows.map(parsed);
        last = rows.length === PAGE ? String(rows.at(-1)?.key) : undefined;
      }
    },
    put: (scope, key, value) => change("put", scope, key, value),
    keep: (scope, key, value) => change("keep", scope, key, value),
    drop: (scope, key) => change(key === undefined ? "dropScope" : "drop", scope, key),
  };
}
