import Database from "better-sqlite3";
import type { Row, TestDatabase } from "./common.ts";

/** A SQLite file in the shape the servers' databases have. No connection stays open between queries. */
export function createSqlite(path: string): TestDatabase {
  return {
    url: `sqlite:${path}`,
    async query(sql, params) {
      const database = new Database(path, { timeout: 30_000 });
      try {
        if (!params && /;\s*\S/.test(sql)) {
          database.exec(sql);
          return [];
        }
        const statement = database.prepare<unknown[], Row>(sql);
        if (statement.reader) return statement.all(params ?? []);
        statement.run(params ?? []);
        return [];
      } finally {
        database.close();
      }
    },
  };
}
