// Profiles as files: the shipped ones, a user's own, what such a file may not hold, and the `profile` commands.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { loadProfile, shippedProfiles } from "../../../src/config/profiles.ts";
import { sessctl } from "../../support/cli.ts";
import { tempFolder } from "../../support/process.ts";
import { sample } from "../../support/samples.ts";

const page = readFileSync("docs/guides/write-a-profile.md", "utf8");
const [WIKI, SAMPLE] = ["yaml", "sql"].map((kind) => page.split(`\`\`\`${kind}\n`)[1].split("```")[0]);

/** A folder with the manual's profile and its sample. */
function desk(profile = WIKI, sample = SAMPLE) {
  const cwd = tempFolder("profile");
  writeFileSync(join(cwd, "wiki.yaml"), profile);
  writeFileSync(join(cwd, "wiki.sample.sql"), sample);
  return { cwd, file: join(cwd, "wiki.yaml"), run: (...args: string[]) => sessctl([...args, "--json"], { cwd }) };
}

test("the registry equals the folder, and the published schema accepts each file", async () => {
  const files = (await shippedProfiles()).filter(({ file }) => file);
  const inFolder = readdirSync("profiles").filter((name) => name.endsWith(".yaml"));
  expect(files.map(({ name }) => `${name}.yaml`).sort()).toEqual(inFolder.sort());
  const validate = new Ajv({ allowUnionTypes: true }).compile(
    JSON.parse(readFileSync("dist/profile.schema.json", "utf8")),
  );
  for (const text of [WIKI, ...files.map(({ file }) => file.text)]) {
    expect(validate(parse(text, { merge: true })), JSON.stringify(validate.errors)).toBe(true);
  }
  expect(validate({ ...parse(WIKI), colour: "red" })).toBe(false);
});

test("a copy of a shipped profile works as the user's own", async () => {
  const { cwd, run } = desk();
  writeFileSync(join(cwd, "mine.yaml"), (await sessctl(["profile", "show", "gitea"], { cwd })).stdout);
  expect(readFileSync(join(cwd, "mine.yaml"), "utf8")).toBe(readFileSync("profiles/gitea.yaml", "utf8").trimEnd());
  const { json, output } = await run("profile", "test", "./mine.yaml");
  expect(json.verdict, output).toBe("pass");
});

test("the manual's profile passes its test", async () => {
  const { status, json, output } = await desk().run("profile", "test", "wiki.yaml");
  expect([status, json.untested, json.steps.length], output).toEqual([0, [], 5]);
});

test.each([
  ["a table that is left out", WIKI.replace(/ {2}api-keys:.*?\n(?= {2}\w)/s, ""), SAMPLE, "unmapped/w_api_keys"],
  [
    "an edit that reaches the bystander",
    WIKI,
    `${SAMPLE} create trigger t after update on w_users when new.id = 2 begin update w_users set password = 'x' where id = 21; end;`,
    "a row of malice@example.test in w_users was changed",
  ],
])("profile test fails for %s", async (_what, profile, sample, problem) => {
  const { status, output } = await desk(profile, sample).run("profile", "test", "wiki.yaml");
  expect([status, output]).toEqual([1, expect.stringContaining(problem)]);
});

test("a sample cannot write a file", async () => {
  const { cwd, run } = desk();
  writeFileSync(join(cwd, "wiki.sample.sql"), `${SAMPLE} vacuum into '${cwd}/copy.db';`);
  expect((await run("profile", "test", "wiki.yaml")).status).toBe(2);
  expect(readdirSync(cwd)).not.toContain("copy.db");
});

const HEAD =
  "profile: 1\nname: mine\noptions: { key: { type: text, about: a key, secret: true }, kind: { type: text, about: a kind } }\n";
const source = (keys: string) => `sources:\n  s: { kind: token, owner: id, ${keys} }`;

test.each([
  [
    `stores: { data: file }\n${source('file: "{data}", stop: [id], start: [id]')}`,
    ":6: sources.s.stop: a profile holds no command",
  ],
  [source("folder: /etc, format: json"), ":5: sources.s.folder: a profile holds no address"],
  [source('redis: "redis://127.0.0.1", prefix: s, format: json'), ":5: sources.s.redis: a profile holds no address"],
  [source('table: t, database: "sqlite:other.db"'), ":5: sources.s.database: a profile holds no address"],
  ['stores: { sessions: "redis://127.0.0.1" }', ":4: stores.sessions: expected"],
  ["stores: { url: redis }", ":4: stores.url: this name is taken"],
  [`newPassword: "\${file:key}"`, ":4: newPassword: a profile holds no ${"],
  ['newPassword: "Use {key}"', ":4: newPassword: {key} is secret"],
  [source('table: t, where: { type: "{kind}" }'), ":5: sources.s.where.type: {kind} may be unset"],
  [source('table: "{prefx}t"'), ":5: sources.s.table: {prefx} is not one of the profile's options"],
  [source("table: t, colour: red"), ":5: sources.s.colour: unknown key"],
  ["exposures:\n  e: { note: n, when: { sql: x } }", ":5: exposures.e.when.sql: unknown key; expected one of exists"],
  ["exposures:\n  e: { note: n, when: { option: { knd: a } } }", ':5: exposures.e.when.option: "knd" is not one of'],
  ["exposures:\n  e: { summary: s }", ":5: exposures.e.remedy: missing"],
  ["code: ./mine.js", ":4: code: expected"],
  ["code: proxmox", ":4: code: expected a shipped profile"],
  [
    "settings: { files: [../x.ini], format: ini, has: a, database: {} }",
    ":4: settings.files.0: expected a path inside",
  ],
])("%s is refused with file, line and key", async (text, message) => {
  const { file } = desk(HEAD + text);
  await expect(loadProfile(file)).rejects.toThrow(file + message);
});

