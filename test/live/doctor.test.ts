import { chmodSync } from "node:fs";
import { dirname, join } from "node:path";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { project } from "../kit/settings/project.ts";
import { sessctl } from "../support/cli.ts";
import { password } from "../support/servers/common.ts";
import { sqliteFile } from "../support/sqlite-file.ts";
import { run, writeConfig } from "./support/prove.ts";
import { startMariadb, startPostgres, startRedis } from "./support/servers.ts";

const SCHEMA = `create table users (id integer primary key, username varchar(20), active integer, seen integer);
  insert into users values (2, 'alice', 1, 0);
  create table user_roles (user_id integer, role varchar(20), primary key (user_id, role));
  create table api_tokens (id integer primary key, user_id integer);`;
const accounts = { table: "users", id: "id", names: ["username"], disable: { active: 0 } };
const sources = {
  roles: { kind: "grant", table: "user_roles", owner: "user_id" },
  tokens: { kind: "token", table: "api_tokens", owner: "user_id" },
};

const as = (user: string, url: string) => url.replace(/\/\/[^:@]*:/, `//${user}:`);
const unwritable = ({ apps }) => apps[0].sources.filter(({ writable }) => !writable).map(({ source }) => source);

test.each([
  [
    "PostgreSQL",
    startPostgres,
    `create user clerk password '${password}'; grant select on all tables in schema public`,
  ],
  ["MariaDB", startMariadb, `create user clerk identified by '${password}'; grant select on *`],
])("tells which edits a %s account may not make", async (_name, start, createReader) => {
  const server = await start();
  onTestFinished(server.stop);
  const { url, query } = await server.createDatabase();
  await query(`${SCHEMA} ${createReader} to clerk`);
  const config = writeConfig({ shop: { profile: "custom", database: as("clerk", url), accounts, sources } });
  const reading = await run(config, "doctor");
  expect([reading.status, unwritable(reading.json)], reading.output).toEqual([1, ["enabled", "roles", "tokens"]]);
  expect(reading.output).not.toContain(password);

  await query(
    "grant update (active) on users to clerk; grant delete on user_roles to clerk; grant delete on api_tokens to clerk",
  );
  expect(unwritable((await run(config, "doctor")).json), "restore inserts rights").toEqual(["roles"]);
  await query("grant insert on user_roles to clerk");
  expect((await run(config, "doctor")).status).toBe(0);
});

test("tells whether a Redis account may delete, and when the server is gone", async () => {
  const server = await startRedis();
  onTestFinished(server.stop);
  const redis = new Redis(server.url);
  await redis.set("sess:a", '{"uid":2}');
  const allow = (...rules: string[]) => redis.call("acl", "setuser", "clerk", ...rules);
  await allow("on", `>${password}`, "~sess:*", "+scan", "+get", "+pttl");
  const sessions = { kind: "session", redis: as("clerk", server.url), prefix: "sess:", format: "json", owner: "uid" };
  const config = writeConfig({
    shop: { profile: "custom", database: sqliteFile(SCHEMA), accounts, sources: { ...sources, sessions } },
  });
  expect(unwritable((await run(config, "doctor")).json)).toEqual(["sessions"]);
  await allow("+del");
  expect((await run(config, "doctor")).status).toBe(0);
  expect(await redis.keys("*")).toEqual(["sess:a"]);
  await redis.quit();

  await server.stop();
  const down = await run(config, "doctor");
  expect([down.status, down.json.apps[0].stores.map(({ reachable }) => reachable)]).toEqual([3, [true, false]]);
});

test("tells a user who may only read files that nothing could be changed", async () => {
  const database = sqliteFile(SCHEMA);
  const sessions = { kind: "session", folder: "store", format: "json", owner: "uid" };
  const shop = { profile: "custom", database, accounts, sources: { ...sources, sessions } };
  const cwd = project({ "sessctl.yaml": stringify({ version: 1, apps: { shop } }), "store/a": '{"uid":2}' });
  for (const folder of [cwd, join(cwd, "store"), dirname(database.slice("sqlite:".length))]) chmodSync(folder, 0o755);
  const { json } = await sessctl(["doctor", "--json"], { cwd, uid: 65534, gid: 65534 });
  expect(json.findings).toMatchObject([{ id: "journal-unwritable" }]);
  expect(unwritable(json)).toEqual(["enabled", "roles", "tokens", "sessions"]);
});
