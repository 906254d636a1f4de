// Opens a database by its URL: one dialect, one connection and a cache of its catalog.

import { sql } from "kysely";
import { Refusal, SchemaError } from "../../model/errors.ts";
import type { Timeouts } from "../circuit-breaker.ts";
import { checkFolderOf, openToOthers } from "../permissions.ts";
import type { Database, Referrer, Table } from "./database.ts";
import type { Dialect } from "./dialect.ts";
import { Link } from "./link.ts";
import { referrers as mysql } from "./mysql/catalog.ts";
import { mysqlDialect } from "./mysql/dialect.ts";
import { readPages } from "./pages.ts";
import { referrers as postgres } from "./postgres/catalog.ts";
import { postgresDialect } from "./postgres/dialect.ts";
import { rehearse } from "./rehearse.ts";
import { mysqlRemains, postgresRemains, scrubSqlite } from "./scrub.ts";
import { referrers as sqlite } from "./sqlite/catalog.ts";
import { checkpoint } from "./sqlite/checkpoint.ts";
import { sqliteDialect } from "./sqlite/dialect.ts";

const DIALECTS: readonly (readonly [RegExp, (url: string, folder: string) => Dialect])[] = [
  [/^sqlite:/i, sqliteDialect],
  [/^postgres(ql)?:\/\//i, postgresDialect],
  [/^(mysql|mariadb):\/\//i, mysqlDialect],
];

/** Unix seconds. SQLite has no clock of its own. */
const NOW = {
  sqlite: undefined,
  postgres: sql`extract(epoch from clock_timestamp())::float8`,
  mysql: sql`timestampdiff(microsecond, '1970-01-01', utc_timestamp(6)) / 1000000`,
};

export function isDatabaseUrl(text: string): boolean {
  return DIALECTS.some(([scheme]) => scheme.test(text));
}

/** Connects on first use. Paths in the URL are relative to `folder`. */
export function openDatabase(url: string, folder: string, timeouts: Partial<Timeouts> = {}): Database {
  const dialect = DIALECTS.find(([scheme]) => scheme.test(url))?.[1](url, folder);
  if (!dialect) throw new Refusal("a database URL begins with sqlite:, postgres://, mysql:// or mariadb://");
  const link = new Link(dialect, timeouts);
  // Results, not promises: a transaction that awaited another flow's look-up would wait for ever.
  const tables = new Map<string, Table | undefined>();
  const referrers = new Map<Table, readonly Referrer[]>();
  const { name, path, value, epochOf, forUpdate } = dialect;
  const now = NOW[dialect.dialect];

  const database: Database = {
    name,
    dialect: dialect.dialect,
    path,
    value,
    epochOf,
    forUpdate,
    query: (statement) => link.ask(statement),
    execute: async (statement) => (await link.run(statement)).matched,
    transaction: (work, options) => link.transaction(work, options?.alone ?? false),
    close: () => link.close(),
    check: async () => void (await database.tableNames()),
    openToOthers: path === undefined ? undefined : (...counts) => openToOthers(path, ...counts),
    checkWritable: path === undefined ? undefined : () => checkFolderOf(path),
    tableNames: (options) => dialect.tableNames(link.ask, options?.everywhere ?? false),
    // A column of SQLite holds any value.
    canHold: (column, value) =>
      value === null || dialect.dialect === "sqlite" || dialect.among(column, [value], false) !== undefined,
    pages: (...request) => readPages(database, (statement) => link.run(statement), ...request),
    ref: (table) => (table.schema === undefined ? sql.id(table.name) : sql.id(table.schema, table.name)),

    hasOneWriter: dialect.dialect === "sqlite",
    catchUp: dialect.dialect === "sqlite" ? () => checkpoint(link.ask) : undefined,
    readTime:
      now &&
      (async () =>
        (await link.ask(sql`select ${now} as at`)).map(({ at }) => ({ time: Number(at) * 1000, resolution: 0 }))),

    async scrub(names) {
      if (dialect.dialect === "sqlite") return scrubSqlite(database);
      return dialect.dialect === "postgres" ? postgresRemains(names) : mysqlRemains(names);
    },

    async table(tableName) {
      if (!tables.has(tableName)) {
        const table = await dialect.table(link.ask, tableName);
        if (!tables.has(tableName)) tables.set(tableName, table);
      }
      return tables.get(tableName);
    },

    async rehearse(tableName, edit) {
      const table = await database.table(tableName);
      if (!table) throw new SchemaError(`${name} has no table "${tableName}"`);
      await rehearse(database, table, edit);
    },

    async referrers(table) {
      const found = referrers.get(table) ?? (await { sqlite, postgres, mysql }[dialect.dialect](link.ask, table));
      referrers.set(table, found);
      return found;
    },

    oneOf(column, values, options) {
      const present = values.filter((each) => each !== null);
      const loose = dialect.among(column, present, options?.ignoreCase ?? false);
      const isText = column.family === "text" && present.every((each) => typeof each === "string");
      const among =
        loose && options?.exact && isText ? sql`${loose} and ${dialect.spelt(column, present)}` : (loose ?? sql`1 = 0`);
      return present.length < values.length ? sql`(${among} or ${sql.id(column.name)} is null)` : sql`(${among})`;
    },
  };
  return database;
}