test.each([
  ["env", ".env", "KIND=sqlite\nNAME=data/wiki.db\nLIFE=600", "KIND NAME LIFE"],
  ["ini", "a.ini", "[db]\nkind = sqlite ; why\nname = data/wiki.db\n[jwt]\nlife = 600", "db.kind db.name jwt.life"],
  [
    "json",
    "a.json",
    '{\n\t"db": {"kind": "sqlite", "name": "data/wiki.db"},\n\t"life": 600\n}',
    "db.kind db.name life",
  ],
  ["yaml", "a.yml", "a: &a {kind: sqlite3}\ndb: {<<: *a, name: data/wiki.db}\nlife: 600", "db.kind db.name life"],
  ["php", "a.php", "<?php $kind = 'sqlite'; $name = 'data/' . 'wiki.db'; define('LIFE', 10 * 60);", "$kind $name LIFE"],
  [
    "php",
    "b.php",
    "<?php $D['kind'] = 'sqlite'; $D['name'] = 'data/wiki.db'; $D['x'] = f(); $D['t'] = 600;",
    "$D.kind $D.name $D.t",
  ],
  ["python", "a.py", "DB = {'kind': 'sqlite', 'name': 'data/wiki.db'}\nLIFE = 10 * 60", "DB.kind DB.name LIFE"],
])("a profile reads settings in %s", async (format, name, text, keys) => {
  const [kind, database, life] = keys.split(" ");
  const settings = `settings: { files: [${name}], format: ${format}, has: ${kind}, database: { engine: ${kind}, name: ${database} },
    options: { life: { key: ${life}, as: seconds } } }`;
  const { cwd, file } = desk(`profile: 1\nname: mine\noptions: { life: { type: duration, about: a } }\n${settings}`);
  const { recognise } = await loadProfile(file);
  expect(recognise.readSettings(cwd)).toBeUndefined();
  writeFileSync(join(cwd, name), text);
  expect(recognise.readSettings(cwd)).toMatchObject({
    database: `sqlite:${cwd}/data/wiki.db`,
    options: { life: "600s" },
  });
});

test("init reads the folder, each run reads it again, and the journal has the profile's hash", async () => {
  const { cwd, run } = desk();
  mkdirSync(join(cwd, "site/conf"), { recursive: true });
  const db = new Database(join(cwd, "site/wiki.db"));
  onTestFinished(() => void db.close());
  db.exec(SAMPLE);
  const ini = (name: string) =>
    writeFileSync(join(cwd, "site/conf/wiki.ini"), `[db]\ntype = sqlite\nname = ${name}\nprefix = w_`);
  ini("wiki.db");
  const made = await run("init", "site", "--profile", "wiki.yaml", "--yes");
  expect(made.json.notes.join(), made.output).toContain("tokenLife");
  const config = join(cwd, "sessctl.yaml");
  expect(parse(readFileSync(config, "utf8")).apps.site).toMatchObject({
    profile: "./wiki.yaml",
    options: { prefix: "w_" },
  });

  const malice = () => db.prepare("select * from w_users join w_api_keys on user_id = 21 and w_users.id = 21").all();
  const before = malice();
  const offboard = async () => (await run("offboard", "alice", "--yes", "--settle", "0s")).json;
  const open = await offboard();
  expect(open.apps[0].targets[0].exposures.map(({ id }) => id)).toContain("site/token-life-undeclared");
  expect([malice(), db.prepare("select members from w_groups").pluck().get()]).toEqual([before, 2]);
  const hash = createHash("sha256").update(WIKI).digest("hex");
  const started = (await run("log")).json.entries.find(({ event }) => event === "run.started");
  expect(started.data.profiles).toEqual({ site: { name: "wiki", hash } });

  ini("moved.db");
  expect((await offboard()).verdict).toBe("unknown");
});

test("a table that the config names is never taken for the profile's model of that name", async () => {
  const { change, db } = sample("authjs", {
    sql: `alter table User rename to a_user; alter table Account rename to a_account; alter table Session rename to a_session;
      create table account (userId text, token text primary key); insert into account values ('2', 'a'), ('21', 'm')`,
    entry: { options: { tablePrefix: "a_" }, sources: { own: { kind: "token", table: "account", owner: "userId" } } },
  });
  await change("offboard", "alice@example.test");
  expect(db.prepare("select userId from account").pluck().all()).toEqual(["21"]);
});
