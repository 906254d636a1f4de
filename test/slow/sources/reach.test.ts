import { join } from "node:path";
import { reachSuite } from "../../sources/reach-suite.ts";
import { tempFolder } from "../../support/process.ts";
import { createSqlite } from "../../support/servers/sqlite.ts";

reachSuite(
  async () => createSqlite(join(tempFolder(), "app.db")),
  (table, statement) => `create trigger tidy after delete on ${table} begin ${statement}; end`,
);
