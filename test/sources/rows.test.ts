import { join } from "node:path";
import { tempFolder } from "../support/process.ts";
import { createSqlite } from "../support/servers/sqlite.ts";
import { rowsSuite } from "./rows-suite.ts";

rowsSuite(async () => createSqlite(join(tempFolder(), "app.db")), {
  serial: "integer primary key",
  bytes: "blob",
  caseless: "text collate nocase",
  hex: (digits) => `x'${digits}'`,
});
