// One connection to MySQL or MariaDB, and its errors in words that hold no stored value.
import { connect } from "node:net";
import { MysqlQueryCompiler, sql } from "kysely";
import type { ConnectionOptions, FieldPacket, QueryError, ResultSetHeader } from "mysql2";
import { codeOf } from "../../../model/errors.ts";
import { SECOND } from "../../../model/time.ts";
import { CUT, DEADLOCK, type Failure, LOCKED, READ_ONLY, SLOW, type Timeouts, within } from "../../circuit-breaker.ts";
import type { Cell } from "../database.ts";
import { type Connection, compile, NO_RESULT, type Result } from "../dialect.ts";

const BIT = 16;
/** While a trigger runs, the statement belongs to the user who defined it. */
const KILL_DENIED = 1095;
const ZEROFILL = 64;

/** Tells one server from another behind the same address. */
const SERVER = "concat(@@hostname, ':', @@port, ':', @@server_id)";

/** A connection as its server knows it. */
interface Thread {
  readonly id: number;
  readonly server: string;
}

export async function connectMysql(options: ConnectionOptions, timeouts: Timeouts): Promise<Connection> {
  const { connection, thread } = await open(options, timeouts);
  if (!thread) return connection;
  return {
    get alive() {
      return connection.alive;
    },
    close: connection.close,
    async run(statement) {
      let cancelling: Promise<QueryError | undefined> | undefined;
      const timer = setTimeout(() => {
        cancelling = cancel(options, thread, timeouts).then(
          () => undefined,
          (error) => error,
        );
      }, timeouts.statement);
      try {
        return await connection.run(statement);
      } catch (error) {
        const refusal = await cancelling;
        throw !connection.alive && refusal?.errno === KILL_DENIED ? refusal : error;
      } finally {
        clearTimeout(timer);
        // A late KILL must not hit the next statement.
        await cancelling;
      }
    },
  };
}

/** MySQL's own time limit covers only SELECT. A slow edit would keep its row locks after sessctl has gone. */
async function cancel(options: ConnectionOptions, { id, server }: Thread, timeouts: Timeouts): Promise<void> {
  const { connection, thread } = await open(options, { ...timeouts, connect: 2 * SECOND, statement: SECOND });
  try {
    if (thread?.server === server) await connection.run(sql`kill query ${id}`);
  } finally {
    await connection.close();
  }
}

/** Gives the thread only where the server does not cancel slow edits by itself. */
async function open(
  options: ConnectionOptions,
  timeouts: Timeouts,
): Promise<{ connection: Connection; thread?: Thread }> {
  const { default: mysql } = await import("mysql2");
  const { socketPath, host, port = 3306 } = options;
  const target = socketPath === undefined ? { host, port } : { path: socketPath };
  // The driver sets no name for an IP address, and Node would check the certificate against "localhost".
  const socket = Object.assign(connect(target).setNoDelay(), { _host: options.host });
  const client = mysql.createConnection({
    ...options,
    stream: socket,
    connectTimeout: 0,
    // MySQL's default login needs the server's key where there is no TLS: on this host, or as the URL declares.
    allowPublicKeyRetrieval: true,
    charset: "UTF8MB4_GENERAL_CI",
    flags: ["FOUND_ROWS", "-LOCAL_FILES"],
    rowsAsArray: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true,
  });
  let alive = true;
  const abandon = (): void => {
    alive = false;
    socket.destroy();
  };
  client.on("error", abandon);

  const send = (text: string): Promise<Result> =>
    new Promise((resolve, reject) => {
      client.query(text, (error, rows, fields) => {
        if (error?.fatal) abandon();
        if (error) reject(error);
        else resolve(toResult(rows as Cell[][] | ResultSetHeader, fields));
      });
    });
  const thread = await within(timeouts.connect, configure(send, timeouts), abandon).catch((error) => {
    abandon();
    throw error;
  });

  // A prepared statement takes 65,535 values at most, and sends integers as floats.
  const compiler = new (class extends MysqlQueryCompiler {
    protected override appendValue(value: unknown): void {
      this.append(typeof value === "bigint" ? String(value) : mysql.escape(value as Cell));
    }
  })();
  const connection: Connection = {
    get alive() {
      return alive;
    },
    run: (statement) => within(timeouts.statement + SECOND, send(compile(compiler, statement).sql), abandon),
    close: () => within(SECOND, new Promise<void>((done) => client.end(() => done())), abandon),
  };
  return { connection, thread };
}

