import { existsSync, readdirSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseDocument } from "yaml";
import { working } from "../../support/app.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { targetOf } from "../../support/results.ts";
import { offboardDuring, returnedIn } from "../support/in-flight.ts";
import { expectAllWork, offboard, proveOffboarding, run, signedIn } from "../support/prove.ts";
import { type RedisServer, type SqlServer, startMariadb, startRedis } from "../support/servers.ts";
import { draftedConfig, profileConfig, resetter } from "./hand-built.ts";
import { startPhp } from "./php.ts";

let mariadb: SqlServer, redis: RedisServer;
beforeAll(async () => {
  [mariadb, redis] = await Promise.all([startMariadb({ timeZone: "Asia/Tokyo" }), startRedis()]);
});
afterAll(() => Promise.all([mariadb, redis].map((server) => server?.stop())));

const LOCKING = ["redis.session.locking_enabled = 1", "redis.session.lock_expire = 120"];
const withProfile = (app, options = {}) => profileConfig(app, "php", { owner: "user_id", ...options });
const getsIn = async (browser, cookie = "PHPSESSID") => (await browser.snapshot(cookie).get("/me")).status === 200;
const fileOf = (app, browser) => join(app.sessions, `sess_${browser.cookie("PHPSESSID")}`);
const secondsAgo = (seconds) => Math.round(Date.now() / 1000) - seconds;

async function start({ onTestFinished }, options = {}) {
  const app = await startPhp(options);
  onTestFinished(app.stop);
  return app;
}

function editConfig(config, key, value) {
  const document = parseDocument(readFileSync(config, "utf8"));
  document.setIn(["apps", "shop", key], value);
  writeFileSync(config, String(document));
}

test.for(
  Object.entries({
    files: async () => ({}),
    "nested folders, php_serialize, MariaDB": async () => ({
      nested: true,
      handler: "php_serialize",
      database: await mariadb.createDatabase(),
    }),
    php_binary: async () => ({ handler: "php_binary" }),
    Redis: async () => ({ redis: `${redis.url}/1`, ini: LOCKING }),
  }),
)("offboard ends every credential, from init alone and with the profile: %s", async ([, settings], context) => {
  const options = await settings();
  const app = await start(context, options);
  const reset = await resetter(app);
  await proveOffboarding(app, await draftedConfig(app));

  await reset();
  const config = await withProfile(app, { serializeHandler: options.handler ?? "php" });
  if (options.nested) editConfig(config, "sessions", `2;0600;${app.sessions}`);
  await proveOffboarding(app, config);
  if (options.nested) {
    const folders = readdirSync(app.sessions, { recursive: true }).filter((path) => !path.includes("sess_"));
    expect(folders).toHaveLength(32 + 32 * 32);
  }
});

describe.concurrent("a request in flight", () => {
  test.for(["files", "Redis"])("that gets a new id and a remember-me token is caught: %s", async (store, context) => {
    const app = await start(context, store === "Redis" ? { redis: `${redis.url}/2` } : {});
    const config = await draftedConfig(app);
    const [browser, malice] = [await app.browser("alice"), await signedIn(app, "malice")];
    const { offboarding } = await offboardDuring(app, browser, "/slow?rotate", config);

    const { status, json, output } = await offboarding;
    expect(status, output).toBe(0);
    expect(returnedIn(json)).toEqual([expect.stringContaining("remember"), "sessions"]);
    await app.reEnable("alice");
    expect([await getsIn(browser), await getsIn(browser, "remember")]).toEqual([false, false]);
    await expectAllWork(malice);
  });

  test.for(["files", "Redis with locking"])("cannot write its own session back: %s", async (store, context) => {
    const app = await start(context, store === "files" ? {} : { redis: `${redis.url}/3`, ini: LOCKING });
    const config = await withProfile(app);
    const [browser, malice] = [await app.browser("alice"), await signedIn(app, "malice")];
    const { offboarding } = await offboardDuring(app, browser, "/slow", config, "--settle", "0s");

    expect((await offboarding).status).toBe(0);
    await app.reEnable("alice");
    expect(await getsIn(browser)).toBe(false);
    await expectAllWork(malice);
  });
});

test("inspect shows the app's own limits, and how far remember-me outlasts them", async (context) => {
  const app = await start(context);
  const config = await draftedConfig(app);
  await app.browser("alice");
  const { holdings } = targetOf((await run(config, "inspect", "alice")).json);
  const session = holdings.find(({ kind }) => kind === "session");
  const minutes = (from, to) => (Date.parse(to) - Date.parse(from)) / 60_000;
  expect(minutes(session.lastUsedAt, session.expiresAt)).toBe(30);
  expect(minutes(session.startedAt, session.absoluteAt)).toBe(8 * 60);
  const remembered = holdings.find(({ signsIn }) => signsIn);
  expect(minutes(session.startedAt, remembered.expiresAt) / (24 * 60)).toBeGreaterThan(29);
});

