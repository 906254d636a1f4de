import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { project } from "../../../kit/settings/project.ts";
import { manage } from "../../../kit/settings/samples.ts";
import { sessctl } from "../../../support/cli.ts";
import { sessctlOnTerminal } from "../../../support/pty.ts";
import { SAMPLES } from "../../../support/samples.ts";
import { sqliteFile } from "../../../support/sqlite-file.ts";

const bytesOf = (sql) => readFileSync(sqliteFile(sql).replace("sqlite:", ""));
const appsIn = (cwd) => parse(readFileSync(join(cwd, "sessctl.yaml"), "utf8")).apps;
const edit = (path, from, to) => writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
const USERS = `create table users (id integer primary key, username text, password text, active integer);
  insert into users values (2, 'alice', '', 1), (21, 'malice', '', 1);`;
const SETTINGS = `import os\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': os.getenv('DB_FILE', 'dev.db')}}`;
const INI = `[database]\nDB_TYPE = sqlite3\nPATH = /data/gitea/gitea.db\n[server]\nAPP_DATA_PATH = /data/gitea
[session]\nPROVIDER = file\nPROVIDER_CONFIG = /data/gitea/sessions\n`;
const volume = () => ({
  "git/gitea/conf/app.ini": INI,
  "git/gitea/gitea.db": bytesOf(SAMPLES.gitea.sql),
  "git/gitea/sessions/.keep": "",
});
const stack = (more = "") =>
  project({
    ...volume(),
    "compose.yaml": `services:
  proxy: { image: nginx, volumes: ["./shop:/srv"] }
  worker: { build: ./shop, env_file: shop.env, volumes: ["./state:/state"] }
  shop: { build: ./shop, env_file: shop.env, volumes: ["./state:/state"], ports: ["8000:8000"] }
  git: { image: gitea/gitea, volumes: ["./git:/data"] }
${more}`,
    "shop.env": `DB_FILE=/state/\${STAGE}.db`,
    ".env": "STAGE=live",
    "shop/manage.py": manage,
    "shop/shop/settings.py": SETTINGS,
    "shop/dev.db": bytesOf(SAMPLES.django.sql),
    "state/live.db": bytesOf(SAMPLES.django.sql),
  });

describe("a compose file", () => {
  test("gives each of its apps once, and later runs notice a database that moved", async () => {
    const cwd = stack();
    const run = await sessctl(["init", ".", "--json"], { cwd });
    expect([run.status, run.json.others.length], run.output).toEqual([0, 1]);
    const { shop, git, ...rest } = appsIn(cwd);
    expect(rest).toEqual({});
    expect(shop).toMatchObject({ settings: "compose.yaml", service: "shop", database: "sqlite:state/live.db" });
    expect(git).toMatchObject({ database: "sqlite:git/gitea/gitea.db", sessions: "git/gitea/sessions" });
    expect([shop.overrides, git.overrides]).toEqual([undefined, undefined]);
    const inspect = (name) => sessctl(["inspect", name, "--app", "shop"], { cwd });
    expect((await inspect("alice")).output).not.toContain("compose.yaml");

    edit(join(cwd, ".env"), "live", "next");
    expect(await inspect("alice")).toMatchObject({ status: 3, stdout: expect.stringContaining("state/next.db") });
    expect(await inspect("nobody")).toMatchObject({ status: 2, stderr: expect.stringContaining("state/next.db") });
    const asked = sessctlOnTerminal(["offboard", "alice", "--app", "shop"], { cwd });
    await asked.see("state/next.db");
    await asked.see("Offboard alice?");
    asked.type("\x03");
    await asked.end();
  });

  test("names an app that cannot be added, and adds only that one the next time", async () => {
    const cwd = stack(
      `  db: { image: postgres }\n  wiki: { image: wiki, environment: ["DATABASE_URL=postgres://u:hunter2@db/wiki"] }`,
    );
    const first = await sessctl(["init", "."], { cwd });
    expect(first).toMatchObject({ status: 1, stdout: expect.stringContaining("db does not publish port 5432") });
    expect(first.output).not.toContain("hunter2");
    const second = await sessctl(["init", ".", "--database", sqliteFile(USERS)], { cwd });
    expect(second.status, second.output).toBe(0);
    expect(appsIn(cwd).wiki.overrides).toEqual({ database: "postgres://db:5432/wiki" });
  });

  test("is found from the folder of one of its apps", async () => {
    const cwd = stack();
    expect((await sessctl(["init", "shop"], { cwd })).status).toBe(0);
    expect(appsIn(cwd)).toEqual({ shop: expect.objectContaining({ database: "sqlite:state/live.db" }) });
  });

  test("never stands for the copy of a database in the folder that an image was built from", async () => {
    const cwd = stack();
    writeFileSync(join(cwd, "shop.env"), "");
    const run = await sessctl(["init", ".", "--service", "shop"], { cwd });
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("no volume of the service shop holds") });
  });

  test("is not preferred to settings that name another database", async () => {
    const cwd = project({
      "compose.yaml": "services: { web: { build: ., environment: { DB_DATABASE: /app/dev.db }, volumes: ['.:/app'] } }",
      ".env": "DB_DATABASE=live.db",
      artisan: "",
    });
    expect((await sessctl(["init", "."], { cwd })).stderr).toMatch(/disagree.*\n.*compose.yaml\n.*\.env/);
  });
});

