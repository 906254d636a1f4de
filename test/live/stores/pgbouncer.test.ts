// PostgreSQL behind a pooler, which refuses or drops settings sent at start-up and shares connections with the app.
import { sql } from "kysely";
import pg from "pg";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { open } from "../../stores/database-suite.ts";
import { expectOffboarding } from "../support/offboard-at.ts";
import { type SqlServer, startPgbouncer, startPostgres } from "../support/servers.ts";

let server: SqlServer;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server.stop());

it.for([
  ["pool_mode = session"],
  ["pool_mode = transaction"],
  ["pool_mode = transaction", "ignore_startup_parameters = options"],
])("works, shared journal included, and leaves nothing on the app's connections: %s %s", async (settings) => {
  const { through, stop } = await startPgbouncer(server, settings);
  onTestFinished(stop);
  const [app, journal] = [await server.createDatabase(), await server.createDatabase()];
  const url = `${through(app.url)}?pgbouncer=true`;
  await expectOffboarding(app, url, { journal: through(journal.url), journalKey: "k".repeat(32) });
  expect(await journal.query("select 1 from pg_locks where locktype = 'advisory'")).toEqual([]);

  await app.query("create schema auth");
  const database = open(`${url}&timeout=1s&options=-csearch_path%3Dauth`);
  const state = "select current_setting('row_security') as rls, current_schema()::text as schema";
  await expect(database.query(sql`select pg_sleep(5)`)).rejects.toThrow("timed out");
  expect(await database.query(sql.raw(state))).toEqual([{ rls: "off", schema: "auth" }]);
  expect(await database.transaction(() => database.query(sql.raw(state)))).toEqual([{ rls: "off", schema: "auth" }]);

  const client = new pg.Client(through(app.url));
  await client.connect();
  expect((await client.query(state)).rows).toEqual([{ rls: "on", schema: "public" }]);
  await client.end();
});
