import { PostgresQueryCompiler } from "kysely";
import type { ClientConfig, DatabaseError } from "pg";
import { messageOf } from "../../../model/errors.ts";
import { SECOND } from "../../../model/time.ts";
import { CUT, DEADLOCK, type Failure, LOCKED, READ_ONLY, SLOW, type Timeouts, within } from "../../patience.ts";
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

export async function connectPostgres(
  config: ClientConfig,
  schema: string | undefined,
  timeouts: Timeouts,
): Promise<Connection> {
  const { default: pg } = await import("pg");
  const client = new pg.Client({
    ...config,
    application_name: "sessctl",
    options: startupOptions(schema, timeouts),
    types: { getTypeParser: (id: number) => PARSERS[id] ?? String },
  });
  let alive = true;
  const abandon = (): void => {
    alive = false;
    client.connection.stream.destroy();
  };
  client.on("error", abandon);

  async function greet(): Promise<void> {
    await client.connect();
    const { rows } = await client.query("select current_schema() as schema, current_setting('row_security') as rls");
    if (rows[0].rls !== "off") throw new Error("a connection pooler dropped sessctl's settings; connect directly");
    if (rows[0].schema === null) throw new Error("the schema does not exist, or the right to use it is missing");
  }
  await within(timeouts.connect, greet(), abandon).catch((error) => {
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
      const answer = client.query<Cell[]>({ text: sql, values: [...parameters], rowMode: "array" });
      const { fields, rows, rowCount } = await within(timeouts.statement + SECOND, answer, abandon);
      return { names: fields.map((field) => field.name), rows, matched: rowCount ?? 0 };
    },
    close: () => within(SECOND, client.end(), abandon),
  };
}

/** Sent at start-up: through a pooler, SET would stay on a connection that the app uses next. */
function startupOptions(schema: string | undefined, timeouts: Timeouts): string {
  const settings = {
    // A policy that hides rows becomes an error, not an empty result.
    row_security: "off",
    DateStyle: "ISO",
    bytea_output: "hex",
    client_encoding: "UTF8",
    lock_timeout: timeouts.lock,
    statement_timeout: timeouts.statement,
    // A suspended sessctl must not keep the app's rows locked.
    idle_in_transaction_session_timeout: "60s",
    ...(schema && { search_path: `"${schema.replaceAll('"', '""')}"` }),
  };
  return Object.entries(settings)
    .map(([name, value]) => `-c ${name}=${String(value).replace(/[\s\\]/g, "\\$&")}`)
    .join(" ");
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
  // With `where`, it comes from a function or trigger, which words its own messages.
  const detail = QUOTABLE.test(code) && !where ? message : `the server refused a statement (SQLSTATE ${code})`;
  return FAILURES[code] ?? { reason: code === "42501" ? `missing right: ${detail}` : detail };
}
