// One connection to PostgreSQL, directly or through a pooler, and its errors in words that hold no stored value.
import { PostgresQueryCompiler } from "kysely";
import type { Client, ClientConfig, DatabaseError, QueryArrayResult } from "pg";
import { codeOf, messageOf } from "../../../model/errors.ts";
import { SECOND } from "../../../model/time.ts";
import { CUT, DEADLOCK, type Failure, LOCKED, READ_ONLY, SLOW, type Timeouts, within } from "../../circuit-breaker.ts";
import type { Cell } from "../database.ts";
import { type Connection, compile } from "../dialect.ts";

/** By type id. Every other type stays the text that the server sent. */
const PARSERS: Readonly<Record<number, (text: string) => Cell>> = {
  16: (boolean) => Number(boolean === "t"),
  17: (bytea) => Buffer.from(bytea.slice(2), "hex"),
  21: Number,
  23: Number,
  700: Number,
  701: Number,
  1042: (padded) => padded.replace(/ +$/, ""),
};

type Settings = readonly (readonly [name: string, value: string])[];
type Send = (text: string, values?: readonly unknown[]) => Promise<QueryArrayResult<Cell[]>>;

/** `schema` may list several, with commas. `config.options` is sent as it is: some providers route by it. */
export async function connectPostgres(
  config: ClientConfig,
  schema: string | undefined,
  timeouts: Timeouts,
): Promise<Connection> {
  const settings = settingsOf(schema, timeouts);
  const flags = settings.map(([name, value]) => `-c ${name}=${value.replace(/[\s\\]/g, "\\$&")}`);
  try {
    return await connect({ ...config, options: [config.options ?? "", ...flags].join(" ").trim() }, settings, timeouts);
  } catch (error) {
    const poolerRefusesSettings = /startup parameter|command-line options/i.test(messageOf(error));
    if (!poolerRefusesSettings) throw error;
    return connect(config, settings, timeouts);
  }
}

async function connect(config: ClientConfig, settings: Settings, timeouts: Timeouts): Promise<Connection> {
  const { default: pg } = await import("pg");
  const client = new pg.Client({
    ...config,
    application_name: "sessctl",
    types: { getTypeParser: (id: number) => PARSERS[id] ?? String },
  });
  let alive = true;
  const abandon = (): void => {
    alive = false;
    client.connection.stream.destroy();
  };
  client.on("error", abandon);

  const send = await within(timeouts.connect, greet(client, settings), abandon).catch((error) => {
    abandon();
    throw error;
  });

  const compiler = new PostgresQueryCompiler();
  return {
    get alive() {
      return alive;
    },
    async run(statement) {
      const { sql, parameters } = compile(compiler, statement);
      const { fields, rows, rowCount } = await within(timeouts.statement + SECOND, send(sql, parameters), abandon);
      return { names: fields.map((field) => field.name), rows, matched: rowCount ?? 0 };
    },
    close: () => within(SECOND, client.end(), abandon),
  };
}

/** Signs in, and gives the way to send statements under which the settings hold. */
async function greet(client: Client, settings: Settings): Promise<Send> {
  await client.connect();
  const direct: Send = (text, values = []) => client.query<Cell[]>({ text, values: [...values], rowMode: "array" });
  const state = "select current_schema(), (select source from pg_settings where name = 'row_security')";
  const [schema, source] = (await direct(state)).rows[0] ?? [];
  const hasSettings = source === "client";
  const send = hasSettings ? direct : throughPooler(client, direct, settings);
  if ((hasSettings ? schema : (await send(state)).rows[0]?.[0]) === null)
    throw new Error("the schema does not exist, or the right to use it is missing");
  return send;
}

/**
 * A pooler drops settings sent at start-up, and a plain SET would stay on a connection that the app uses next.
 * So every statement runs in a transaction, and the settings last as long as that does.
 */
function throughPooler(client: Client, send: Send, settings: Settings): Send {
  const calls = settings.map(([name, value]) => `set_config('${name}', ${client.escapeLiteral(value)}, true)`);
  const apply = `select ${calls.join(", ")}`;
  let inTransaction = false;
  return async (text, values) => {
    if (inTransaction) {
      inTransaction = !/^(commit|rollback)$/.test(text);
      return send(text, values);
    }
    if (/^begin\b/.test(text)) {
      inTransaction = true;
      await send(text);
      return send(apply);
    }
    try {
      await send(`begin; ${apply}`);
      return await send(text, values);
    } finally {
      // After an error, this rolls back.
      await send("commit");
    }
  };
}

function settingsOf(schema: string | undefined, timeouts: Timeouts): Settings {
  const searchPath = schema?.split(",").map((name) => `"${name.trim().replaceAll('"', '""')}"`);
  return Object.entries({
    // A policy that hides rows becomes an error, not an empty result.
    row_security: "off",
    DateStyle: "ISO",
    bytea_output: "hex",
    client_encoding: "UTF8",
    lock_timeout: String(timeouts.lock),
    statement_timeout: String(timeouts.statement),
    // A suspended sessctl must not keep the app's rows locked.
    idle_in_transaction_session_timeout: "60s",
    ...(searchPath && { search_path: searchPath.join(",") }),
  });
}

/** The server has no TLS, or its pg_hba.conf admits this client only without. */
export function offersNoTls(error: unknown): boolean {
  const message = messageOf(error);
  return /does not support SSL/.test(message) || (codeOf(error) === "28000" && /SSL (encryption|on)/.test(message));
}

const FAILURES: Readonly<Record<string, Failure>> = {
  "25006": READ_ONLY,
  "40001": DEADLOCK,
  "40P01": DEADLOCK,
  "55P03": LOCKED,
  "57014": SLOW,
  "57P01": CUT,
};
/** Classes of error whose messages name objects, never values: connection, constraint, login, schema, resources. */
const QUOTABLE = /^(08|23|28|3D|3F|42|53|57)/;

export function explainPostgres(error: unknown): Failure | undefined {
  if (!(error instanceof Error && "severity" in error)) {
    return /Connection terminated|not queryable/.test(messageOf(error)) ? CUT : undefined;
  }
  const { code = "", message, where } = error as DatabaseError;
  // After a slip in the URL, the user name can hold the password.
  if (code.startsWith("28")) return { reason: message.replace(/(user|role) ".*?"(?=,| does| is|$)/, "this $1") };
  // With `where`, it comes from a function or trigger, which words its own messages.
  const detail = QUOTABLE.test(code) && !where ? message : `the server refused a statement (SQLSTATE ${code})`;
  return FAILURES[code] ?? { reason: code === "42501" ? `missing right: ${detail}` : detail };
}
