import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { passwordOf, working } from "../../support/app.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { initConfig } from "../../support/init.ts";
import { targetOf } from "../../support/results.ts";
import { offboardDuring, returnedIn } from "../support/in-flight.ts";
import { expectAllWork, offboard, proveOffboarding, run, signedIn } from "../support/prove.ts";
import { type DjangoApp, startDjango } from "./django.ts";

let app: DjangoApp, config: string;
beforeAll(async () => {
  app = await startDjango();
});
beforeEach(async () => {
  await app.reset();
  config = await initConfig([app.folder, "--name", "shop"]);
});
afterAll(() => app?.stop());

const me = (browser) => browser.snapshot().get("/api/me/");

test("offboard ends every credential, for good", async () => {
  const { inspected, offboarded } = await proveOffboarding(app, config);

  const session = targetOf(inspected).holdings.find(({ kind }) => kind === "session");
  expect((Date.parse(session.expiresAt) - Date.parse(session.lastUsedAt)) / 86_400_000).toBeCloseTo(14, 2);
  const { steps } = targetOf(offboarded);
  expect(steps.filter(({ removed, remaining }) => removed === 0 || remaining !== 0)).toEqual([]);
  expect(await app.query("pragma foreign_key_check")).toEqual([]);
  const [{ password }] = await app.query("select password from auth_user where id = 2");
  expect(password).toMatch(/^![a-z\d]{40}$/);
});

test("an account that was only unticked still has tokens, and gets every step", async () => {
  const [alice, malice] = [await signedIn(app, "alice"), await signedIn(app, "malice")];
  await app.query("update auth_user set is_active = 0 where id = 2");
  expect(await working(alice)).toEqual(expect.arrayContaining(["OAuth access token", "ID token", "reset link"]));

  expect((await offboard(config, "alice")).status).toBe(0);
  await app.reEnable("alice");
  expect(await working(alice)).toEqual([]);
  await expectAllWork(malice);
});

test("offboarding twice and restoring gives the rights back, and no credential", async () => {
  const { rights } = (await me(await app.browser("alice"))).json();
  const [alice, malice] = [await signedIn(app, "alice"), await signedIn(app, "malice")];
  for (const _ of [1, 2]) expect((await offboard(config, "ALICE@example.test")).status).toBe(0);

  const restored = await run(config, "restore", "alice", "--yes", "--settle", "0s");
  expect(restored.status, restored.output).toBe(0);
  expect(await working(alice)).toEqual([]);
  await expectAllWork(malice);
  await app.query("update auth_user set password = (select password from auth_user where id = 21) where id = 2");
  const headers = { authorization: `Basic ${btoa(`alice:${passwordOf("malice")}`)}` };
  expect((await new HttpClient(app.url).get("/api/me/", { headers })).json().rights).toEqual(rights);
  expect(rights.length).toBeGreaterThan(1);
});

test("a request in flight that saves the account, a session and a token is caught", async () => {
  const [browser, malice] = [await app.browser("alice"), await signedIn(app, "malice")];
  const { reply, offboarding } = await offboardDuring(app, browser, "/slow", config);
  const headers = { authorization: `Token ${reply.json().token}` };
  const replay = async () => [
    (await me(browser)).status,
    (await new HttpClient(app.url).get("/api/me/", { headers })).status,
  ];
  expect(await replay()).toEqual([200, 200]);

  const { status, json, output } = await offboarding;
  expect(status, output).toBe(0);
  expect(returnedIn(json)).toEqual(expect.arrayContaining(["enabled", "password", "api-tokens", "sessions"]));
  await app.reEnable("alice");
  expect(await replay()).toEqual([401, 401]);
  await expectAllWork(malice);
});

test("revoke ends sessions or tokens alone, and the account stays usable", async () => {
  const [alice, malice] = [await signedIn(app, "alice"), await signedIn(app, "malice")];
  const revoke = (kind) => run(config, "revoke", "--user", "alice", kind, "--yes", "--settle", "0s");

  expect((await revoke("--sessions")).status).toBe(0);
  await expectAllWork(alice.filter(({ name }) => name !== "session"));
  const tokens = await revoke("--tokens");
  expect(tokens.status).toBe(0);
  expect(await working(alice)).toEqual(["password", "reset link", "forgot password"]);
  expect(targetOf(tokens.json).notes.join()).toContain("Reset links are stored nowhere");
  await expectAllWork(malice);
});

test("the only superuser is refused", async () => {
  const browser = await app.browser("admin");
  expect((await offboard(config, "admin")).status).toBe(2);
  expectStatus(await me(browser), 200);
});

