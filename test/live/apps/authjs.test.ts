import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { working } from "../../support/app.ts";
import { exposuresOf, initApp, removedIn, targetOf } from "../../support/results.ts";
import { expectAllWork, offboard, proveOffboarding, run, signedIn, writeConfig } from "../support/prove.ts";
import { type SqlServer, startPostgres } from "../support/servers.ts";
import { startAuthjs } from "./authjs.ts";

const ALICE = "alice@example.test";
const OPTIONS = { strategy: "database", emailSignIn: false, emailLinking: false };
const TABLES = {
  pg: { session: "sessions", link: "verification_token" },
  drizzle: { session: "session", link: "verificationToken", passkey: "authenticator" },
  prisma: { session: "Session", link: "VerificationToken", passkey: "Authenticator" },
};

let postgres: SqlServer;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

async function start(options) {
  const database = options.adapter === "drizzle" ? undefined : await postgres.createDatabase();
  const app = await startAuthjs({ ...options, database });
  onTestFinished(app.stop);
  return app;
}

test.each(["pg", "drizzle", "prisma"])(
  "%s: sessions, links and passkeys go, and purge takes only the expired",
  async (adapter) => {
    const app = await start({ adapter, email: true });
    const { session, link, passkey } = TABLES[adapter];
    for (const id of passkey ? [app.ids.alice, app.ids.malice] : []) {
      await app.query(
        `insert into "${passkey}" values ('key${id}', '${id}', 'key${id}', 'public', 0, 'single', false, null)`,
      );
    }
    const config = await initApp(app, { ...OPTIONS, emailSignIn: true });
    const { inspected, offboarded, malice } = await proveOffboarding(app, config, { user: ALICE, verdict: "open" });

    const exposures = exposuresOf(offboarded);
    expect(Object.keys(exposures).sort()).toEqual(["email-sign-in", "sso"]);
    expect(exposures.sso.remedy).toContain("acme-id");
    if (passkey) expect(await app.query(`select "userId" from "${passkey}"`)).toEqual([{ userId: app.ids.malice }]);
    const { expiresAt } = targetOf(inspected).holdings.find(({ kind }) => kind === "session");
    expect((Date.parse(expiresAt) - Date.now()) / 86_400_000).toBeCloseTo(30.2, 0);
    for (const { id } of Object.values(exposures)) await run(config, "accept", id, "--reason", "Closed there");
    expect((await run(config, "verify", ALICE)).json.verdict).toBe("closed");
    expect(await (await app.emailLink("alice")).works(), "a new link, as the exposure warns").toBe(true);

    // The provider's token in every link expired long ago, which must not cost anybody their link.
    const past = adapter === "drizzle" ? 1_600_000_000_000 : "'2020-01-01'";
    const expire = async (table, where) =>
      (await app.query(`update "${table}" set expires = ${past} where ${where} returning expires`)).length;
    const expired = {
      sessions: await expire(session, `"userId" = '${app.ids.alice}'`),
      "sign-in-links": await expire(link, `identifier = '${ALICE}'`),
    };
    const purged = await run(config, "purge");
    expect(purged.status, purged.output).toBe(0);
    expect(removedIn(purged.json.apps[0].sources)).toEqual(expired);
    await expectAllWork(malice);
  },
);

test("a JWT session outlives every edit, and has no end", async () => {
  const app = await start({ adapter: "drizzle", jwt: true });
  const config = await initApp(app, { ...OPTIONS, strategy: "jwt" });
  const { offboarded } = await proveOffboarding(app, config, { user: ALICE, verdict: "open", survivors: ["session"] });
  const { endsAt, remedy } = exposuresOf(offboarded)["jwt-sessions"];
  expect(endsAt).toBeUndefined();
  expect(remedy).toContain("AUTH_SECRET");
  expect((await run(config, "revoke", "--all", "--sessions", "--yes", "--settle", "0s")).json.verdict).toBe("open");

  const undeclared = await offboard(await initApp(app), ALICE);
  expect(undeclared.json.verdict).toBe("open");
  expect(Object.keys(exposuresOf(undeclared.json)).sort()).toEqual([
    "email-linking-undeclared",
    "email-sign-in-undeclared",
    "strategy-undeclared",
    "unproven",
  ]);
  const mistaken = await offboard(await initApp(app, OPTIONS), ALICE);
  expect(targetOf(mistaken.json).notes.join()).toContain("options.strategy is wrong");
});

test("with linking by address the provider gets back in, until the address is replaced", async () => {
  const app = await start({ adapter: "drizzle", email: true, linking: true });
  const options = { ...OPTIONS, emailSignIn: true, emailLinking: true };
  const expected = { user: ALICE, verdict: "open", survivors: ["provider"] } as const;
  const { offboarded } = await proveOffboarding(app, await initApp(app, options), expected);
  expect(Object.keys(exposuresOf(offboarded))).toContain("email-linking");

  const [[session], malice] = [await signedIn(app, "alice"), await signedIn(app, "malice")];
  const accounts = { table: "user", id: "id", names: ["email"], emails: ["email"], address: "email" };
  const config = writeConfig({ app: { profile: "authjs", database: app.database, accounts, options } });
  expect(Object.keys(exposuresOf((await offboard(config, ALICE)).json))).toEqual(["sso"]);
  expect(await working([session])).toEqual([]);
  await app.viaProvider("alice");
  await (await app.emailLink("alice")).works();
  expect(await app.query("select * from session where userId = ?", [app.ids.alice])).toEqual([]);
  await expectAllWork(malice);
});

test("init finds tables behind a prefix, takes renamed ones, and asks when two apps share the database", async () => {
  const app = await start({ adapter: "drizzle" });
  await signedIn(app, "alice");
  await signedIn(app, "malice");
  for (const table of ["user", "account", "session", "authenticator"]) {
    await app.query(`alter table ${table} rename to shop_${table}`);
  }
  await app.query("alter table verificationToken rename to shop_verification_token");
  const config = await initApp(app, OPTIONS);
  expect(parse(readFileSync(config, "utf8")).apps.app).toMatchObject({
    profile: "authjs",
    options: { tablePrefix: "shop_" },
  });
  await offboard(config, ALICE);
  expect(await app.query("select distinct userId from shop_session")).toEqual([{ userId: app.ids.malice }]);

  await app.query("alter table shop_session rename to logins; alter table logins rename userId to person");
  const unnamed = await run(config, "inspect", "malice@example.test");
  expect(Object.keys(exposuresOf(unnamed.json))).toContain("no-session-table");
  const named = await initApp(app, {
    ...OPTIONS,
    tables: { session: "logins" },
    columns: { "session.userId": "person" },
  });
  expect(removedIn(targetOf((await offboard(named, "malice@example.test")).json).steps).sessions).toBeGreaterThan(0);

  await app.query("create table blog_account as select * from shop_account");
  await expect(initApp(app, OPTIONS)).rejects.toThrow("--option tablePrefix=");
});
