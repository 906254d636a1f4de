// What differs between MySQL and MariaDB.
import { sql } from "kysely";
import { afterAll, beforeAll, expect, it } from "vitest";
import { open, USERS } from "../../stores/database-suite.ts";
import { expectOffboarding } from "../support/offboard-at.ts";
import { type SqlServer, startMysql } from "../support/servers.ts";

let server: SqlServer;
beforeAll(async () => {
  server = await startMysql();
}, 120_000);
afterAll(() => server.stop());

it.for([
  ["TCP", () => "", true],
  ["a provider's URL", () => "?ssl-mode=REQUIRED", true],
  ["TCP with no TLS", () => "?sslmode=disable", false],
  ["the socket", () => `?socket=${server.socket}`, false],
])("signs in with the default login, not yet in the server's cache, over %s", async ([, query, isEncrypted]) => {
  const app = await server.createDatabase();
  await app.query("flush privileges");
  const [cipher] = await open(app.url + query()).query(sql`show session status like 'Ssl_cipher'`);
  expect(cipher.Value !== "").toBe(isEncrypted);
});

it("offboards, verifies and purges", async () => {
  const app = await server.createDatabase();
  await expectOffboarding(app, app.url);
});

it("cancels a slow edit, which MySQL's own limit does not", async () => {
  const app = await server.createDatabase();
  await app.query(USERS);
  const slow = sql`update users set id = id + 100 where id = 2 and benchmark(2000000000, sha2(id, 256)) = 0`;
  await expect(open(`${app.url}?timeout=1s`).execute(slow)).rejects.toThrow("timed out");
  expect(await app.query("select id from users where id = 2 for update nowait")).toHaveLength(1);
});

it("names the thread where another user's trigger keeps it from cancelling", async () => {
  const app = await server.createDatabase();
  await app.query(`${USERS}
    create trigger slow before update on users for each row set @x = sleep(5);
    create user guest@'127.0.0.1' identified by '${server.password}'; grant update, select on users to guest@'127.0.0.1'`);
  const guest = open(`${app.url.replace("//app:", "//guest:")}?timeout=1s`);
  await expect(guest.execute(sql`update users set id = id where id = 2`)).rejects.toThrow(/thread \d+.*KILL/);
});