test("a client-credentials app that she owns is an exposure, and is left working", async () => {
  await app.query(`
    insert into oauth2_provider_application
      (client_id, client_secret, hash_client_secret, name, user_id, client_type, authorization_grant_type,
       redirect_uris, post_logout_redirect_uris, allowed_origins, skip_authorization, algorithm, created, updated)
    values ('robot', 'robot-secret', 0, 'Nightly export', 2, 'confidential', 'client-credentials',
       '', '', '', 0, '', datetime(), datetime())`);
  onTestFinished(() => app.query("update oauth2_provider_application set user_id = null"));

  const result = await offboard(config, "alice");
  expect(result.json.verdict).toBe("open");
  const [exposure] = targetOf(result.json).exposures;
  expect(exposure.summary).toContain("Nightly export");
  expect(result.output).not.toContain("robot-secret");
  const form = { grant_type: "client_credentials", client_id: "robot", client_secret: "robot-secret" };
  expectStatus(await new HttpClient(app.url).post("/o/token/", { form }), 200);

  expect((await run(config, "accept", exposure.id, "--reason", "new secret")).status).toBe(0);
  expect((await run(config, "verify", "alice")).status).toBe(0);
});

test("passkeys and device codes go, and second factors stay", async () => {
  await app.query(`
    create table mfa_authenticator
      (id integer primary key, user_id integer, type text, data text, created_at datetime, last_used_at datetime);
    create table oauth2_provider_devicegrant
      (id integer primary key, user_id integer, device_code text, status text, expires datetime);
    insert into mfa_authenticator (user_id, type, data, created_at) values
      (2, 'webauthn', '{}', datetime()), (2, 'totp', '{}', datetime()), (21, 'webauthn', '{}', datetime());
    insert into oauth2_provider_devicegrant (user_id, device_code, status, expires) values
      (2, 'device-code-of-alice', 'authorized', datetime('now', '+1 hour')),
      (21, 'device-code-of-malice', 'authorized', datetime('now', '+1 hour'))`);
  onTestFinished(() => app.query("drop table mfa_authenticator; drop table oauth2_provider_devicegrant"));

  const { status, output } = await offboard(config, "alice");
  expect(status, output).toBe(0);
  expect(output).not.toContain("device-code-of");
  expect(await app.query("select user_id, type from mfa_authenticator")).toEqual([
    { user_id: 2, type: "totp" },
    { user_id: 21, type: "webauthn" },
  ]);
  expect(await app.query("select user_id from oauth2_provider_devicegrant")).toEqual([{ user_id: 21 }]);
});

test("a session that cannot be decoded is unknown until it expires", async () => {
  await app.query(
    "insert into django_session values ('cutoffcutoffcutoff', '.eJxVjDsOwjAQ:1xh8y3:x', datetime('now', '+1 day'))",
  );
  const result = await offboard(config, "alice");
  expect(result.status).toBe(3);
  expect(result.output).not.toContain("cutoffcutoff");
  await app.query("update django_session set expire_date = datetime('now', '-1 day')");
  expect((await run(config, "verify", "alice")).status).toBe(0);
});

test("purge removes what clearsessions and cleartokens would, and --scrub its bytes", async () => {
  const malice = await signedIn(app, "malice");
  const alice = await signedIn(app, "alice");
  const key = (await app.browser("alice")).cookie("sessionid");
  const past = "datetime('now', '-1 hour')";
  await app.query(`
    update django_session set expire_date = ${past} where session_key = '${key}';
    update oauth2_provider_grant set expires = ${past} where user_id = 2;
    update oauth2_provider_idtoken set expires = ${past} where user_id = 2;
    update oauth2_provider_accesstoken set expires = ${past} where user_id = 2;
    delete from oauth2_provider_refreshtoken where id =
      (select min(id) from oauth2_provider_refreshtoken where user_id = 2 and revoked is null)`);
  const tables = [
    "django_session",
    ...["grant", "idtoken", "accesstoken", "refreshtoken"].map((name) => `oauth2_provider_${name}`),
  ];
  const counts = () => app.query(tables.map((table) => `select count(*) from ${table}`).join(" union all "));

  const purged = await run(config, "purge", "--scrub");
  expect(purged.status, purged.output).toBe(0);
  const removed = purged.json.apps[0].sources.filter(({ removed }) => removed > 0).map(({ source }) => source);
  expect(removed).toEqual(["oauth-codes", "oauth-access-tokens", "oauth-id-tokens", "sessions"]);
  expect(readFileSync(join(app.folder, "db.sqlite3")).includes(key)).toBe(false);
  const left = await counts();
  await Promise.all([app.manage("clearsessions"), app.manage("cleartokens")]);
  expect(await counts()).toEqual(left);
  expect(await working(alice)).toEqual(
    expect.arrayContaining(["session", "REST framework token", "OAuth refresh token"]),
  );
  await expectAllWork(malice);
});