async function configure(send: (text: string) => Promise<Result>, timeouts: Timeouts): Promise<Thread | undefined> {
  const { rows } = await send(
    `select version(), @@log_bin and @@binlog_format = 'STATEMENT', connection_id(), ${SERVER}`,
  );
  const [version, logsStatements, id, server] = rows[0] ?? [];
  const isMariadb = String(version).includes("MariaDB");
  const lock = Math.floor(timeouts.lock / SECOND);
  const limit = isMariadb
    ? `max_statement_time = ${timeouts.statement / SECOND}`
    : `max_execution_time = ${timeouts.statement}`;
  // Replacing sql_mode also drops NO_BACKSLASH_ESCAPES, which the escaping of values relies on.
  await send(`set names utf8mb4, sql_mode = 'STRICT_ALL_TABLES', autocommit = 1, sql_safe_updates = 0,
    sql_select_limit = 18446744073709551615, innodb_lock_wait_timeout = ${lock}, lock_wait_timeout = ${lock}, ${limit}`);
  // This level takes no gap locks, which would hold up the app's inserts. A statement-based binary log forbids it.
  if (Number(logsStatements) === 0) await send("set session transaction isolation level read committed");
  return isMariadb ? undefined : { id: Number(id), server: String(server) };
}

export function offersNoTls(error: unknown): boolean {
  return codeOf(error) === "HANDSHAKE_NO_SSL_SUPPORT";
}

function toResult(rows: Cell[][] | ResultSetHeader, fields: readonly FieldPacket[]): Result {
  if (!Array.isArray(rows)) return { ...NO_RESULT, matched: rows.affectedRows };
  for (const [at, field] of fields.entries()) {
    // The zeros are only for display, and no query takes the number with them.
    if (Number(field.flags) & ZEROFILL) {
      for (const cells of rows)
        if (typeof cells[at] === "string") cells[at] = cells[at].replace(/^0+(?=\d+(\.\d+)?$)/, "");
    }
    if (field.columnType !== BIT || field.columnLength !== 1) continue;
    for (const cells of rows) cells[at] = (cells[at] as Buffer | null)?.[0] ?? null;
  }
  return { names: fields.map((field) => field.name), rows, matched: rows.length };
}

/** By number, because the driver's names are MySQL's and MariaDB numbers its own errors differently. */
const FAILURES: Readonly<Record<number, Failure>> = {
  1020: DEADLOCK,
  // The server's words have the user name, which after a slip in the URL can hold the password.
  1045: { reason: "Access denied: the user name or password is wrong, or this host is not admitted" },
  1053: CUT,
  1062: { reason: "a unique key already has that value" },
  1205: LOCKED,
  1213: DEADLOCK,
  1290: READ_ONLY,
  1317: SLOW,
  1792: READ_ONLY,
  1836: READ_ONLY,
  1927: CUT,
  1969: SLOW,
  3024: SLOW,
};
const DENIED = [1044, 1142, 1143, 1227];
/** Errors whose messages name objects, never values. */
const QUOTABLE = [1021, 1040, 1048, 1049, 1054, 1114, 1130, 1146, 1364, 1406, 1451, 1452, 1698, 3159];

export function explainMysql(error: unknown): Failure | undefined {
  const { errno = 0, code, message } = error as QueryError;
  if (errno <= 0) return code === "PROTOCOL_CONNECTION_LOST" || /closed state/.test(message) ? CUT : undefined;
  if (errno === KILL_DENIED) {
    const remedy = "It keeps its row locks until it ends, or an administrator runs KILL on it";
    return { kind: "silent", reason: `a statement timed out and could not be cancelled (${message}). ${remedy}` };
  }
  if (DENIED.includes(errno)) return { reason: `missing right: ${message}` };
  return (
    FAILURES[errno] ?? {
      reason: QUOTABLE.includes(errno) ? message : `the server refused a statement (error ${errno})`,
    }
  );
}
