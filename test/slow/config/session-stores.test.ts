// A session store counts once it has shown a session of a known account.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sessctl } from "../../support/cli.ts";
import { sample } from "../../support/samples.ts";

const OFFBOARD = ["offboard", "alice@example.test", "--yes", "--settle", "0s"];
const REVOKE = ["revoke", "--user", "alice@example.test", "--sessions", "--yes", "--settle", "0s"];

async function isUnproven({ cwd }, args = OFFBOARD) {
  const { json, output } = await sessctl([...args, "--json"], { cwd });
  expect(json.apps[0].errors, output).toEqual([]);
  return json.apps[0].targets[0].exposures.some(({ id }) => id.startsWith("app/unproven/"));
}

test.each([
  ["an empty table", "laravel", { sql: "delete from sessions" }],
  ["a wrong owner", "express-session", { entry: { options: { owner: "user.id" } } }],
  ["another app's sessions", "express-session", { sql: `update sessions set sess = '{"passport":{"user":77}}'` }],
  ["a wrong owner in files", "php", { entry: { options: { owner: "uid" } } }],
])("%s is an exposure", async (_what, profile, changes) => {
  const app = sample(profile, changes);
  const malices = app.malicesRows();
  expect(await isUnproven(app)).toBe(true);
  expect(app.malicesRows()).toEqual(malices);
});

test("somebody else's session is enough", async () => {
  expect(await isUnproven(sample("laravel", { sql: "delete from sessions where user_id = 2" }))).toBe(false);
});

test.each([[["doctor"]], [["inspect", "malice"]], [["revoke", "--all", "--sessions", "--yes", "--settle", "0s"]]])(
  "the journal remembers what %j saw, for that owner only",
  async (args) => {
    const app = sample("express-session");
    await sessctl(args, { cwd: app.cwd });
    app.db.exec("delete from sessions");
    expect(await isUnproven(app)).toBe(false);
    const config = join(app.cwd, "sessctl.yaml");
    writeFileSync(config, readFileSync(config, "utf8").replace("passport.user", "user.id"));
    expect(await isUnproven(app)).toBe(true);
  },
);

test("init remembers too, and its journal is no ledger to verify", async () => {
  const app = sample("laravel");
  writeFileSync(join(app.cwd, "sessctl.yaml"), "");
  await sessctl(["init", "--database", "app.db", "--name", "app"], { cwd: app.cwd });
  app.db.exec("delete from sessions");
  expect((await sessctl(["verify"], { cwd: app.cwd })).stderr).toContain("there is no ledger");
  expect(await isUnproven(app)).toBe(false);
});

test("an app that refuses a closed account's sessions needs the proof only to revoke", async () => {
  const app = sample("django", { sql: "delete from django_session" });
  expect([await isUnproven(app, REVOKE), await isUnproven(app)]).toEqual([true, false]);
});

test("WordPress keeps sessions with the account, and needs none", async () => {
  const app = sample("wordpress", { sql: "delete from wp_usermeta where meta_key = 'session_tokens'" });
  expect(await isUnproven(app, REVOKE)).toBe(false);
});
