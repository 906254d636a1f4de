import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { project } from "../../../kit/settings/project.ts";
import { sessctl } from "../../../support/cli.ts";
import { startDemo } from "../../../support/demo.ts";
import { sqliteFile } from "../../../support/sqlite-file.ts";

const now = Math.floor(Date.now() / 1000);
const SCHEMA = `
  create table users (id integer primary key, username text, password text, active integer, authz_version integer);
  insert into users values (2, 'alice', 'x', 1, 0), (21, 'malice', 'x', 1, 0);
  create table api_tokens (id integer primary key, user_id integer, token text, expires_at integer);
  insert into api_tokens values (1, 2, 'token-of-alice', ${now + 600});`;
const accounts = { table: "users", id: "id", names: ["username"], disable: { active: 0 }, password: "password" };
const tokens = {
  kind: "token",
  table: "api_tokens",
  owner: "user_id",
  expires: { field: "expires_at", as: "seconds" },
};
const sessions = { kind: "session", folder: "store", format: "json", owner: "uid" };

/** A sound app, but for what is passed. */
function site({ sql = "", app = {}, sources = {}, files = {} } = {}) {
  const shop = {
    profile: "custom",
    database: sqliteFile(SCHEMA + sql),
    accounts: { ...accounts, bump: "authz_version" },
    sources: { tokens, sessions, ...sources },
    ...app,
  };
  const cwd = project({
    "sessctl.yaml": stringify({ version: 1, apps: { shop } }),
    "store/session-of-alice": JSON.stringify({ uid: 2, seen: now, seenMs: now * 1000 }),
    "store/visitor": "{}",
    ...files,
  });
  chmodSync(join(cwd, "sessctl.yaml"), 0o600);
  const run = (...args: string[]) => sessctl(args, { cwd });
  const doctor = async () => {
    const { status, json, output } = await run("doctor", "--json");
    expect(output).not.toMatch(/-of-alice|hunter2/);
    const findings = [json, ...json.apps].flatMap((part) => part.findings);
    return { status, findings, ids: findings.map(({ id }) => id), sources: json.apps[0].sources };
  };
  return { cwd, run, doctor, database: shop.database.slice("sqlite:".length) };
}

test("finds nothing in the running demo app", async () => {
  const app = await startDemo();
  onTestFinished(app.stop);
  await app.signIn("alice");
  const run = await sessctl(["doctor", "--config", app.config]);
  expect(run.status, run.output).toBe(0);
  expect(run.stdout).toMatch(/portal\.db: connected.*No findings\./s);
});

test("counts each source's entries, and changes nothing in the app", async () => {
  const { cwd, database, doctor } = site();
  const before = readFileSync(database);
  const { status, sources } = await doctor();
  expect(status).toBe(0);
  expect(sources.map(({ source, counts, writable }) => [source, ...Object.values(counts), writable])).toEqual([
    ["enabled", 2, 2, 0, 0, true],
    ["password", 2, 2, 0, 0, true],
    ["tokens", 1, 1, 0, 0, true],
    ["sessions", 2, 1, 1, 0, true],
  ]);
  expect(readFileSync(database).equals(before)).toBe(true);
  // The journal now remembers the session store, and logs nothing.
  expect((await sessctl(["verify"], { cwd })).stderr).toContain("there is no ledger");
});

const mapped = (change) => ({ sources: { sessions: { ...sessions, ...change } } });
const seen = (field, as) => mapped({ lastUsed: { field, as } });
const renamed = (table, column) => ({ sql: `alter table ${table} rename ${column} to other;` });

