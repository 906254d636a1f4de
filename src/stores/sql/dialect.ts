// What each SQL engine supplies, and the helpers that its drivers share.
import type { QueryCompiler } from "kysely";
import type { Failure, Timeouts } from "../circuit-breaker.ts";
import type { Cell, Column, Database, Literal, Row, Sql, Table } from "./database.ts";

export interface Result {
  readonly names: readonly string[];
  readonly rows: readonly Cell[][];
  readonly matched: number;
}

export const NO_RESULT: Result = { names: [], rows: [], matched: 0 };

/** Throws the driver's own errors. */
export interface Connection {
  /** False once it has been cut. */
  readonly alive: boolean;
  run(statement: Sql): Promise<Result>;
  close(): Promise<void>;
}

/** With `unless`, the driver error of that code gives no rows instead of failing. */
export type Ask = (statement: Sql, unless?: string) => Promise<Row[]>;

/** All that differs between SQLite, PostgreSQL and MySQL. */
export interface Dialect extends Pick<Database, "name" | "dialect" | "path" | "value" | "epochOf" | "forUpdate"> {
  readonly timeouts: Partial<Timeouts>;
  connect(timeouts: Timeouts): Promise<Connection>;
  explain(error: unknown): Failure | undefined;
  begin(ask: Ask, alone: boolean): Promise<void>;
  /** Ends `alone`, where the end of the transaction does not. */
  readonly release?: Sql;
  tableNames(ask: Ask, everywhere: boolean): Promise<string[]>;
  table(ask: Ask, name: string): Promise<Table | undefined>;
  /** As `Database.oneOf`, without NULL. Undefined if the column can hold none of the values. */
  among(column: Column, values: readonly NonNullable<Literal>[], ignoreCase: boolean): Sql | undefined;
  /** A condition that the text in this column is, byte for byte, one of these. It can use no index. */
  spelt(column: Column, texts: readonly string[]): Sql;
}

export function compile(compiler: QueryCompiler, statement: Sql): { sql: string; parameters: readonly unknown[] } {
  return compiler.compileQuery(statement.toOperationNode(), { queryId: "" });
}

/** Cells past the last name are left out. */
export function toRows(names: readonly string[], rows: readonly Cell[][]): Row[] {
  return rows.map((cells) => {
    const row: Record<string, Cell> = {};
    for (let at = 0; at < names.length; at++) row[names[at] as string] = cells[at] as Cell;
    return row;
  });
}
