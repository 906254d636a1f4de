// What is particular to PostgreSQL: its URL, its transactions, and how values are compared.
import { sql } from "kysely";
import { parseAddress } from "../../address.ts";
import { connectEncrypted, encryptionOf } from "../../tls.ts";
import type { Column, Literal, Sql } from "../database.ts";
import type { Dialect } from "../dialect.ts";
import { asHeld, asText, inAnyCase, isAscii, isInt64 } from "../values.ts";
import { table, tableNames } from "./catalog.ts";
import { connectPostgres, explainPostgres, offersNoTls } from "./connection.ts";

/** In libpq's `options`. A pooler would drop it, so it is taken out and treated as `schema`. */
const SEARCH_PATH = /(?:-c ?|--)search[_-]path=(\S+)/;

export function postgresDialect(url: string, folder: string): Dialect {
  const address = parseAddress(url, ["host", "schema", "options", "channel_binding"]);
  const { name, port, user, password, database, options, timeout } = address;
  const host = options.get("host") ?? address.host;
  const startup = options.get("options") ?? "";
  const schema = options.get("schema") || SEARCH_PATH.exec(startup)?.[1]?.replaceAll('"', "");
  const enableChannelBinding = options.get("channel_binding") === "require";
  const encryption = encryptionOf({ ...address, host }, folder, enableChannelBinding);
  const login = { host, port, user, password, database, enableChannelBinding };
  const config = { ...login, options: startup.replace(SEARCH_PATH, "").trim() };
  return {
    dialect: "postgres",
    name,
    timeouts: timeout ? { statement: timeout } : {},
    connect: (timeouts) =>
      connectEncrypted(
        encryption,
        host,
        (tls) => connectPostgres({ ...config, ssl: tls ?? false }, schema, timeouts),
        offersNoTls,
      ),
    explain: explainPostgres,
    async begin(ask, alone) {
      await ask(sql`begin isolation level read committed`);
      if (alone) await ask(sql`select pg_advisory_xact_lock(hashtext('sessctl'), hashtext(current_schema()))`);
    },
    tableNames,
    table,
    among,
    spelt: (column, texts) => sql`${sql.id(column.name)}::text collate "C" = any(${texts}::text[])`,
    // A parameter has no type of its own, so the server reads it as the column's.
    value: (column, value) => sql`${value === null ? null : (asHeld(column, value) ?? asText(value))}`,
    epochOf: (column) => sql`extract(epoch from ${sql.id(column.name)}::timestamptz)::float8`,
    forUpdate: sql`for update`,
  };
}

function among(column: Column, values: readonly NonNullable<Literal>[], ignoreCase: boolean): Sql | undefined {
  const id = sql.id(column.name);
  const held = values.map((value) => asHeld(column, value)).filter((value) => canHold(column, value));
  if (held.length === 0) return undefined;
  if (column.family === "integer") return sql`${id} = any(${held}::int8[])`;
  if (column.family === "text" && ignoreCase) {
    const texts = held.map(String);
    // This form can use an index on lower(). Both cases are sent, since a Turkish locale has its own idea of I.
    const cases = texts.filter(isAscii).flatMap((text) => [text, text.toLowerCase(), text.toUpperCase()]);
    const ascii = sql`lower(${id}::text) in (select lower(name) from unnest(${cases}::text[]) as name)`;
    const others = texts.filter((text) => !isAscii(text));
    return others.length > 0 ? sql`(${ascii} or ${inAnyCase(sql`${id}::text collate "C"`, others)})` : ascii;
  }
  // These have no equality, or reject text that is not one of their values.
  if (column.family === "json" || column.family === "other" || column.type === "enum") {
    return sql`format('%s', ${id}) = any(${held}::text[]) and ${id} is not null`;
  }
  return sql`${id} = any(${held})`;
}

function canHold(column: Column, value: ReturnType<typeof asHeld>): boolean {
  if (typeof value === "bigint") return column.family === "boolean" ? value === 0n || value === 1n : isInt64(value);
  return typeof value === "string" ? !value.includes("\0") : value !== undefined;
}