test("a Gitea volume needs no compose file, and a path that is not there is not written", async () => {
  const cwd = project(volume());
  expect((await sessctl(["init", "git"], { cwd })).status).toBe(0);
  expect(appsIn(cwd).git).toMatchObject({ database: "sqlite:git/gitea/gitea.db", sessions: "git/gitea/sessions" });
  edit(join(cwd, "git/gitea/conf/app.ini"), "gitea/sessions", "gitea/gone");
  const run = await sessctl(["init", "git", "--name", "other"], { cwd });
  expect([run.status, Object.keys(appsIn(cwd))]).toEqual([3, ["git"]]);
  expect(run.stderr).toContain("git/gitea/gone does not exist");
});

test("the variables of the process settle what no file does, and only for init", async () => {
  const cwd = project({ "manage.py": manage, "shop/settings.py": SETTINGS, "live.db": bytesOf(SAMPLES.django.sql) });
  expect((await sessctl(["init", ".", "--name", "shop"], { cwd })).status).toBe(2);
  const run = await sessctl(["init", ".", "--name", "shop"], { cwd, env: { DB_FILE: "live.db" } });
  expect(run.stdout).toContain("this shell's variables");
  expect(appsIn(cwd).shop).toMatchObject({ database: "sqlite:live.db", overrides: { database: "computed" } });
  expect((await sessctl(["inspect", "alice"], { cwd })).output).not.toContain("settings.py");
});

test("a wrong answer is asked again, the others are kept, and nothing idle is asked", async () => {
  const cwd = project({ "app/artisan": "", "live.db": bytesOf(SAMPLES.laravel.sql) });
  const run = sessctlOnTerminal(["init", "app"], { cwd });
  for (const [question, answer] of [
    ["the database's URL", "gone.db"],
    ["gone.db does not exist", ""],
    ["the database's URL", "live.db"],
    ["Enter sessionDriver", "cookie"],
    ["Enter sessionLifetime", "soon"],
    ["duration", ""],
    ["Enter sessionLifetime", "120"],
    ["A name for the app", "shop"],
  ]) {
    await run.see(question);
    if (answer) run.type(`${answer}\r`);
  }
  const { status, screen } = await run.end();
  expect(status, screen).toBe(0);
  expect(appsIn(cwd).shop.options).toEqual({ sessionDriver: "cookie", sessionLifetime: "120m" });
});

test("a mapped app's session folder is read from its settings, and read again", async () => {
  const cwd = project({
    ".env": "DATABASE_URL=file:./app.db\nSESSION_DIR=store",
    "app.db": bytesOf(USERS),
    "store/a.json": '{"user_id":21}',
  });
  await sessctl(["init", ".", "--name", "shop"], { cwd });
  expect(appsIn(cwd).shop.sources.sessions.folder).toBe("store");
  expect((await sessctl(["inspect", "alice"], { cwd })).status).toBe(0);
  edit(join(cwd, ".env"), "store", "moved");
  const run = await sessctl(["inspect", "alice"], { cwd });
  expect(run).toMatchObject({ status: 3, stdout: expect.stringContaining("apps.shop.sources.sessions") });
});

test("the draft lets a session's attributes go with it", async () => {
  const database = sqliteFile(`${USERS}
    create table SPRING_SESSION (PRIMARY_ID char(36) primary key, SESSION_ID char(36), EXPIRY_TIME bigint, user_id integer);
    create table SPRING_SESSION_ATTRIBUTES (SESSION_PRIMARY_ID char(36) references SPRING_SESSION (PRIMARY_ID) on delete cascade,
      ATTRIBUTE_NAME varchar(200), ATTRIBUTE_BYTES blob, primary key (SESSION_PRIMARY_ID, ATTRIBUTE_NAME));
    insert into SPRING_SESSION values ('a', 'k3Qw9Lm2Xv8Rt5Yb1Nc7', 4102444800000, 2), ('m', 'Hd4Js6Pf0GaUk3Qw9Lm2', 4102444800000, 21);
    insert into SPRING_SESSION_ATTRIBUTES values ('a', 'CONTEXT', x'aced'), ('m', 'CONTEXT', x'aced');`);
  const cwd = project({});
  await sessctl(["init", "--database", database, "--name", "shop"], { cwd });
  expect(appsIn(cwd).shop.sources).toEqual({
    "spring-session": expect.objectContaining({ cascades: ["SPRING_SESSION_ATTRIBUTES"] }),
  });
  const run = await sessctl(["offboard", "alice", "--yes", "--settle", "0s"], { cwd });
  expect(run.status, run.output).toBe(0);
  const left = new Database(database.replace("sqlite:", "")).prepare(
    "select SESSION_PRIMARY_ID from SPRING_SESSION_ATTRIBUTES",
  );
  expect(left.pluck().all()).toEqual(["m"]);
});
