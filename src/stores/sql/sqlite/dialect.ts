// What is particular to SQLite: its URL, its transactions, and how its loose types are compared.
import { sql } from "kysely";
import { Refusal } from "../../../model/errors.ts";
import { fold } from "../../../model/spelling.ts";
import { localPath } from "../../address.ts";
import type { Column, Literal, Sql } from "../database.ts";
import type { Dialect } from "../dialect.ts";
import { asInteger, asText, isInt64 } from "../values.ts";
import { table, tableNames } from "./catalog.ts";
import { connectSqlite, explainSqlite } from "./connection.ts";

/** What SQLite turns into a number before comparing it with a numeric column. */
const NUMERIC = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;

export function sqliteDialect(url: string, folder: string): Dialect {
  const given = url.slice("sqlite:".length);
  if (given === "") throw new Refusal("sqlite: must be followed by the path of the database file");
  const path = localPath(folder, given.replace(/^\/\//, ""), "the path of a file after sqlite:");
  return {
    dialect: "sqlite",
    name: `sqlite:${path}`,
    path,
    timeouts: {},
    connect: (timeouts) => connectSqlite(path, timeouts),
    explain: explainSqlite,
    begin: async (ask) => void (await ask(sql`begin immediate`)),
    tableNames,
    table,
    among,
    spelt: (column, texts) =>
      sql`${sql.id(column.name)} collate binary in (select value from json_each(${JSON.stringify(texts)}))`,
    // The column's affinity converts it.
    value: (_, value) => sql`${value}`,
    epochOf: (column) => sql`unixepoch(${sql.id(column.name)}, 'subsec')`,
    forUpdate: sql``,
  };
}

/** Lists travel as JSON, because a statement takes only 32,766 parameters. */
function among(column: Column, values: readonly NonNullable<Literal>[], ignoreCase: boolean): Sql | undefined {
  if (values.length === 0) return undefined;
  const id = sql.id(column.name);
  if (ignoreCase) {
    const folded = JSON.stringify(values.map((value) => fold(asText(value))));
    // Calling JavaScript for each row of a large table takes several times as long.
    const isAscii = sql`typeof(${id}) = 'text' and length(${id}) = octet_length(${id})`;
    return sql`iif(${isAscii}, lower(${id}), sessctl_fold(${id})) in (select value from json_each(${folded}))`;
  }
  const plain = values.filter((value) => !Buffer.isBuffer(value)).flatMap((value) => spellings(column, value));
  const list = sql`select value from json_each(${`[${plain.join(",")}]`})`;
  const mayBeBlob = column.family === "binary" || column.family === "text" || column.type === "";
  const blobs = values.flatMap((value) => {
    if (Buffer.isBuffer(value)) return value.toString("hex");
    return mayBeBlob ? Buffer.from(asText(value)).toString("hex") : [];
  });
  if (blobs.length === 0) return sql`${id} in (${list})`;
  return sql`${id} in (${list} union all select unhex(value) from json_each(${JSON.stringify(blobs)}))`;
}

/** As JSON, each way in which the column may hold the value: without a type, 2 and '2' differ. */
function spellings({ type }: Column, value: NonNullable<Literal>): string[] {
  const text = asText(value);
  const quoted = JSON.stringify(text);
  // These tests are SQLite's rules of affinity.
  if (!type.includes("int") && /char|clob|text/.test(type)) return [quoted];
  if (!NUMERIC.test(text)) return [quoted];
  const integer = asInteger(value);
  const number = (integer === undefined ? String(Number(text)) === text : isInt64(integer)) ? [text] : [];
  return /^$|blob|^any$/.test(type) ? [quoted, ...number] : number;
}
