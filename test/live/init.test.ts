import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { working } from "../support/app.ts";
import { sessctl } from "../support/cli.ts";
import { initConfig } from "../support/init.ts";
import { password, type Server, type SqlServer } from "../support/servers/common.ts";
import { startExpress } from "./apps/express.ts";
import { startPhp } from "./apps/php.ts";
import { startMariadb, startPostgres, startRedis } from "./support/servers.ts";

let postgres: SqlServer, mariadb: SqlServer, redis: Server;
beforeAll(async () => {
  [postgres, mariadb, redis] = await Promise.all([startPostgres(), startMariadb(), startRedis()]);
});
afterAll(() => Promise.all([postgres, mariadb, redis].map((server) => server?.stop())));

const inRedis = (index) => redis.url.replace(/(\/\d*)?$/, `/${index}`);

test.each(
  Object.entries({
    "Express, files": () => startExpress({ store: "session-file-store" }),
    "Express, Redis": () => startExpress({ store: "connect-redis", redis: inRedis(1) }),
    "Express, PostgreSQL": async () =>
      startExpress({ store: "connect-pg-simple", database: await postgres.createDatabase() }),
    "Express, MariaDB": async () =>
      startExpress({ store: "express-mysql-session", database: await mariadb.createDatabase() }),
    "Express, a second SQLite file": () => startExpress({ store: "connect-sqlite3" }),
    "PHP, nested folders": async () => startPhp({ nested: true, database: await mariadb.createDatabase() }),
    "PHP, Redis": () => startPhp({ redis: inRedis(2), handler: "php_serialize" }),
    "PHP, php_binary": () => startPhp({ handler: "php_binary" }),
  }),
)("the drafted mapping closes a hand-built app: %s", async (_name, start) => {
  const app = await start();
  onTestFinished(app.stop);
  const [alice, malice] = [await app.signIn("alice"), await app.signIn("malice")];
  const sessions = app.sessions ? ["--sessions", app.sessions] : [];
  const config = await initConfig(["--database", app.database, ...sessions, "--name", "shop"]);

  const text = readFileSync(config, "utf8");
  expect(text).not.toMatch(/unsure|orders|audit_events/i);
  expect(text).not.toContain(password);
  for (const [, file] of text.matchAll(/\$\{file:(.*?)\}/g))
    expect(statSync(join(dirname(config), file)).mode & 0o777).toBe(0o600);
  const { accounts, sources } = parse(text).apps.shop;
  expect(accounts.admins).toEqual({ table: "user_roles", owner: "user_id", where: { role_id: 1 } });
  expect(Object.keys(sources)).toHaveLength(5);

  const checked = await sessctl(["doctor", "--config", config]);
  expect(checked.status, checked.output).toBe(0);

  const run = await sessctl(["offboard", "alice", "--yes", "--settle", "0s", "--config", config]);
  expect(run.status, run.output).toBe(0);
  await app.reEnable("alice");
  expect(await working(alice)).toEqual([]);
  expect(await working(malice)).toHaveLength(malice.length);
});
