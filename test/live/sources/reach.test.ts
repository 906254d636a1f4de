import { afterAll, beforeAll, describe } from "vitest";
import { reachSuite } from "../../sources/reach-suite.ts";
import { type SqlServer, startMariadb, startPostgres } from "../support/servers.ts";

function serverFrom(start: () => Promise<SqlServer>) {
  let server: SqlServer;
  beforeAll(async () => {
    server = await start();
  });
  afterAll(() => server.stop());
  return () => server.createDatabase();
}

describe("PostgreSQL", () => {
  const create = serverFrom(startPostgres);
  reachSuite(
    create,
    (
      table,
      statement,
    ) => `create function tidy() returns trigger language plpgsql as $$ begin ${statement}; return old; end $$;
      create trigger tidy after delete on ${table} for each row execute function tidy()`,
  );
});

describe("MariaDB", () => {
  const create = serverFrom(startMariadb);
  reachSuite(create, (table, statement) => `create trigger tidy after delete on ${table} for each row ${statement}`);
});
