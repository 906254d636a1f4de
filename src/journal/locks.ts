// Named locks that exclude other sessctl processes on the same journal.
import { createHash } from "node:crypto";
import { sql } from "kysely";
import { Locked } from "../stores/circuit-breaker.ts";
import type { Database } from "../stores/sql/database.ts";
import { openDatabase } from "../stores/sql/open.ts";
import { createPrivateFile } from "./files.ts";

/** Each lock has a connection of its own, so it excludes this process's other flows too. Closing that releases it. */
export async function takeLock(
  url: string,
  folder: string,
  path: string | undefined,
  name: string,
): Promise<Database | undefined> {
  const holder = path === undefined ? openDatabase(url, folder) : openLockFile(path, name);
  let taken = false;
  try {
    taken = await (path === undefined ? lockAdvisory(holder, name) : lockFile(holder));
    return taken ? holder : undefined;
  } finally {
    if (!taken) await holder.close();
  }
}

/** Node has no flock(), but SQLite takes a file lock that the kernel drops with the process. */
function openLockFile(journal: string, name: string): Database {
  const path = `${journal}.lock-${createHash("sha256").update(name).digest("hex").slice(0, 16)}`;
  createPrivateFile(path);
  return openDatabase(`sqlite:${path}`, "/", { lock: 0 });
}

async function lockFile(holder: Database): Promise<boolean> {
  try {
    await holder.execute(sql`begin immediate`);
    return true;
  } catch (error) {
    if (error instanceof Locked) return false;
    throw error;
  }
}

/** The lock belongs to an open transaction: behind a pooler, a session's lock would stay on somebody else's connection. */
async function lockAdvisory(holder: Database, name: string): Promise<boolean> {
  await holder.execute(sql`begin`);
  const [row] = await holder.query(sql`
    select pg_try_advisory_xact_lock(hashtextextended(current_schema() || ${` sessctl ${JSON.stringify(name)}`}, 0)) as taken`);
  await holder.execute(sql`set local idle_in_transaction_session_timeout = 0`);
  return row?.taken === 1;
}
