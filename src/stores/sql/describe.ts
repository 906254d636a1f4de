// A statement as --debug shows it.
import { SqliteQueryCompiler } from "kysely";
import type { Sql } from "./database.ts";
import { compile } from "./dialect.ts";

/** On one line, with a `?` for every parameter and literal. A list of them is shortened. */
export function withoutValues(statement: Sql): string {
  return compile(new SqliteQueryCompiler(), statement)
    .sql.replace(/'(?:[^']|'')*'|\b\d+\b/g, "?")
    .replace(/\?(?:, \?)+/g, "?, …")
    .replace(/\s+/g, " ");
}
