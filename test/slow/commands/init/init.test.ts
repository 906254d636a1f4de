import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { project } from "../../../kit/settings/project.ts";
import { type Credential, working } from "../../../support/app.ts";
import { sessctl } from "../../../support/cli.ts";
import { type DemoApp, startDemo } from "../../../support/demo.ts";
import { initConfig } from "../../../support/init.ts";
import { tempFolder } from "../../../support/process.ts";
import { sessctlOnTerminal } from "../../../support/pty.ts";
import { sqliteFile } from "../../../support/sqlite-file.ts";

const read = (path) => readFileSync(path, "utf8");
const USERS = `create table users (id integer primary key, username text, password text, active integer);
  insert into users values (2, 'alice', '', 1), (21, 'malice', '', 1);
  create table sessions (id text primary key, user_id integer);
  insert into sessions values ('k3Qw9Lm2Xv8Rt5Yb1Nc7Hd4Js6Pf0GaU', 21);`;
const TEAMS = "create table team_members (team_id integer, user_id integer); insert into team_members values (1, 2);";

describe("on the demo app", () => {
  let app: DemoApp;
  let credentials: Record<string, Credential[]>;
  beforeAll(async () => {
    app = await startDemo();
    credentials = {
      alice: await app.signIn("alice"),
      malice: await app.signIn("malice"),
      admin: await app.signIn("admin"),
    };
  });
  afterAll(() => app.stop());

  test("drafts what the app's own mapping says, and writes nothing to the app", async () => {
    const before = readFileSync(join(app.folder, "portal.db"));
    const drafted = parse(read(await initConfig([app.folder, "--name", "portal"]))).apps.portal;
    const own = parse(read(app.config)).apps.portal;
    const { emails, created, ...accounts } = own.accounts;
    expect(drafted.accounts).toMatchObject({ ...accounts, names: ["username", "email"] });
    // Nothing in a database says which zone its times are in.
    const comparable = (sources) =>
      JSON.parse(JSON.stringify(Object.values(sources), (key, value) => (/zone|folder/.test(key) ? undefined : value)));
    expect(comparable(drafted.sources)).toEqual(expect.arrayContaining(comparable(own.sources)));
    expect(Object.keys(drafted.sources)).toHaveLength(5);
    expect(drafted.unsure).toBeUndefined();
    expect(readFileSync(join(app.folder, "portal.db")).equals(before)).toBe(true);
  });

  test("is all that offboard needs", async () => {
    const config = await initConfig(["--database", app.database, "--sessions", app.sessions]);
    for (const secret of credentials.alice.flatMap(({ secrets }) => secrets))
      expect(read(config)).not.toContain(secret);
    const run = await sessctl(["offboard", "alice", "--yes", "--settle", "0s", "--config", config]);
    expect(run.status, run.output).toBe(0);
    await app.reEnable("alice");
    expect(await working(credentials.alice)).toEqual([]);
    expect(await working(credentials.malice)).toHaveLength(credentials.malice.length);
  });
});

describe("an existing config", () => {
  const old =
    "# Ours\nversion:   1\napps:\n    old: {profile: custom}   # keep\n    # last of old\n\n# Who stays\nprotect: [ root ]";

  test.each([
    ["LF", old],
    ["CR", old.replaceAll("\n", "\r")],
    ["CRLF and a BOM", `\uFEFF${old.replaceAll("\n", "\r\n")}\r\n`],
  ])("keeps every byte, with %s", async (_how, text) => {
    const config = join(project({ "sessctl.yaml": text }), "sessctl.yaml");
    await initConfig(["--database", sqliteFile(USERS), "--name", "new"], config);
    const cut = text.indexOf("of old") + "of old".length;
    expect(read(config).startsWith(text.slice(0, cut))).toBe(true);
    expect(read(config).trimEnd().endsWith(text.slice(cut).trimEnd())).toBe(true);
    expect((await sessctl(["inspect", "alice", "--app", "new", "--config", config])).status).toBe(0);
  });

  test.each([
    "",
    "# note\n",
    "# note\nversion: 1\napps:\n",
    "# note\nversion: 1\napps: {}\n",
    "# note\n{version: 1, apps: {a: {}}}",
  ])("is completed when it is %j", async (text) => {
    const config = join(project({ "sessctl.yaml": text }), "sessctl.yaml");
    await initConfig(["--database", sqliteFile(USERS), "--name", "new"], config);
    expect(parse(read(config))).toMatchObject({ version: 1, apps: { new: { profile: "custom" } } });
    expect(read(config).includes("# note")).toBe(text !== "");
  });

  test.each([
    [old, /already has an app "old"/],
    ["apps: [", /not valid YAML/],
  ])("is left alone after a refusal", async (text, message) => {
    const cwd = project({ "sessctl.yaml": text });
    const run = await sessctl(["init", "--database", sqliteFile(USERS), "--name", "old"], { cwd });
    expect([run.status, read(join(cwd, "sessctl.yaml"))]).toEqual([2, text]);
    expect(run.stderr).toMatch(message);
  });
});

test("a reference is written as it was given", async () => {
  const [cwd, env] = [tempFolder(), { SHOP: sqliteFile(USERS) }];
  const run = await sessctl(["init", "--database", `\${SHOP}`, "--json"], { cwd, env });
  expect(run.json).toMatchObject({ command: "init", app: "app", profile: "custom", unsure: [] });
  expect(parse(read(join(cwd, "sessctl.yaml"))).apps.app.database).toBe(`\${SHOP}`);
});

