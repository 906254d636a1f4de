// Removes deleted data from SQLite's files, or says how to do so on a server.
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { Scrubbed } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import { SECOND } from "../../model/time.ts";
import type { Database } from "./database.ts";

const READER_WAIT = 5 * SECOND;

/** `secure_delete` is not enough: it misses the copies that earlier updates left in free pages. */
export async function scrubSqlite(database: Database): Promise<Scrubbed> {
  // Index statistics hold sampled keys, and VACUUM copies them.
  const samples = await database.query(sql`select 1 from sqlite_master where name = 'sqlite_stat4'`);
  if (samples.length > 0) await database.execute(sql`delete from sqlite_stat4`);
  await database.execute(sql`vacuum`);
  for (const giveUpAt = performance.now() + READER_WAIT; performance.now() < giveUpAt; await sleep(20)) {
    const [checkpoint] = await database.query(sql`pragma wal_checkpoint(truncate)`);
    if (checkpoint?.busy === 0)
      return { cleaned: ["database file", ...(checkpoint.log === -1 ? [] : ["WAL"])], remains: [] };
  }
  throw new StoreError(`${database.name}: another program keeps a read open, so the old pages stay; run this again`);
}

/** Rewriting a server's tables locks the app out meanwhile, so that is left to the operator. */
export function postgresRemains(tables: readonly string[]): Scrubbed {
  const list = tables.map((name) => name.replace(/[^.]+/g, (part) => `"${part.replaceAll('"', '""')}"`)).join(", ");
  return {
    cleaned: [],
    remains: [
      { where: "tables and indexes", remedy: `VACUUM (FULL, ANALYZE) ${list}; CHECKPOINT; -- locks each table` },
      { where: "planner statistics", remedy: "after that, as a superuser: VACUUM FULL pg_statistic;" },
      { where: "WAL", remedy: "SELECT pg_switch_wal(); CHECKPOINT; -- repeat until the old segments are reused" },
      { where: "replicas and archived WAL", remedy: "let their own WAL be reused, and expire the archive" },
    ],
  };
}

export function mysqlRemains(tables: readonly string[]): Scrubbed {
  const list = tables.map((name) => `\`${name.replaceAll("`", "``")}\``).join(", ");
  return {
    cleaned: [],
    remains: [
      { where: "tables and indexes", remedy: `OPTIMIZE TABLE ${list};` },
      {
        where: "binary logs",
        remedy: "FLUSH BINARY LOGS; PURGE BINARY LOGS BEFORE NOW(); -- once replicas have read them",
      },
      { where: "redo and undo logs", remedy: "no command clears them; later writes overwrite them" },
      { where: "replicas", remedy: "purge their binary and relay logs too" },
    ],
  };
}
