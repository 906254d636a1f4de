// Keeps SQLite's write-ahead log small during large writes.
import { sql } from "kysely";
import type { Ask } from "../dialect.ts";

/**
 * Moves a large write from the WAL into the database, and has the next write begin the WAL again. SQLite's own
 * checkpoints never get that far beside a busy app, and the WAL then grows to many times the size of the database.
 * Outside WAL mode it does nothing, and a reader that is in the way only puts it off.
 */
export async function checkpoint(ask: Ask): Promise<void> {
  // An automatic one would count as part of the next write, although it holds up nobody.
  await ask(sql`pragma wal_autocheckpoint = 0`);
  // 64 MB, so that a page which the next write changes many times is written once.
  await ask(sql`pragma cache_size = -64000`);
  // SQLite syncs the file only when a checkpoint has caught up with the app. The second does that without the lock
  // that the third takes.
  for (const mode of ["passive", "passive", "restart"]) await ask(sql`pragma wal_checkpoint(${sql.raw(mode)})`);
}