test("a doubtful guess is commented out, and is an exposure until it is mapped or ignored", async () => {
  const config = await initConfig(["--database", sqliteFile(USERS + TEAMS)]);
  const drafted = read(config);
  const offboard = (text) => {
    writeFileSync(config, text);
    return sessctl(["offboard", "alice", "--yes", "--settle", "0s", "--config", config]);
  };
  expect(drafted).toMatch(/# Unsure: .*memberships.*\n +# team-members:/);
  expect(await offboard(drafted)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("team_members is not mapped"),
  });
  expect((await offboard(`${drafted}    ignore: [team_members]\n`)).status).toBe(0);
  expect((await offboard(drafted.replace(/# (?=team-members| {2}\w)/g, ""))).status).toBe(0);
});

test("sessions that were not found keep the verdict open", async () => {
  const config = await initConfig(["--database", sqliteFile(`${USERS} drop table sessions`)]);
  const run = await sessctl(["offboard", "alice", "--yes", "--settle", "0s", "--config", config]);
  expect(run).toMatchObject({ status: 1, stdout: expect.stringContaining("no --sessions") });
});

test.each([
  [["/no/such/folder"], 2, /does not exist/],
  [[], 2, /Add --database/],
  [["--database", "sqlite:missing.db"], 3, /missing\.db/],
  [["--database", "oracle://u:hunter2@h/db"], 2, /sqlite:/],
  [["--database", "OTHER"], 2, /no table .* looks like accounts/],
  [["--database", "USERS", "--option", "colour=red"], 2, /colour/],
  [["--database", "USERS", "--name", "../x"], 2, /a name has/],
  [["--database", "USERS", "--sessions", "nowhere"], 3, /cannot list/],
])("%j writes nothing", async (args, status, message) => {
  const files = { USERS: sqliteFile(USERS), OTHER: sqliteFile("create table t (a)") };
  const cwd = tempFolder();
  const run = await sessctl(["init", ...args.map((arg) => files[arg] ?? arg)], { cwd });
  expect([run.status, existsSync(join(cwd, "sessctl.yaml"))], run.output).toEqual([status, false]);
  expect(run.stderr).toMatch(message);
  expect(run.output).not.toContain("hunter2");
});

describe("settings that are computed", () => {
  const site = () => project({ "wp-config.php": "<?php define('DB_NAME', getenv('DB'));" });

  test("are named in the error", async () => {
    const run = await sessctl(["init", site(), "--yes"], { cwd: tempFolder() });
    expect(run).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("DB_NAME is computed at run time: add --database"),
    });
  });

  test("are asked for on a terminal, without showing a password", async () => {
    const run = sessctlOnTerminal(["init", site()], { cwd: tempFolder() });
    await run.see("DB_NAME is computed at run time");
    run.type("mysql://wp:hunter2@localhost/blog");
    await run.see("/blog");
    run.type("\x03");
    const { status, raw } = await run.end();
    expect(status).toBe(2);
    expect(raw).not.toContain("hunter2");
  });

  test("may not smuggle a reference into the config", async () => {
    const folder = project({ "wp-config.php": `<?php define('DB_NAME', 'a'); $table_prefix = '\${file:note.txt}';` });
    expect((await sessctl(["init", folder], { cwd: tempFolder() })).stderr).toMatch(/would expand/);
  });
});

test("with no arguments on a terminal it is a dialogue", async () => {
  const cwd = project({ "store/a.json": '{"user_id":2}' });
  const run = sessctlOnTerminal(["init"], { cwd });
  const answer = async (question, keys) => {
    await run.see(question);
    run.type(keys);
  };
  const status = "alter table users add role text; drop table sessions;";
  await answer("The app's folder", `${sqliteFile(USERS + TEAMS + status)}\r`);
  await answer("No table holds sessions", "store\r");
  await answer("users.role:", "\x1b[B\x1b[B\r");
  await answer("team_members:", "\x1b[B\r");
  await answer("A name for the app", "shop\r");
  expect(await run.end()).toMatchObject({ status: 0, screen: expect.stringContaining("Added shop") });
  const { shop } = parse(read(join(cwd, "sessctl.yaml"))).apps;
  expect(shop).toMatchObject({
    ignore: ["users.role"],
    sources: { "team-members": { kind: "grant" }, sessions: { folder: "store" } },
  });
  expect(shop.unsure).toBeUndefined();
  expect(statSync(join(cwd, "sessctl.yaml")).mode & 0o022).toBe(0);
});

test.each([
  ["file:./dev.db", 0],
  ["sqlite:///dev.db", 0],
  ["sqlite:////var/lib/shop/dev.db", 2],
  ["mongodb://127.0.0.1/shop", 2],
  [`\${ELSEWHERE}`, 2],
])("a SQLite file in the folder counts only if DATABASE_URL names it: %s", async (url, status) => {
  const database = readFileSync(sqliteFile(USERS).replace("sqlite:", ""));
  const cwd = project({ ".env.local": "PORT=1", ".env": `DATABASE_URL=${url}`, "prisma/dev.db": database });
  const run = await sessctl(["init", "--yes"], { cwd });
  expect([run.status, /add --database/i.test(run.stderr)]).toEqual([status, status === 2]);
});
