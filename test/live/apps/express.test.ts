import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { working } from "../../support/app.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { targetOf } from "../../support/results.ts";
import { offboardDuring, returnedIn } from "../support/in-flight.ts";
import { expectAllWork, offboard, proveOffboarding, run, signedIn } from "../support/prove.ts";
import {
  createSqlite,
  type RedisServer,
  type SqlServer,
  startMariadb,
  startPostgres,
  startRedis,
} from "../support/servers.ts";
import { type ExpressApp, sessionId, startExpress } from "./express.ts";
import { draftedConfig, profileConfig, resetter } from "./hand-built.ts";

let postgres: SqlServer, mariadb: SqlServer, redis: RedisServer;
beforeAll(async () => {
  [postgres, mariadb, redis] = await Promise.all([
    // Read as UTC, this server's times would put the end of a 4-hour session in the past.
    startPostgres({ timeZone: "America/New_York" }),
    startMariadb(),
    startRedis(),
  ]);
});
afterAll(() => Promise.all([postgres, mariadb, redis].map((server) => server?.stop())));

const HOUR = 3_600_000;
const OLD_COOKIE = { originalMaxAge: 4 * HOUR, expires: "2020-01-01T00:00:00.000Z", httpOnly: true, path: "/" };
const withProfile = (app) => profileConfig(app, "express-session", { owner: "passport.user", timeZone: "database" });
const getsIn = async (browser) => (await browser.snapshot("connect.sid").get("/me")).status === 200;
const inHonolulu = (database) => ({ ...database, url: `${database.url}?options=-c%20timezone%3DPacific/Honolulu` });
const fileOf = (app, id) => join(app.sessions, `${id}.json`);
const editFile = (file, changes) =>
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), ...changes }));

/** `expire` makes a session end in the past, the way that its store records it. */
const STORES = {
  "session-file-store": {
    expire: (app, id) => editFile(fileOf(app, id), { __lastAccess: Date.now() - 5 * HOUR }),
  },
  "better-sqlite3-session-store": {
    expire: (app, id) =>
      app.query("update sessions set expire = ? where sid = ?", [new Date(Date.now() - HOUR).toISOString(), id]),
  },
  "connect-sqlite3": {
    expire: (app, id) =>
      createSqlite(join(app.folder, "sessions.db")).query("update sessions set expired = ? where sid = ?", [
        Date.now() - HOUR,
        id,
      ]),
  },
  "connect-pg-simple": {
    options: async () => ({ database: await postgres.createDatabase() }),
    expire: (app, id) => app.query("update session set expire = now() - interval '1 day' where sid = $1", [id]),
  },
  "express-mysql-session": {
    options: async () => ({ database: await mariadb.createDatabase() }),
    expire: (app, id) => app.query("update sessions set expires = unix_timestamp() - 3600 where session_id = ?", [id]),
  },
  "connect-redis": { options: async () => ({ redis: redis.url }) },
};

describe("in each store", () => {
  const running: Record<string, { app: ExpressApp; reset(): Promise<void> }> = {};
  beforeAll(async () => {
    for (const [store, { options }] of Object.entries(STORES)) {
      const app = await startExpress({ store, ...(await options?.()) });
      running[store] = { app, reset: await resetter(app) };
    }
  });
  afterAll(() => Promise.all(Object.values(running).map(({ app }) => app.stop())));
  const configs = { "init alone": draftedConfig, "the profile": withProfile };

  test.for(Object.keys(STORES).flatMap((store) => Object.keys(configs).map((from) => [store, from])))(
    "%s, from %s: offboard ends every credential, and purge only what has expired",
    async ([store, from]) => {
      const [{ app, reset }, { expire }, configure] = [running[store], STORES[store], configs[from]];
      await reset();
      const config = await configure(app);
      const { inspected } = await proveOffboarding(app, config);
      const sessions = targetOf(inspected).holdings.filter(({ kind }) => kind === "session");
      expect(sessions.length).toBeGreaterThan(0);
      for (const { expiresAt } of sessions) {
        const hours = (Date.parse(expiresAt) - Date.now()) / HOUR;
        // A draft cannot know the zone of the app's connections, and gives the latest end that any zone would.
        if (store === "connect-pg-simple" && configure === draftedConfig) expect(hours).toBeGreaterThan(3.5);
        else expect(hours).toBeCloseTo(4, 0);
      }

      const malice = await signedIn(app, "malice");
      await expire?.(app, sessionId(await app.browser("malice")));
      await app.query("insert into remember_tokens values ('old', 21, 1700000000000)");
      const purged = await run(config, "purge");
      expect(purged.status, purged.output).toBe(0);
      const removed = purged.json.apps[0].sources.flatMap(({ kind, removed }) => Array(removed).fill(kind));
      expect(removed.sort()).toEqual(expire ? ["session", "token"] : ["token"]);
      await expectAllWork(malice);
    },
  );

  // These mostly wait, so they run side by side.
  test.concurrent.for(Object.keys(STORES))(
    "%s: a session written back in flight, and the token it mints, are caught",
    async (store) => {
      const { app, reset } = running[store];
      await reset();
      const config = await withProfile(app);
      const [browser, malice] = [await app.browser("alice"), await signedIn(app, "malice")];
      const { offboarding } = await offboardDuring(app, browser, "/slow", config);
      const { token } = expectStatus(await browser.snapshot("connect.sid").post("/tokens"), 200).json();

      const { status, json, output } = await offboarding;
      expect(status, output).toBe(0);
      expect(returnedIn(json)).toEqual(["api-tokens", "sessions"]);
      await app.reEnable("alice");
      expect(await getsIn(browser)).toBe(false);
      expectStatus(await new HttpClient(app.url).get("/me", { headers: { authorization: `Bearer ${token}` } }), 401);
      await expectAllWork(malice);
    },
  );
});

