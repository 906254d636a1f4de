import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { working } from "../../support/app.ts";
import { exposuresOf, initApp, removedIn, targetOf } from "../../support/results.ts";
import { expectAllWork, offboard, proveOffboarding, run, signedIn, writeConfig } from "../support/prove.ts";
import { type SqlServer, startMariadb, startPostgres } from "../support/servers.ts";
import { HASHED, startBetterAuth } from "./better-auth.ts";

const PLAIN = { cookieCache: false, secondaryStorage: false };
const ALICE = "alice@example.test";
const DAY = 86_400_000;

let postgres: SqlServer;
let mariadb: SqlServer;
beforeAll(async () => {
  [postgres, mariadb] = await Promise.all([startPostgres({ timeZone: "Asia/Tokyo" }), startMariadb()]);
});
afterAll(() => Promise.all([postgres?.stop(), mariadb?.stop()]));

async function start(options) {
  const app = await startBetterAuth(options);
  onTestFinished(app.stop);
  return app;
}

function expectWeekLongSession(inspected) {
  const ends = targetOf(inspected)
    .holdings.filter(({ source, label }) => source === "sessions" && !label)
    .map(({ startedAt, expiresAt }) => Date.parse(expiresAt ?? startedAt));
  expect(Math.abs(Math.max(...ends) - Date.now() - 7 * DAY)).toBeLessThan(600_000);
}

test("MariaDB, with hashed identifiers", async () => {
  const app = await start({ database: await mariadb.createDatabase(), hashedIdentifiers: true });
  const config = await initApp(app, { ...PLAIN, timeZone: "UTC" });
  expectWeekLongSession((await proveOffboarding(app, config, { user: ALICE, notLookedUp: HASHED })).inspected);
});

test("Drizzle's plural snake_case names, with times as integers", async () => {
  const app = await start({ drizzle: true });
  const config = await initApp(app, PLAIN);
  expectWeekLongSession((await proveOffboarding(app, config, { user: ALICE })).inspected);

  await app.query("update sessions set expires_at = expires_at - 8 * 86400000 where user_id = ?", [app.ids.customer]);
  const [{ expired }] = await app.query("select count(*) as expired from sessions where user_id = ?", [
    app.ids.customer,
  ]);
  expect(removedIn((await run(config, "purge")).json.apps[0].sources)).toEqual({ sessions: expired });
});

test("PostgreSQL with serial ids, where an API key's owner may be an organization of the same number", async () => {
  const app = await start({ database: await postgres.createDatabase(), serialIds: true });
  // The least rights in docs/apps/better-auth.md.
  await app.query(`
    create role offboarder login password 'Offboarder-5';
    grant select on all tables in schema public to offboarder;
    grant update on "user", account, invitation, team to offboarder;
    grant delete on account, session, verification, apikey, member, "teamMember", "deviceCode" to offboarder`);
  const database = app.database.replace(/\/\/[^@]*@/, "//offboarder:Offboarder-5@");
  const options = { ...PLAIN, organizationKeys: [] };
  const config = writeConfig({ app: { profile: "better-auth", database, options } });
  expectWeekLongSession((await proveOffboarding(app, config, { user: ALICE })).inspected);

  expect(app.organizationId).toBe(app.ids.admin);
  const { key } = await app.must(await app.logIn("admin"), "/api-key/create", {});
  const unsure = await run(await initApp(app, PLAIN), "revoke", "--user", "admin@example.test", "--tokens", "--yes");
  expect(unsure.json.verdict, unsure.output).toBe("unknown");
  expect(unsure.output).toContain("options.organizationKeys");
  expect(await app.isSignedIn("admin", app.browser(), { "x-api-key": key })).toBe(true);
});

test("without the admin plugin there is no ban, so the address is replaced until restore", async () => {
  const app = await start({ bare: true });
  const config = await initApp(app, PLAIN);
  const [alice, malice] = [await signedIn(app, "alice"), await signedIn(app, "malice")];

  const { json, output } = await offboard(config, ALICE);
  expect(json.verdict, output).toBe("closed");
  expect(await working(alice)).toEqual([]);
  expect(await app.forgotPassword("alice")).toBe(false);

  const restored = await run(config, "restore", ALICE, "--yes", "--settle", "0s");
  expect(restored.status, restored.output).toBe(0);
  expect(await working(alice)).toEqual([]);
  expect(await app.forgotPassword("alice")).toBe(true);
  await expectAllWork(malice);

  // Sign-up is open, so the freed address makes a new account, and never leads to the old one.
  await offboard(config, ALICE);
  expect(await (await app.magicLink("alice")).works()).toBe(false);

  await app.query(
    "alter table user add phoneNumber text; update user set phoneNumber = '+15550100' where name = 'malice'",
  );
  expect(Object.keys(exposuresOf((await run(config, "inspect", "+15550100")).json))).toEqual(["phone-sign-in"]);
});