test.each([
  ["a dropped table", { sql: "drop table api_tokens;" }, 1, "source/tokens", /api_tokens.*upgrade/],
  ["a renamed owner", renamed("api_tokens", "user_id"), 1, "source/tokens", /user_id/],
  ["a renamed time", renamed("api_tokens", "expires_at"), 1, "source/tokens", /expires_at/],
  ["a renamed password", renamed("users", "password"), 1, "source/password", /"password"/],
  ["a renamed counter", renamed("users", "authz_version"), 1, "write", /authz_version/],
  ["a renamed login", renamed("users", "username"), 1, "accounts", /username/],
  ["a missing database", { app: { database: "sqlite:gone.db" } }, 3, "connection/1", /gone\.db/],
  ["a missing folder", mapped({ folder: "gone" }), 3, "source/sessions", /gone/],
  ["an unreadable entry", { files: { "store/torn": "{" } }, 3, "unreadable/sessions", /1 of the 3/],
  ["an empty session store", mapped({ prefix: "sess_" }), 1, "empty/sessions", /store.*Sign in/],
  ["a wrong owner", mapped({ owner: "id" }), 1, "nobody/sessions", /None of the 2/],
  ["an owner of no account", mapped({ owner: "seen" }), 1, "nobody/sessions", /owner/],
  ["dates near 1970", seen("seen", "milliseconds"), 1, "dates/sessions", /1970.*as: seconds/],
  ["dates far ahead", seen("seenMs", "seconds"), 1, "dates/sessions", /unit/],
  ["a time that no entry has", seen("last", "seconds"), 1, "dates/sessions", /lastUsed/],
  ["text as seconds", { sql: "update api_tokens set expires_at = '2030-01-01 10:00';" }, 1, "dates/tokens", /datetime/],
  ["an unmapped table", { sql: "create table api_keys (user_id, secret);" }, 1, "unmapped/api_keys", /ignore/],
  ["an unmapped column", { sql: "alter table users add api_token text;" }, 1, "unmapped/users.api_token", /ignore/],
  ["a doubt of init", { app: { unsure: { teams: "it may hold rights" } } }, 1, "unmapped/teams", /may hold rights/],
  ["a wrong probe", { app: { probe: { url: "shop", password: "hunter2" } } }, 1, "probe", /yaml:\d+.*probe\.url/],
])("reports %s, and how to fix it", async (_what, flaw, status, code, words) => {
  const report = await site(flaw).doctor();
  expect([report.status, report.ids]).toEqual([status, [`shop/${code}`]]);
  expect(`${report.findings[0].summary} ${report.findings[0].remedy}`).toMatch(words);
});

test("an empty session table beside a store in use is no finding, and a prefix that has shown no session is one", async () => {
  const rows = { kind: "session", table: "logins", owner: "user_id" };
  const sources = { rows, old: { ...sessions, prefix: "old_" } };
  expect((await site({ sql: "create table logins (user_id);", sources }).doctor()).ids).toEqual(["shop/unproven/old"]);
});

test("a bad config is refused with its line", async () => {
  const run = await site({ app: { sorces: {} } }).run("doctor");
  expect(run).toMatchObject({ status: 2, stderr: expect.stringMatching(/sessctl\.yaml:\d+: .*sorces/) });
});

test("an accepted finding stays in the report and no longer fails it", async () => {
  const { run } = site({ sql: "create table api_keys (user_id, secret);" });
  expect((await run("accept", "shop/unmapped/api_keys", "--reason", "for outgoing calls")).status).toBe(0);
  expect(await run("doctor")).toMatchObject({ status: 0, stdout: expect.stringContaining("for outgoing calls") });
});

describe("permissions", () => {
  test("of the journal, its key and the config", async () => {
    const { cwd, run, doctor } = site();
    await run("offboard", "alice", "--yes", "--settle", "0s");
    expect((await doctor()).ids.filter((id) => !id.startsWith("shop/"))).toEqual([]);
    for (const name of ["sessctl.yaml", ".sessctl", ".sessctl/key", ".sessctl/journal.db"])
      chmodSync(join(cwd, name), 0o777);
    const { findings } = await doctor();
    expect(findings.map(({ remedy }) => remedy.replace(/ \/.*\//, " "))).toEqual(
      expect.arrayContaining([
        "chmod o-w sessctl.yaml",
        "chmod 600 journal.db",
        "chmod 600 key",
        "chmod go-w .sessctl",
      ]),
    );
  });

  test("of a password", async () => {
    const { cwd, doctor } = site({
      app: { url: "https://monitor:hunter2@localhost", protect: [`\${file:secrets/name}`] },
      files: { "secrets/name": "root" },
    });
    for (const name of ["secrets/name", "sessctl.yaml"]) chmodSync(join(cwd, name), 0o644);
    expect((await doctor()).ids).toEqual(["mode-of-config-password", "mode-of-secret/secrets/name"]);
  });
});