test("a renamed table, in the zone of the app's own connections", async () => {
  const database = await postgres.createDatabase();
  const app = await startExpress({
    store: "connect-pg-simple",
    storeOptions: { tableName: "logins" },
    database: inHonolulu(database),
  });
  onTestFinished(app.stop);
  const seen = { ...app, database: database.url };
  const options = { owner: "passport.user", table: "logins" };
  const config = await profileConfig(seen, "express-session", { ...options, timeZone: "Pacific/Honolulu" });
  const { malice } = await proveOffboarding(app, config);

  // In the server's own zone, these sessions would have ended.
  for (const each of [config, await profileConfig(seen, "express-session", options)]) {
    expect((await run(each, "purge")).status).toBe(0);
  }
  await expectAllWork(malice);
});

test("a draft does not take the server's zone for the app's", async () => {
  const database = await postgres.createDatabase();
  const app = await startExpress({ store: "connect-pg-simple", database: inHonolulu(database) });
  onTestFinished(app.stop);
  const config = await draftedConfig({ ...app, database: database.url });
  const browser = await app.browser("malice");
  expect((await run(config, "purge")).status).toBe(0);
  expect(await getsIn(browser)).toBe(true);
});

test("a prefix of the app's own in Redis, and a key with no TTL whose cookie is dated 2020", async () => {
  const prefix = "shop[1]*";
  const app = await startExpress({ store: "connect-redis", redis: redis.url, storeOptions: { prefix } });
  onTestFinished(app.stop);
  const config = await profileConfig(app, "express-session", { owner: "passport.user", prefix });
  const old = await app.browser("alice");
  await redis.call("set", prefix + sessionId(old), JSON.stringify({ cookie: OLD_COOKIE, passport: { user: 2 } }));
  expect((await run(config, "purge")).status).toBe(0);
  expect(await redis.call("ttl", prefix + sessionId(old))).toBe(-1);

  await proveOffboarding(app, config);
  expect(await getsIn(old)).toBe(false);
});

describe("session files", () => {
  async function start(options = {}) {
    const app = await startExpress({ store: "session-file-store", ...options });
    onTestFinished(app.stop);
    return app;
  }

  test("an account that was only disabled gets every step, and restore gives back its role alone", async () => {
    const app = await start();
    const config = await draftedConfig(app);
    const [alice, malice] = [await signedIn(app, "alice"), await signedIn(app, "malice")];
    await app.query("update users set is_active = 0 where id = 2");
    expect(await working(alice)).toEqual(["session", "reset link"]);

    for (const _ of [1, 2]) expect((await offboard(config, "alice")).status).toBe(0);
    expect(await app.query("select role_id from user_roles where user_id = 2")).toEqual([]);
    expect((await run(config, "restore", "alice", "--yes", "--settle", "0s")).status).toBe(0);
    expect(await app.query("select role_id from user_roles where user_id = 2")).toEqual([{ role_id: 2 }]);
    await app.reEnable("alice");
    expect(await working(alice)).toEqual([]);
    await expectAllWork(malice);
  });

  test("the date in a session's cookie is not its end", async () => {
    const app = await start();
    const config = await withProfile(app);
    const browsers = [await app.browser("alice"), await app.browser("malice")];
    for (const browser of browsers) editFile(fileOf(app, sessionId(browser)), { cookie: OLD_COOKIE });

    expect((await run(config, "purge")).status).toBe(0);
    const { holdings } = targetOf((await run(config, "inspect", "alice")).json);
    expect(holdings.filter(({ kind }) => kind === "session")).toMatchObject([{ expired: false }]);
    expect((await offboard(config, "alice")).status).toBe(0);
    expect([await getsIn(browsers[0]), await getsIn(browsers[1])]).toEqual([false, true]);
  });

  test("a session with no maxAge is purged only by a declared ttl", async () => {
    const app = await start();
    const id = sessionId(await app.browser("malice"));
    editFile(fileOf(app, id), { cookie: { originalMaxAge: null }, __lastAccess: Date.now() - 2 * HOUR });
    for (const ttl of [{}, { ttl: "3h" }, { ttl: "1h" }]) {
      expect(readdirSync(app.sessions)).toContain(`${id}.json`);
      const config = await profileConfig(app, "express-session", { owner: "passport.user", ...ttl });
      expect((await run(config, "purge")).status).toBe(0);
    }
    expect(readdirSync(app.sessions)).not.toContain(`${id}.json`);
  });

  test("a cut-off file is unreadable, and stays", async () => {
    const app = await start();
    const config = await withProfile(app);
    const id = sessionId(await app.browser("malice"));
    writeFileSync(fileOf(app, id), readFileSync(fileOf(app, id)).subarray(0, 60));

    const { status, json, output } = await offboard(config, "alice");
    expect([status, json.apps[0].unreadable[0].count]).toEqual([3, 1]);
    expect(output).not.toContain(id);
    expect(readdirSync(app.sessions)).toContain(`${id}.json`);
  });

  test("encrypted files are never reported as no sessions", async () => {
    const app = await start({ storeOptions: { secret: "The-secret-of-the-Store-77!!" } });
    const [drafted, profile] = [await draftedConfig(app), await withProfile(app)];
    const browser = await app.browser("alice");

    const { json, output } = await offboard(profile, "alice");
    expect(json.verdict).toBe("unknown");
    expect(output).toContain("encrypted");
    expect((await offboard(drafted, "alice")).json.verdict).toBe("open");
    expect(await getsIn(browser)).toBe(true);
  });
});
