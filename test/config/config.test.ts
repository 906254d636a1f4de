import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { configuredApps } from "../../src/config/apps.ts";
import { loadConfig } from "../../src/config/config.ts";
import { sessctl } from "../support/cli.ts";
import { estate, PEOPLE } from "../support/portal.ts";
import { tempFolder } from "../support/process.ts";

const CONFIG = `version: 1
apps:
  shop:
    profile: custom
    database: postgres://app:hunter2@127.0.0.1/shop
    accounts: { table: users, id: id, names: [name] }
    sources:
      tokens:
        kind: token
        table: tokens
        owner: user_id
        started: { field: created, as: seconds, limit: 8h }
`;

/** Nothing connects until an app is opened. */
async function load(text: string | Buffer, folder = tempFolder()) {
  writeFileSync(join(folder, "sessctl.yaml"), text);
  return (await configuredApps(loadConfig(join(folder, "sessctl.yaml")), [], Date.now))[0].config;
}

test.each([
  ["version: 1", "version: 2", ":1: version: expected 1"],
  ["apps:", "protected: [root]\napps:", ":2: protected: unknown key; expected one of version, journal"],
  ["custom", "drupal", ":4: apps.shop.profile: expected one of"],
  ["postgres:", "oracle:", ":5: apps.shop.database: "],
  ["hunter2", `\${SESSCTL_TEST_UNSET}`, ":5: apps.shop.database: the environment variable SESSCTL_TEST_UNSET is not"],
  ["names: [name]", "names: name", ":6: apps.shop.accounts.names: expected a list"],
  ["        owner: user_id\n", "", ":8: apps.shop.sources.tokens.owner: expected a field"],
  ["kind: token", "kind: tokens", ":9: apps.shop.sources.tokens.kind: expected one of grant, password, token"],
  ["table: tokens", "tabel: tokens", ":10: apps.shop.sources.tokens.tabel: unknown key"],
  ["table: tokens", "folder: tokens", ":8: apps.shop.sources.tokens.format: expected one of json"],
  ["table: tokens", "table: tokens\n        table: other", ":11: not valid YAML (duplicate key)"],
  [
    "table: tokens",
    "file: a.json\n        stop: systemctl stop app",
    ":11: apps.shop.sources.tokens.stop: expected a list",
  ],
  ["limit: 8h", "limit: 8", ":12: apps.shop.sources.tokens.started.limit: expected a duration"],
  ["    database", "\tdatabase", ":5: not valid YAML"],
])("with %j written as %j, the error has the file, line, key and cause, and no password", async (from, to, message) => {
  const error = await load(CONFIG.replace(from, () => to)).catch((thrown) => thrown);
  expect(error.message).toContain(`sessctl.yaml${message}`);
  expect(error.message).not.toContain("hunter2");
});

test.each(["\r\n", "\r"])("a BOM, comments and lines that end in %j change nothing", async (end) => {
  expect(await load(`\ufeff# ours\n---\n${CONFIG}\n\n`.replaceAll("\n", `  ${end}`))).toEqual(await load(CONFIG));
});

test("a config in UTF-16 is refused as such", async () => {
  await expect(load(Buffer.from(`\ufeff${CONFIG}`, "utf16le"))).rejects.toThrow("is not UTF-8 text");
});

test("a password from a variable or a file may hold any character", async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, "password"), "p@ss/#$&\n");
  vi.stubEnv("SESSCTL_TEST_PASSWORD", "p@ss/#$&");
  onTestFinished(vi.unstubAllEnvs);
  for (const reference of ["SESSCTL_TEST_PASSWORD", "file:password"]) {
    const { database } = await load(CONFIG.replace("hunter2", `\${${reference}}`), folder);
    expect(decodeURIComponent(new URL(database).password)).toBe("p@ss/#$&");
  }
});

test("the flag wins over the variable, and paths start at the config", async () => {
  const { root } = estate();
  const [cwd, config] = [tempFolder(), join(root, "sessctl.yaml")];
  const statusOf = async (flags: string[], SESSCTL_CONFIG?: string) =>
    (await sessctl(["inspect", "alice", ...flags], { cwd, env: { SESSCTL_CONFIG } })).status;
  expect([await statusOf([]), await statusOf([], config), await statusOf(["--config", config], "no")]).toEqual([
    2, 0, 0,
  ]);
});

test.for([
  ["{ profile: custom }", "apps.other.database: missing"],
  [`{ profile: django, database: "\${SESSCTL_TEST_UNSET}" }`, "SESSCTL_TEST_UNSET is not set"],
  [
    "{ profile: custom, database: 'sqlite:other.db', accounts: { table: users, id: id, names: [name] }, sources: { s: { kind: session, redis: 'redis://127.0.0.1/x', prefix: s, format: json, owner: u } } }",
    "must be a number",
  ],
])("a broken app keeps no other open (%#)", async ([entry, cause]) => {
  const { root, run, portal } = estate();
  const config = join(root, "sessctl.yaml");
  new Sqlite(join(root, "other.db")).exec("create table users (id integer primary key, name text)").close();
  writeFileSync(config, `${readFileSync(config, "utf8")}  other: ${entry}\n`);
  const bystander = portal.stateOf(PEOPLE.malice);

  const { status, json } = await run("offboard", "alice", "--yes", "--settle", "0s");
  expect(status).toBe(3);
  expect(json.apps.map(({ verdict }) => verdict)).toEqual(["closed", "unknown"]);
  expect(JSON.stringify(json.apps[1])).toContain(cause);
  expect(portal.stateOf(PEOPLE.malice)).toEqual(bystander);
  expect((await run("offboard", "alice", "--yes", "--app", "other")).status).toBe(2);
});
