import { existsSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { passwordOf, working } from "../../support/app.ts";
import { HttpClient } from "../../support/http.ts";
import { initConfig } from "../../support/init.ts";
import { waitFor } from "../../support/process.ts";
import { exposureIds, holdingsIn, notesOf, removedIn } from "../../support/results.ts";
import {
  expectAllWork,
  expectNoSecrets,
  offboard,
  proveOffboarding,
  run,
  signedIn,
  writeConfig,
} from "../support/prove.ts";
import { type RedisServer, type SqlServer, startMariadb, startPostgres, startRedis } from "../support/servers.ts";
import { startLaravel } from "./laravel.ts";

let postgres: SqlServer;
let mariadb: SqlServer;
let redis: RedisServer;
beforeAll(async () => {
  [postgres, mariadb, redis] = await Promise.all([startPostgres(), startMariadb(), startRedis()]);
});
afterAll(() => Promise.all([postgres, mariadb, redis].map((server) => server?.stop())));

const ALICE = "alice@example.test";
const DAY = 86_400_000;

async function start(options = {}) {
  await redis.call("flushall");
  const app = await startLaravel(options);
  onTestFinished(app.stop);
  return app;
}

/** The stand-in for Passport issues no cookie. */
const init = (app, ...args) => initConfig([app.folder, "--name", "shop", "--option", "passportCookie=false", ...args]);

async function logIn(app, name) {
  const browser = new HttpClient(app.url);
  const form = { email: `${name}@example.test`, password: passwordOf(name) };
  const { session } = (await browser.post("/login", { form })).json();
  return { name, browser, session, works: async () => (await browser.snapshot().get("/me")).status === 200 };
}

async function expectClosed(config, ...args) {
  const result = await offboard(config, ALICE, ...args);
  expect(result.json.verdict, result.output).toBe("closed");
  return result;
}

test.each(
  Object.entries({
    "database sessions on SQLite": () => ({}),
    "encrypted database sessions on MariaDB": async () => ({ encrypt: true, database: await mariadb.createDatabase() }),
    "file sessions on PostgreSQL": async () => ({ sessions: "file", database: await postgres.createDatabase() }),
    "encrypted file sessions, and Argon2": () => ({
      sessions: "file",
      encrypt: true,
      env: { HASH_DRIVER: "argon2id" },
    }),
    "Redis sessions": () => ({ sessions: redis }),
    "encrypted Redis sessions": () => ({ sessions: redis, encrypt: true }),
  }),
)("every credential ends, and the vendor with her id keeps his: %s", async (name, options) => {
  const app = await start(await options());
  const config = await initConfig([app.folder, "--name", "shop"]);
  const vendor = await app.signInVendor("alice");
  const { offboarded } = await proveOffboarding(app, config, {
    user: ALICE,
    verdict: "closing",
    notLookedUp: name.includes("Argon2") ? ["reset link"] : [],
  });
  expect(exposureIds(offboarded)).toEqual(["shop/passport-cookie/2"]);
  await expectAllWork(vendor);
  expect(await app.db.query("select model_type from model_has_permissions where model_id = 2")).toEqual([
    { model_type: "App\\Models\\Vendor" },
  ]);
  expectNoSecrets(config, [{ name: "APP_KEY", secrets: [app.appKey.slice(7)] }], [JSON.stringify(offboarded)]);
});

describe("accounts", () => {
  test("an app with none of the optional tables ends closed, whatever a stranger has mailed to the dead address", async () => {
    const app = await start();
    const oauth = ["access_tokens", "auth_codes", "refresh_tokens", "clients"].map((name) => `oauth_${name}`);
    const tables = [...oauth, "personal_access_tokens", "model_has_roles", "model_has_permissions", "roles"];
    await app.db.query(tables.map((table) => `drop table ${table};`).join(""));
    const sessions = [await logIn(app, "alice"), await logIn(app, "malice")];
    const config = await initConfig([app.folder]);
    await expectClosed(config);
    expect(await working(sessions)).toEqual(["malice"]);

    await new HttpClient(app.url).post("/forgot-password", { form: { email: "offboarded-2@sessctl.invalid" } });
    expect(await app.db.query("select 1 from password_reset_tokens")).toHaveLength(1);
    const verified = await run(config, "verify", ALICE);
    expect(verified.json.verdict, verified.output).toBe("closed");
  });

  test("restore gives back roles and address, and no credential; the last administrator is refused", async () => {
    const app = await start();
    const [alice, config] = [await signedIn(app, "alice"), await init(app)];
    const rights = () =>
      app.db.query("select * from model_has_roles union all select * from model_has_permissions order by 1, 2, 3");
    const before = await rights();
    await expectClosed(config);
    expect(await rights()).toHaveLength(before.length - 2);
    expect((await run(config, "restore", ALICE, "--yes", "--settle", "0s")).status).toBe(0);
    expect([await rights(), await working(alice)]).toEqual([before, ["forgot password"]]);
    expect((await offboard(config, "admin@example.test")).status).toBe(2);
  });

  test("a deleted user's sessions and tokens do not pass to the next holder of her id", async () => {
    const app = await start();
    const [alice, malice] = [await signedIn(app, "alice"), await logIn(app, "malice")];
    const config = await init(app);
    await app.db.query("delete from users where id = 2");
    await expectClosed(config, "--id", "shop=2");
    await app.db.query("insert into users (id, name, email, password) values (2, 'new', 'new@example.test', '')");
    expect(await working([...alice, malice])).toEqual(["malice"]);
  });

  test("another guard's account with her address is an exposure, until an app of its own closes it", async () => {
    const app = await start();
    const [vendor, malice] = [await app.signInVendor("malice"), await signedIn(app, "malice")];
    await app.db.query(`update vendors set email = 'Alice@example.test' where id = 21`);
    const config = await init(app);
    expect(exposureIds((await offboard(config, ALICE)).json)).toEqual(["shop/other-account/vendors/2"]);
    await expectAllWork(vendor);

    const vendors = writeConfig({
      vendors: {
        profile: "laravel",
        database: app.database,
        accounts: { table: "vendors", id: "id", names: ["email"], password: "password", address: "email" },
        options: {
          sessionDriver: "database",
          guards: ["vendor"],
          userTypes: ["App\\Models\\Vendor"],
          otherAccounts: ["users"],
        },
        ignore: ["oauth_access_tokens", "oauth_refresh_tokens", "oauth_clients"],
      },
    });
    await expectClosed(vendors);
    expect(await working(vendor)).toEqual([]);
    await expectAllWork(malice);
    expect((await run(config, "verify")).json.verdict).toBe("closed");
  });

  test("Passport tokens of another provider's client are not hers", async () => {
    const app = await start();
    await logIn(app, "malice");
    await app.db.query(`alter table oauth_clients add provider text;
      insert into oauth_clients (id, name, revoked, provider) values (2, 'Vendor app', 0, 'vendors');
      insert into oauth_access_tokens (id, user_id, client_id, revoked) values ('hers', 2, 1, 0), ('his', 2, 2, 0);
      insert into oauth_refresh_tokens values ('her-refresh', 'hers', 0, null), ('his-refresh', 'his', 0, null)`);
    await expectClosed(await init(app));
    const live = await app.db.query(`select id from oauth_access_tokens where not revoked
      union select id from oauth_refresh_tokens where not revoked order by 1`);
    expect(live).toEqual([{ id: "his" }, { id: "his-refresh" }]);
  });

  test("the app's own disabled column is set, with only the documented rights", async () => {
    const app = await start({ database: await postgres.createDatabase() });
    const [alice, malice] = [await signedIn(app, "alice"), await logIn(app, "malice")];
    await app.db.query(`alter table users add active boolean not null default true;
      create user least password 'few-rights';
      grant select on all tables in schema public to least;
      grant update on users to least;
      grant update, delete on sessions, password_reset_tokens, personal_access_tokens,
        oauth_access_tokens, oauth_refresh_tokens, oauth_auth_codes to least;
      grant insert, delete on model_has_roles, model_has_permissions to least`);
    const config = writeConfig({
      shop: {
        profile: "laravel",
        database: app.database.replace(/\/\/.*@/, "//least:few-rights@"),
        accounts: { table: "users", id: "id", names: ["email"], disable: { active: false } },
        options: {
          sessionDriver: "database",
          sessionLifetime: "120m",
          otherAccounts: ["vendors"],
          passportCookie: false,
        },
      },
    });
    const disabled = () => app.db.query("select name from users where not active");
    await expectClosed(config);
    expect([await working([...alice, malice]), await disabled()]).toEqual([["malice"], [{ name: "alice" }]]);
    for (const args of [["restore", ALICE, "--yes", "--settle", "0s"], ["purge"]]) {
      const result = await run(config, ...args);
      expect(result.status, result.output).toBe(0);
    }
    expect(await disabled()).toEqual([]);
  });

  test("a hash of an unknown form is replaced, and said to be unknown", async () => {
    const app = await start();
    await logIn(app, "malice");
    await app.db.query("update users set password = '{SSHA}c2VjcmV0' where id = 2");
    expect(notesOf((await expectClosed(await init(app))).json)).toContain("a form that sessctl does not know");
    expect(await app.db.query("select id from users where password like '!sessctl:%'")).toEqual([{ id: 2 }]);
  });

  test("providers, her OAuth clients, untraceable refresh tokens and unknown owner types are exposures", async () => {
    const app = await start();
    await logIn(app, "malice");
    await app.db.query(`alter table users add guid text; alter table users add domain text;
      alter table users add github_id text;
      update users set guid = 'g-2', domain = 'default' where id = 2;
      update users set github_id = '77' where id = 21;
      create table social_accounts (id integer primary key, user_id integer, provider text, token text);
      insert into social_accounts values (1, 2, 'google', 't'), (2, 21, 'okta', 't');
      insert into oauth_clients values (7, 2, 'Hers', 's', 0), (8, 21, 'His', 's', 0);
      insert into oauth_refresh_tokens values ('r', 'purged', 0, '2099-01-01 00:00:00');
      insert into personal_access_tokens (tokenable_type, tokenable_id, name, token) values ('member', 2, 'n', 't')`);
    const result = await offboard(await init(app), ALICE);
    expect([result.json.verdict, ...exposureIds(result.json)]).toEqual([
      "open",
      "shop/owner-type/member",
      "shop/passport-client/7/2",
      "shop/passport-orphans",
      "shop/sso/google/2",
      "shop/sso/ldap/2",
    ]);
    await offboard(await init(app, "--option", 'userTypes=["member"]'), ALICE, "--id", "shop=2");
    expect(await app.db.query("select 1 from personal_access_tokens")).toEqual([]);
  });
});

describe("sessions", () => {
  test("the payload decides whose a row is, not user_id", async () => {
    const app = await start();
    const sessions = [await logIn(app, "alice"), await logIn(app, "malice")];
    await app.db.query("update sessions set user_id = case user_id when 21 then 2 end");
    const config = await init(app);
    await expectClosed(config);
    // The replay stores a guest's session under her old id.
    expect(await working(sessions)).toEqual(["malice"]);
    expect(await app.db.query("select 1 from sessions where id = ?", [sessions[0].session])).toHaveLength(1);
    expect((await run(config, "verify")).json.verdict).toBe("closed");
  });

  test("a session in which she impersonates somebody is hers too, in PHP's form or in JSON", async () => {
    const app = await start({ sessions: "file" });
    const login = `login_web_${"5".repeat(40)}`;
    const stored = {
      a: `a:2:{s:50:"${login}";i:21;s:15:"impersonated_by";i:2;}`,
      b: JSON.stringify({ _token: "t", [login]: 2 }),
      c: JSON.stringify({ _token: "t", [login]: 21, viewed: 2 }),
    };
    for (const [letter, body] of Object.entries(stored)) writeFileSync(join(app.sessions, letter.repeat(40)), body);
    await expectClosed(await init(app));
    expect(readdirSync(app.sessions).sort()).toEqual([".gitignore", "c".repeat(40)]);
  });

  test.each(["file", "redis"])("a %s session that a request writes back is deleted again", async (driver) => {
    const app = await start({ sessions: driver === "file" ? driver : redis });
    const [alice, malice, config] = [await logIn(app, "alice"), await logIn(app, "malice"), await init(app)];
    const isStored = async () =>
      driver === "file"
        ? existsSync(join(app.sessions, alice.session))
        : (await redis.call("keys", `*${alice.session}`)).length > 0;
    const flag = join(app.folder, "in-flight");
    const request = alice.browser.snapshot().get("/slow");
    await waitFor(() => existsSync(flag));
    const offboarding = expectClosed(config, "--settle", "3s");
    await waitFor(async () => !(await isStored()));
    rmSync(flag);
    await request;
    const { steps } = (await offboarding).json.apps[0].targets[0];
    expect(steps.filter(({ returned }) => returned > 0)).toMatchObject([{ kind: "session" }]);
    expect(await working([alice, malice])).toEqual(["malice"]);
  });

  test("cache entries under the same Redis prefix are neither sessions nor unreadable", async () => {
    const app = await start({ sessions: redis });
    const alice = await logIn(app, "alice");
    const prefix = (await redis.call("keys", "*"))[0].replace(alice.session, "");
    const cached = { ["a1".repeat(20)]: "3", ["Z".repeat(40)]: 'O:8:"stdClass":0:{}', menu: 's:4:"menu";' };
    for (const [key, value] of Object.entries(cached)) await redis.call("set", prefix + key, value);
    const config = await init(app);
    const doctor = await run(config, "doctor");
    expect(doctor.status, doctor.output).toBe(0);
    await expectClosed(config);
    expect((await redis.call("keys", "*")).sort()).toEqual(
      Object.keys(cached)
        .map((key) => prefix + key)
        .sort(),
    );
  });

  test("a Redis prefix that misses the sessions is an exposure", async () => {
    const app = await start({ sessions: redis });
    const alice = await logIn(app, "alice");
    const config = await init(app, "--option", "sessionPrefix=laravel_database_laravel_cache:");
    expect(exposureIds((await offboard(config, ALICE)).json)).toEqual(["shop/unproven/session-keys"]);
    await expectAllWork([alice]);
  });

  test("without the right key, encrypted sessions make the verdict unknown and are kept", async () => {
    const app = await start({ sessions: "file", encrypt: true });
    const sessions = [await logIn(app, "alice"), await logIn(app, "malice")];
    const wrong = `appKey=base64:${btoa("k".repeat(32))}`;
    for (const [option, cause] of [
      ["appKey=", "no APP_KEY"],
      [wrong, "wrong key"],
    ]) {
      const result = await offboard(await init(app, "--option", option), ALICE, "--id", "shop=2");
      expect([result.status, result.output]).toEqual([3, expect.stringContaining(cause)]);
    }
    await expectAllWork(sessions);
    await expectClosed(await init(app, "--option", wrong, "--option", `previousKeys=${app.appKey}`), "--id", "shop=2");
    expect(await working(sessions)).toEqual(["malice"]);
  });

  test("from the database alone, the driver and another guard are doubts, not guesses", async () => {
    const app = await start();
    const vendor = await app.signInVendor("alice");
    const result = await offboard(await initConfig(["--database", app.database, "--name", "shop"]), ALICE);
    expect(exposureIds(result.json)).toContain("shop/sessions-undeclared");
    expect([result.status, result.output]).toEqual([3, expect.stringContaining("options.guards")]);
    await expectAllWork(vendor);
  });

  test("the cookie driver's sessions survive, and the verdict says so", async () => {
    const app = await start({ sessions: "cookie" });
    const [alice, config] = [await logIn(app, "alice"), await init(app)];
    const revoked = await run(config, "revoke", "--user", ALICE, "--sessions", "--yes", "--settle", "0s");
    expect(revoked.json.verdict).toBe("open");
    const result = await offboard(config, ALICE);
    expect([result.json.verdict, ...exposureIds(result.json)]).toEqual(["open", "shop/sessions-out-of-reach/2"]);
    await expectAllWork([alice]);
  });
});

describe("purge", () => {
  const removed = ({ json }) => removedIn(json.apps[0].sources);

  test("deletes what has expired in the app's zone, and every live credential still works", async () => {
    // Read as UTC, a reset link of this moment would have expired hours ago.
    const app = await start({ env: { APP_TIMEZONE: "America/Los_Angeles" } });
    writeFileSync(join(app.folder, "config/sanctum.php"), "<?php return ['expiration' => 60 * 24];");
    const [alice, config] = [await signedIn(app, "alice"), await init(app)];
    const past = new Date(Date.now() - 3 * DAY).toISOString().slice(0, 19).replace("T", " ");
    const idle = Math.floor(Date.now() / 1000) - 126 * 60;
    await app.db.query(`insert into sessions (id, payload, last_activity) values ('idle', 'YTowOnt9', ${idle});
      insert into password_reset_tokens values ('malice@example.test', 't', '${past}');
      insert into personal_access_tokens (tokenable_type, tokenable_id, name, token, created_at)
        values ('App\\Models\\User', 21, 'old', 't', '${past}');
      insert into oauth_access_tokens (id, user_id, client_id, revoked, expires_at) values ('a', 21, 1, 0, '${past}');
      insert into oauth_refresh_tokens values ('r', 'a', 0, '${past}')`);

    expect(removed(await run(config, "purge"))).toEqual({
      sessions: 1,
      "password-reset-tokens": 1,
      "sanctum-tokens": 1,
      "passport-refresh-tokens": 1,
      "passport-access-tokens": 1,
    });
    await expectAllWork(alice);
    // Her expired access token was kept, since it is all that ties her refresh token to her.
    expect(holdingsIn((await run(config, "inspect", ALICE)).json, "passport-refresh-tokens")).toHaveLength(1);
  });

  test("deletes idle session files, and nothing else in the folder", async () => {
    const app = await start({ sessions: "file" });
    const [alice, malice] = [await logIn(app, "alice"), await logIn(app, "malice")];
    const long = new Date(Date.now() - DAY);
    for (const name of [alice.session, ".gitignore"]) utimesSync(join(app.sessions, name), long, long);
    expect(removed(await run(await init(app), "purge"))).toEqual({ "session-files": 1 });
    expect(readdirSync(app.sessions).sort()).toEqual([".gitignore", malice.session]);
    await expectAllWork([malice]);
  });
});
