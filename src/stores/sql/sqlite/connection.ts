// One connection to a SQLite file that a running app also uses. What it deletes is overwritten.
import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type Sqlite from "better-sqlite3";
import { SqliteQueryCompiler, sql } from "kysely";
import { codeOf, messageOf } from "../../../model/errors.ts";
import { fold } from "../../../model/spelling.ts";
import { type Failure, LOCKED, type Timeouts } from "../../circuit-breaker.ts";
import type { Cell } from "../database.ts";
import { type Connection, compile, NO_RESULT, type Result } from "../dialect.ts";

const LARGEST = BigInt(Number.MAX_SAFE_INTEGER);
/** Milliseconds. */
const READER_WAIT = 500;

/** Sets nothing that is stored in the file. Run as root, SQLite gives its side files the database's owner. */
export async function connectSqlite(path: string, timeouts: Timeouts): Promise<Connection> {
  const { default: Driver } = await import("better-sqlite3");
  // The driver does not say why it cannot open a file, and would wait for ever on a pipe.
  if (!(await stat(path)).isFile()) throw new Error("it is not a file");
  // SQLite's own wait for a lock would stop the event loop, and with it every other app.
  const database = new Driver(path, { fileMustExist: true, timeout: 0 });
  database.defaultSafeIntegers();
  database.pragma("secure_delete = on");
  // SQLite's own lower() knows only ASCII.
  database.function("sessctl_fold", { deterministic: true }, (cell) => (cell === null ? null : fold(String(cell))));
  const compiler = new SqliteQueryCompiler();

  const connection: Connection = {
    alive: true,
    async run(statement) {
      const { sql: text, parameters } = compile(compiler, statement);
      const bound = parameters.map(bind);
      const deadline = performance.now() + timeouts.lock;
      for (;;) {
        try {
          return execute(database.prepare(text), bound);
        } catch (error) {
          if (!isBusy(error) || performance.now() >= deadline) throw error;
          await sleep(1 + Math.random() * 10);
        }
      }
    },
    async close() {
      try {
        if (database.prepare("select total_changes()").pluck().get() !== 0n) await emptyWal(database);
      } finally {
        database.close();
      }
    },
  };
  try {
    // 2 MB in place of the driver's 16. A write still keeps 4,000 changed pages to itself before it needs the file.
    await connection.run(sql`pragma cache_size = -2000`);
    await connection.run(sql`pragma cache_spill = 4000`);
    return connection;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Until then, the old pages are still in the database file and the WAL. A long reader can keep them there. */
async function emptyWal(database: Sqlite.Database): Promise<void> {
  // This one copies the pages without holding up the app's writes.
  database.pragma("wal_checkpoint(passive)");
  for (const giveUpAt = performance.now() + READER_WAIT; performance.now() < giveUpAt; await sleep(10)) {
    const isBusy = database.pragma("wal_checkpoint(truncate)", { simple: true }) !== 0n;
    if (!isBusy) return;
  }
}

/** The driver binds every number as a float, which a text column would store as "2.0". */
function bind(value: unknown): unknown {
  return typeof value === "boolean" || Number.isSafeInteger(value) ? BigInt(value as boolean | number) : value;
}

function execute(statement: Sqlite.Statement<unknown[]>, parameters: unknown[]): Result {
  if (!statement.reader) return { ...NO_RESULT, matched: statement.run(parameters).changes };
  const rows = statement.raw().all(parameters) as Cell[][];
  for (const cells of rows) {
    for (let at = 0; at < cells.length; at++) {
      const cell = cells[at];
      if (typeof cell === "bigint" && cell <= LARGEST && cell >= -LARGEST) cells[at] = Number(cell);
    }
  }
  return { names: statement.columns().map((column) => column.name), rows, matched: rows.length };
}

function isBusy(error: unknown): boolean {
  return codeOf(error)?.startsWith("SQLITE_BUSY") ?? false;
}

export function explainSqlite(error: unknown): Failure {
  const code = codeOf(error) ?? "";
  if (isBusy(error)) return LOCKED;
  if (code === "ENOENT" || code === "ENOTDIR") return { reason: "there is no such file" };
  if (code === "EACCES" || code.startsWith("SQLITE_CANTOPEN")) {
    return { reason: "missing right: this user cannot open the file, or create SQLite's side files in its folder" };
  }
  if (code.startsWith("SQLITE_READONLY")) {
    return { reason: "missing right: the file or its folder is read-only for this user" };
  }
  // A trigger words its own message, and may quote the row.
  if (code === "SQLITE_CONSTRAINT_TRIGGER") return { reason: "a trigger refused the change" };
  return { reason: messageOf(error) };
}
