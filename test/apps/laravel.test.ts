import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { project } from "../kit/settings/project.ts";
import { sessctl } from "../support/cli.ts";
import { initConfig } from "../support/init.ts";
import { sqliteFile } from "../support/sqlite-file.ts";

const ALICE = "alice@example.test";
const SCHEMA = `
  create table users (id integer primary key, email text, password text, remember_token text, google_id text);
  insert into users (id, email) values (2, '${ALICE}'), (21, 'malice@example.test');`;

const login = (guard) => `login_${guard}_${"5".repeat(40)}`;

/** Each session is a file, named after its letter. */
function site({ sessions = { z: { [login("web")]: 21 } }, options = {}, sql = "" }) {
  const shop = { profile: "laravel", database: sqliteFile(SCHEMA + sql), sessions: "store", options };
  const files = Object.entries(sessions).map(([letter, body]) => [`store/${letter.repeat(40)}`, JSON.stringify(body)]);
  const cwd = project({
    "sessctl.yaml": stringify({ version: 1, apps: { shop } }),
    "store/.gitignore": "",
    ...Object.fromEntries(files),
  });
  const run = (...args) => sessctl([...args, "--json"], { cwd });
  return {
    run,
    change: (...args) => run(...args, "--yes", "--settle", "0s"),
    left: () => readdirSync(join(cwd, "store")).flatMap((name) => (name.length === 40 ? name[0] : [])),
  };
}

describe("a session with two guards", () => {
  const sessions = {
    a: { [login("web")]: 21, [login("admin")]: 2 },
    b: { [login("web")]: 2, [login("admin")]: 7 },
    c: { [login("web")]: 21, [login("admin")]: 7 },
  };

  test("is unknown if her id is on a guard that the config does not place", async () => {
    const { change, left } = site({ sessions });
    const { json, output } = await change("offboard", ALICE);
    expect([json.verdict, left()]).toEqual(["unknown", ["a", "c"]]);
    expect(json.apps[0].unreadable).toMatchObject([{ count: 1 }]);
    expect(output).toContain("options.guards");
  });

  test.each([
    [["web"], ["a", "c"]],
    [["web", "admin"], ["c"]],
  ])("is settled by guards: %j", async (guards, kept) => {
    const { change, left } = site({ sessions, options: { guards } });
    expect([(await change("offboard", ALICE)).json.verdict, left()]).toEqual(["closed", kept]);
  });
});

test("a session that waits for her second factor is hers", async () => {
  const waiting = (id) => ({ _token: "t", login: { id, remember: true } });
  const { change, left } = site({ sessions: { a: waiting(2), b: waiting(21), c: { login: "2" } } });
  expect([(await change("offboard", ALICE)).json.verdict, left()]).toEqual(["closed", ["b", "c"]]);
});

test("reset links in the cache outlive revoke, and hold up restore, until they expire", async () => {
  const { change } = site({ options: { resetDriver: "cache", resetLifetime: "60m" } });
  const revoked = await change("revoke", "--user", ALICE, "--tokens");
  expect(revoked.json.verdict, revoked.output).toBe("closing");
  expect((await change("offboard", ALICE)).json.verdict).toBe("closed");
  expect(await change("restore", ALICE)).toMatchObject({
    status: 2,
    output: expect.stringMatching(/cache.*Wait until/),
  });
  expect((await change("restore", ALICE, "--force")).status).toBe(0);
});

test("init sees that reset links are in the cache", async () => {
  const folder = project({
    artisan: "",
    ".env": `DB_DATABASE=${sqliteFile(`${SCHEMA} create table migrations (migration, batch)`).slice("sqlite:".length)}`,
    "config/auth.php": "<?php return ['passwords' => ['users' => ['driver' => 'cache', 'expire' => 30]]];",
  });
  const { apps } = parse(readFileSync(await initConfig([folder, "--name", "shop"]), "utf8"));
  expect(apps.shop.options).toMatchObject({ resetDriver: "cache", resetLifetime: "30m" });
});

test("a provider that was accepted before a restore is reported at the next offboarding", async () => {
  const { run, change } = site({ sql: "update users set google_id = 'g' || id;" });
  for (const [name, id] of Object.entries({ alice: 2, malice: 21 })) {
    await change("offboard", `${name}@example.test`);
    await run("accept", `shop/sso/google/${id}`, "--reason", "suspended there");
  }
  const { entries } = (await run("log", "--user", ALICE)).json;
  expect(entries.flatMap(({ event, data }) => (event === "finding.accepted" ? data.id : []))).toEqual([
    "shop/sso/google/2",
  ]);
  expect((await change("restore", ALICE)).status).toBe(0);
  expect((await change("offboard", ALICE)).json.verdict).toBe("open");
  expect((await run("verify", "malice@example.test")).json.verdict).toBe("closed");
});
