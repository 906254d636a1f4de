import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { parse } from "yaml";
import { type Credential, working } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";
import { tempFolder } from "../../support/process.ts";
import { exposuresOf, initApp, removedIn, targetOf } from "../../support/results.ts";
import { expectAllWork, expectNoSecrets, offboard, proveOffboarding, run, signedIn } from "../support/prove.ts";
import { type BetterAuthApp, startBetterAuth } from "./better-auth.ts";

const ALICE = "alice@example.test";

let app: BetterAuthApp;
let config: string;
let malice: Credential[];
beforeAll(async () => {
  app = await startBetterAuth();
  config = await initApp(app, { cookieCache: false, secondaryStorage: false });
  malice = await signedIn(app, "malice");
});
beforeEach(() => app.rehire("alice"));
afterAll(() => app?.stop());

const rowOf = async (name) => (await app.query("select * from user where id = ?", [app.ids[name]]))[0];
const asAdmin = async (path, body) => app.must(await app.logIn("admin"), path, { userId: app.ids.alice, ...body });

async function close() {
  const { json, output } = await offboard(config, ALICE);
  expect(json.verdict, output).toBe("closed");
  return targetOf(json);
}

async function seats() {
  const [{ counted, real }] = await app.query(
    "select memberCount as counted, (select count(*) from teamMember) as real from team",
  );
  expect(counted).toBe(real);
  return real;
}

test("every credential dies, and stays dead once the ban is lifted", async () => {
  const { inspected, offboarded } = await proveOffboarding(app, config, { user: ALICE });
  expect(targetOf(inspected).holdings.map(({ label }) => label)).toEqual(
    expect.arrayContaining(["impersonation", "alice's script", "admin of Acme", "reset-password", "magic-link"]),
  );
  expect(Object.keys(removedIn(targetOf(offboarded).steps)).sort()).toEqual(
    "api-keys device-codes enabled invitations links memberships password role sessions teams".split(" "),
  );
  malice = await signedIn(app, "malice");
});

test("doctor finds nothing wrong with a stock install", async () => {
  const { status, output } = await run(config, "doctor");
  expect(status, output).toBe(0);
});

test("init names the settings that no store shows, and each keeps the verdict open", async () => {
  const unset = join(tempFolder("config"), "sessctl.yaml");
  const { output } = await sessctl(["init", "--database", app.database, "--yes", "--name", "app", "--config", unset]);
  expect(output).toContain("cookieCache, secondaryStorage");
  expect(parse(readFileSync(unset, "utf8")).apps.app.profile).toBe("better-auth");

  const { json } = await offboard(unset, ALICE);
  expect(json.verdict).toBe("open");
  expect(exposuresOf(json)).toEqual({
    "cookie-cache-undeclared": expect.objectContaining({ remedy: expect.stringContaining("options.cookieCache") }),
    "secondary-storage-undeclared": expect.objectContaining({
      remedy: expect.stringContaining("options.secondaryStorage"),
    }),
  });
});

test("what the app's own ban leaves working is closed", async () => {
  const alice = await signedIn(app, "alice");
  await asAdmin("/admin/ban-user");
  // Replaying the invitation would use it up.
  const reusable = alice.filter(({ name }) => name !== "invitation");
  expect(await working(reusable)).toEqual(expect.arrayContaining(["reset link", "impersonation", "API key"]));
  await close();
  expect(await working(alice)).toEqual([]);
  await expectAllWork(malice);
});

test("a ban with an end is made lasting, since the next login would lift it", async () => {
  await app.query("update user set banned = 1, banExpires = '2020-01-01T00:00:00.000Z' where id = ?", [app.ids.alice]);
  expect((await close()).account.enabled).toBe(true);
  expect(await rowOf("alice")).toMatchObject({ banned: 1, banExpires: null, role: "user" });
  expect(await (await app.magicLink("alice")).works()).toBe(false);
  expect(await rowOf("malice")).toMatchObject({ banned: 0, role: "admin" });
});

test("a password set through a reset link during the ban is found by verify", async () => {
  await close();
  expect(await app.forgotPassword("alice")).toBe(true);
  expect((await app.tryPassword("alice")).status).toBe(403);
  expect((await run(config, "verify", ALICE)).json.verdict).toBe("open");
  expect((await run(config, "verify", ALICE, "--fix", "--yes", "--settle", "0s")).json.verdict).toBe("closed");
  await app.reEnable("alice");
  expect((await app.tryPassword("alice")).status).toBe(401);
});

test("the user's row stays, so the address cannot sign up again", async () => {
  await close();
  const body = { name: "alice", email: ALICE, password: "Another-horse-8" };
  expect((await app.call(app.browser(), "/sign-up/email", body)).status).toBe(422);
});

test("restore gives back the role, the membership and the seat, and no credential", async () => {
  const alice = await signedIn(app, "alice");
  const before = await seats();
  await close();
  await close();
  expect(await seats()).toBe(before - 1);

  const restored = await run(config, "restore", ALICE, "--yes", "--settle", "0s");
  expect(restored.status, restored.output).toBe(0);
  expect(await seats()).toBe(before);
  expect(await working(alice)).toEqual([]);
  expect(await app.forgotPassword("alice")).toBe(true);
  const client = await app.logIn("alice");
  expect(await app.must(client, "/organization/list")).toMatchObject([{ name: "Acme" }]);
  expect((await app.must(client, "/admin/list-users")).total).toBeGreaterThan(1);
  await expectAllWork(malice);
});

