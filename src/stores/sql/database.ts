// The contract of a SQL database, the same for SQLite, PostgreSQL and MySQL.
import type { RawBuilder } from "kysely";
import type { Store } from "../../model/app.ts";

/**
 * A stored value, exactly. An integer past 2^53 is bigint or text, a boolean is 1 or 0, JSON is text,
 * and a date is the text that the server sent, so nothing depends on this host's zone.
 */
export type Cell = null | number | bigint | string | Buffer;
export type Row = Readonly<Record<string, Cell>>;

/** A statement or a part of one, made with Kysely's `sql` tag. */
export type Sql = RawBuilder<unknown>;

/** What a caller may ask to have compared with, or written to, a column. */
export type Literal = Cell | boolean;

export type Family = "integer" | "number" | "boolean" | "text" | "binary" | "time" | "uuid" | "json" | "other";

export interface Column {
  readonly name: string;
  /** As declared, in lower case. Empty where SQLite was given none. */
  readonly type: string;
  readonly family: Family;
  readonly nullable: boolean;
  /** The database fills it in: auto-increment, identity, serial or computed. */
  readonly generated: boolean;
  /** The most characters that it takes. */
  readonly length?: number;
  /** In MySQL; in SQLite, that of the column's unique index. */
  readonly collation?: string;
  /** The only values that it takes, where an enum or a CHECK lists them. */
  readonly allowed?: readonly string[];
}

export interface Table {
  readonly name: string;
  readonly schema?: string;
  /** The name under which SQLite gives this table's row ids, if it has them. */
  readonly rowid?: string;
  /** PostgreSQL describes a table whose rows this user may not read. */
  readonly isForbidden?: boolean;
  readonly columns: readonly Column[];
  /** The primary key, or else a unique index on columns that cannot be NULL. Empty if there is neither. */
  readonly key: readonly Column[];
  /** The columns that an index begins with. */
  readonly indexed: readonly string[];
  /** The columns that are unique by themselves. */
  readonly unique: readonly string[];
  /** Its single-column foreign keys. */
  readonly references: readonly { readonly column: string; readonly table: string; readonly to: string }[];
}

/** A table whose rows a delete elsewhere would remove or change, or be refused for. */
export interface Referrer {
  /** As `Database.table` takes it. */
  readonly table: string;
  /** Its foreign key. Missing where the rows cannot be told: a trigger reaches them, or they may not be read. */
  readonly key?: readonly { readonly column: string; readonly to: string }[];
}

export interface Comparison {
  readonly ignoreCase?: boolean;
  /** Letter case, accents and trailing spaces count, whatever the column's collation. */
  readonly exact?: boolean;
}

/**
 * One connection, opened on first use. Every failure is a StoreError that names the store and holds no secret.
 * A failed statement fails its whole transaction, even if it is caught. Statements from other async flows wait for
 * the commit, so a transaction must not await a promise that was started outside it and still needs this database.
 */
export interface Database extends Store {
  readonly dialect: "sqlite" | "postgres" | "mysql";
  /** The file of a SQLite database. */
  readonly path?: string;
  query(statement: Sql): Promise<Row[]>;
  /** Resolves to the number of rows that matched. */
  execute(statement: Sql): Promise<number>;
  /** The tables in the connection's schema or search path; with `everywhere`, also the others, as `schema.table`. */
  tableNames(options?: { everywhere?: boolean }): Promise<string[]>;
  /** The tables, in any schema, that a delete from this one reaches through a foreign key or a trigger. Cached. */
  referrers(table: Table): Promise<readonly Referrer[]>;
  /** Undefined only if there is no such table. One that a missing right hides is an error. Cached. */
  table(name: string): Promise<Table | undefined>;
  /**
   * Every matching row, in pages of bounded size, in the order of a key. No cursor or lock is held between two pages,
   * so the caller may edit meanwhile. Each row has `columns`, and the entries of `also` under their names.
   */
  pages(
    table: Table,
    columns: readonly Column[],
    options?: { where?: Sql; also?: Readonly<Record<string, Sql>> },
  ): AsyncIterable<Row[]>;
  /** The table's quoted name, with its schema where it has one. */
  ref(table: Table): Sql;
  /** The value, bound as the column's type: for INSERT and SET. */
  value(column: Column, value: Literal): Sql;
  /**
   * "The column holds one of these", able to use an index. NULL matches NULL, and a value that the type cannot hold
   * matches nothing: it is neither an error nor coerced. A collation may match more, unless `exact` is set.
   */
  oneOf(column: Column, values: readonly Literal[], options?: Comparison): Sql;
  /** False for a value that `oneOf` could never match, because the column's type cannot hold it. */
  canHold(column: Column, value: Literal): boolean;
  /** A zone-less date column as Unix seconds, read in the zone that the server gives its connections. */
  epochOf(column: Column): Sql;
  /** Ends a SELECT in a transaction, so that its rows stay as read until the commit. */
  readonly forUpdate: Sql;
  close(): Promise<void>;
}