test("restore gives the rights back, and the app's audit table has both events", async (context) => {
  const app = await start(context);
  const config = await draftedConfig(app);
  editConfig(config, "auditTrail", {
    table: "audit_events",
    values: { user_id: "{id}", event: "{action}", created_at: "{datetime}" },
  });
  const [alice, malice] = [await signedIn(app, "alice"), await signedIn(app, "malice")];
  expect((await offboard(config, "alice")).status).toBe(0);
  expect((await run(config, "restore", "alice", "--yes", "--settle", "0s")).status).toBe(0);

  // Each replay of a deleted id has left an empty file.
  expect(await working(alice)).toEqual([]);
  await expectAllWork(malice);
  expect(await app.query("select role_id from user_roles where user_id = 2")).toEqual([{ role_id: 2 }]);
  expect(await app.query("select id from users where authz_version > 1")).toEqual([{ id: 2 }]);
  expect(await app.query("select user_id, event from audit_events where event != 'login'")).toEqual([
    { user_id: 2, event: "offboard" },
    { user_id: 2, event: "restore" },
  ]);
});

test("the empty file that a replay leaves is anonymous, and a cut-off one unreadable", async (context) => {
  const app = await start(context);
  const config = await withProfile(app);
  const [alice, malice] = [await app.browser("alice"), await app.browser("malice")];
  expect((await offboard(config, "alice")).status).toBe(0);
  expect([await getsIn(alice), await getsIn(malice)]).toEqual([false, true]);
  expect(statSync(fileOf(app, alice)).size).toBe(0);
  expect((await run(config, "verify", "alice")).status).toBe(0);

  writeFileSync(fileOf(app, malice), readFileSync(fileOf(app, malice)).subarray(0, 36));
  const { status, output } = await run(config, "verify", "alice");
  expect(status).toBe(3);
  expect(output).not.toContain(malice.cookie("PHPSESSID"));
});

test.for([
  ["igbinary", "igbinary"],
  ["igbinary", "php"],
  ["php", "php_serialize"],
  ["php_binary", "php"],
  ["php", "php_binary"],
])(
  "sessions written by %s and declared as %s are unknown, never closed",
  async ([handler, serializeHandler], context) => {
    const app = await start(context, { handler });
    const config = await withProfile(app, { serializeHandler });
    await signedIn(app, "alice");
    expect((await offboard(config, "alice")).json.verdict).toBe("unknown");
  },
);

test("a session folder that cannot be listed is unknown, and the account is locked all the same", async (context) => {
  const app = await start(context);
  const config = await withProfile(app);
  const [alice, malice] = [await signedIn(app, "alice"), await signedIn(app, "malice")];
  renameSync(app.sessions, `${app.sessions}.away`);
  const { status, output } = await offboard(config, "alice");
  expect([status, output]).toEqual([3, expect.stringContaining(`cannot list ${app.sessions}`)]);
  renameSync(`${app.sessions}.away`, app.sessions);
  expect(await working(alice)).toEqual([]);
  await expectAllWork(malice);
});

test.for(["files", "Redis"])("purge goes by the app's idle and absolute limits: %s", async (store, context) => {
  const app = await start(context, store === "Redis" ? { redis: redis.url } : {});
  const config = await draftedConfig(app);
  const keyOf = (browser) => `PHPREDIS_SESSION:${browser.cookie("PHPSESSID")}`;
  const read = async (browser) =>
    store === "Redis" ? redis.call("get", keyOf(browser)) : readFile(fileOf(app, browser), "utf8").catch(() => null);
  const aged = async (key, seconds) => {
    const browser = await app.browser("malice");
    const text = (await read(browser)).replace(RegExp(`(?<=${key}\\|i:)\\d+`), secondsAgo(seconds));
    if (store === "Redis") await redis.call("set", keyOf(browser), text, "keepttl");
    else writeFileSync(fileOf(app, browser), text);
    return browser;
  };
  const ended = [await aged("session_last_activity", 40 * 60), await aged("session_started_at", 9 * 3600)];
  const live = [await aged("session_last_activity", 20 * 60), await aged("session_started_at", 7 * 3600)];

  expect((await run(config, "purge")).status).toBe(0);
  for (const browser of ended) expect(await read(browser)).toBeNull();
  for (const browser of live) expect(await getsIn(browser)).toBe(true);
});

test("purge goes by gcMaxLifetime, which ends no session by itself", async (context) => {
  const app = await start(context);
  const config = await withProfile(app, { gcMaxLifetime: "24m" });
  const visitor = new HttpClient(app.url);
  expectStatus(await visitor.get("/search?q=a&user=2"), 200);
  const [alice, malice] = [await app.browser("alice"), await app.browser("malice")];
  const age = (browser, minutes) =>
    utimesSync(fileOf(app, browser), secondsAgo(minutes * 60), secondsAgo(minutes * 60));
  age(visitor, 40);
  age(alice, 40);
  age(malice, 20);

  const { holdings } = targetOf((await run(config, "inspect", "alice")).json);
  expect(holdings.filter(({ kind }) => kind === "session")).toMatchObject([{ expired: false }]);
  const backlog = async (file) =>
    (await run(file, "audit")).json.findings.find(({ code }) => code === "backlog")?.count;
  expect(await backlog(config)).toBe(2);
  age(visitor, 25 * 60);
  expect(await backlog(await withProfile(app, {}))).toBe(1);
  expect((await run(config, "purge")).status).toBe(0);
  expect([visitor, alice, malice].map((browser) => existsSync(fileOf(app, browser)))).toEqual([false, false, true]);
});