test("an organization that loses its only owner is an exposure, until it has another", async () => {
  const body = { name: "Skunkworks", slug: "skunkworks" };
  const { id } = await app.must(await app.logIn("alice"), "/organization/create", body);
  const { json } = await offboard(config, ALICE);
  expect(json.verdict).toBe("open");
  expect(exposuresOf(json).organization.summary).toContain("Skunkworks");

  const heir = [id, app.ids.malice];
  await app.query(
    "insert into member (id, organizationId, userId, role, createdAt) values ('heir', ?, ?, 'owner', datetime())",
    heir,
  );
  expect((await run(config, "verify", ALICE)).status).toBe(0);
});

test("an organization's own API key is kept, and reported as possibly copied", async () => {
  const client = await app.logIn("alice");
  const organization = await app.must(client, "/organization/create", { name: "Annex", slug: "annex" });
  const { id } = await app.must(client, "/api-key/create", {});
  await app.query("update apikey set referenceId = ? where id = ?", [organization.id, id]);
  const own = await initApp(app, { cookieCache: false, secondaryStorage: false });
  const { json } = await offboard(own, ALICE);
  expect(json.verdict).toBe("open");
  expect(exposuresOf(json)[`organization-keys-${organization.id}`].summary).toContain("Annex");
  expect(await app.query("select id from apikey where id = ?", [id])).toHaveLength(1);
});

test("revoking sessions ends impersonations too, and leaves the account and its API key usable", async () => {
  const alice = await signedIn(app, "alice");
  const { json, output } = await run(config, "revoke", "--user", ALICE, "--sessions", "--yes", "--settle", "0s");
  expect(json.verdict, output).toBe("closed");
  const lasting = alice.filter(({ name }) =>
    ["password", "session", "bearer", "impersonation", "API key"].includes(name),
  );
  expect(await working(lasting)).toEqual(["password", "API key"]);
  await expectAllWork(malice);
});

test("purge takes what has expired, and keeps an API key with no expiry", async () => {
  const alice = await signedIn(app, "alice");
  await app.must(await app.logIn("alice"), "/api-key/create", { name: "old", expiresIn: 86_400 });
  const expire = async (table, where) =>
    (await app.query(`update ${table} set expiresAt = '2020-01-01T00:00:00.000Z' where ${where} returning id`)).length;
  const id = `'${app.ids.alice}'`;
  const expired = {
    sessions: await expire("session", `userId = ${id}`),
    "api-keys": await expire("apikey", "name = 'old'"),
    links: await expire("verification", `value = ${id}`),
    "device-codes": await expire("deviceCode", `userId = ${id}`),
  };
  const { status, json, output } = await run(config, "purge");
  expect(status, output).toBe(0);
  expect(removedIn(json.apps[0].sources)).toEqual(expired);
  await expectAllWork([...alice.filter(({ name }) => ["API key", "magic link"].includes(name)), ...malice]);
});

test("a provider's link is deleted, and the provider is named until that is accepted", async () => {
  const [login, other] = [app.providerLogin("alice"), app.providerLogin("malice")];
  await expectAllWork([login, other]);
  const { json, output } = await offboard(config, ALICE);
  expect(json.verdict, output).toBe("open");
  const { id, remedy } = exposuresOf(json).sso;
  expect(id).toBe(`app/sso/acme-id/${app.ids.alice}`);
  expect(remedy).toContain("acme-id");
  expect(await app.query("select userId from account where providerId = 'acme-id'")).toEqual([
    { userId: app.ids.malice },
  ]);
  expect((await run(config, "verify", ALICE)).json.verdict).toBe("open");
  expect((await run(config, "accept", id, "--reason", "Disabled there")).status).toBe(0);
  expect((await run(config, "verify", ALICE)).json.verdict).toBe("closed");

  expect(await working([login, other])).toEqual(["provider"]);
  expectNoSecrets(config, [login], [output]);
  await app.reEnable("alice");
  expect(await login.works(), "as the exposure warns").toBe(true);
});

test("--id reaches the impersonation and the keys that the app's remove-user leaves behind", async () => {
  await app.rehire("admin");
  const userId = app.ids["guest-alice"];
  await asAdmin("/admin/set-role", { userId, role: "admin" });
  const client = await app.logIn("guest-alice");
  await app.must(client, "/api-key/create", {});
  await app.must(client, "/admin/impersonate-user", { userId: app.ids.customer });
  await asAdmin("/admin/remove-user", { userId });
  expect(await app.isSignedIn("customer", client.snapshot())).toBe(true);

  const { json, output } = await offboard(config, "guest", "--id", `app=${userId}`);
  expect(json.verdict, output).toBe("closed");
  expect(removedIn(targetOf(json).steps)).toMatchObject({ sessions: 1, "api-keys": 1 });
  expect(await app.isSignedIn("customer", client)).toBe(false);
  await expectAllWork(malice);
});
