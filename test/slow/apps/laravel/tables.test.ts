// Which tables and rows are a Laravel app's accounts', and Jetstream's teams.
import { describe, expect, test } from "vitest";
import { project } from "../../../kit/settings/project.ts";
import { sessctl } from "../../../support/cli.ts";
import { initConfig } from "../../../support/init.ts";
import { exposuresOf, targetOf } from "../../../support/results.ts";
import { sample } from "../../../support/samples.ts";

const ALICE = "alice@example.test";
const php = (name, parent, body = "") => `<?php\nclass ${name} extends ${parent} {\n${body}\n}`;

/** Offboards alice from an app that `init` has set up from these files, on the sample's database. */
async function offboardFrom(cwd: string, files: Record<string, string>, prefix = "") {
  const connection = `['driver' => 'sqlite', 'database' => '${cwd}/app.db', 'prefix' => '${prefix}']`;
  const folder = project({
    artisan: "",
    ".env": "SESSION_DRIVER=database",
    "config/database.php": `<?php return ['default' => 'sqlite', 'connections' => ['sqlite' => ${connection}]];`,
    "config/auth.php": `<?php return ['guards' => ['web' => ['driver' => 'session', 'provider' => 'users']],
      'providers' => ['users' => ['driver' => 'eloquent', 'model' => App\\Models\\User::class]]];`,
    "app/Models/User.php": php("User", "Authenticatable"),
    ...files,
  });
  const config = await initConfig([folder, "--name", "shop", "--option", "passportCookie=false"]);
  return sessctl(["offboard", ALICE, "--yes", "--settle", "0s", "--json", "--config", config]);
}

describe("in a database that two apps share", () => {
  function shared() {
    const site = sample("laravel");
    const definitions = site.db.prepare(
      "select name, sql from sqlite_master where type = 'table' and name not glob 'sqlite_*'",
    );
    for (const { name, sql } of definitions.all()) {
      site.db.exec(sql.replace(/(table|references) /gi, "$&shop_"));
      site.db.exec(`insert into shop_${name} select * from ${name}`);
    }
    const rowsOf = (prefix) => site.rows().filter((row) => row.startsWith("shop_") === (prefix !== ""));
    return { ...site, rowsOf };
  }

  test.each([
    ["shop_", ""],
    ["", "shop_"],
  ])("only the tables with the prefix %j are edited", async (prefix, other) => {
    const { cwd, rowsOf, malicesRows } = shared();
    const before = [rowsOf(other), malicesRows()];
    const { json, output } = await offboardFrom(cwd, {}, prefix);
    // Without a prefix of its own, an app cannot tell the other's tables from its own unmapped ones.
    expect(json.verdict, output).toBe(prefix ? "closed" : "open");
    expect(targetOf(json).steps.filter(({ removed }) => removed !== 1)).toEqual([]);
    expect([rowsOf(other), malicesRows()]).toEqual(before);
  });

  test("init does not guess between them from the database alone", async () => {
    const { status, output } = await sessctl(["init", "--database", `sqlite:${shared().cwd}/app.db`, "--yes"], {
      cwd: project({}),
    });
    expect([status, output]).toEqual([2, expect.stringContaining("tablePrefix")]);
  });
});

test("a user model with a table of its own leaves users alone", async () => {
  const { cwd, db } = sample("laravel", {
    sql: `create table staff (id integer primary key, email text, password text, remember_token text);
      insert into staff select id, email, password, remember_token from users`,
  });
  await offboardFrom(cwd, { "app/Models/User.php": php("User", "Authenticatable", "protected $table = 'staff';") });
  const remembered = (table) =>
    db.prepare(`select id from ${table} where remember_token is not null order by 1`).pluck().all();
  expect([remembered("staff"), remembered("users")]).toEqual([
    [1, 21],
    [1, 2, 21],
  ]);
});

test("init asks for the database of a user model with a connection of its own", async () => {
  const model = php("User", "Authenticatable", "protected $connection = 'people';");
  await expect(offboardFrom(sample("laravel").cwd, { "app/Models/User.php": model })).rejects.toThrow(
    /people.*--database/,
  );
});

test.each([
  ["another model is left", {}, "closed", 1],
  [
    "a model on the same table goes",
    { "app/Models/Team.php": php("Team", "Model", "protected $table = 'users';") },
    "closed",
    0,
  ],
  ["a subclass is in doubt", { "app/Models/Team.php": php("Team", "User") }, "open", 1],
])("a token with her id, of %s", async (_name, files, verdict, left) => {
  const { cwd, db } = sample("laravel", {
    sql: "insert into personal_access_tokens (tokenable_type, tokenable_id, name, token) values ('App\\Models\\Team', 2, 'bot', 't')",
  });
  expect((await offboardFrom(cwd, files)).json.verdict).toBe(verdict);
  expect(db.prepare("select count(*) from personal_access_tokens where name = 'bot'").pluck().get()).toBe(left);
});

describe("Jetstream", () => {
  const TEAMS = `
    create table teams (id integer primary key, user_id integer, name varchar, personal_team tinyint(1));
    create table team_user (id integer primary key, team_id integer, user_id integer, role varchar);
    insert into teams select id, id, name || '''s team', 1 from users;
    insert into teams values (30, 21, 'Legal', 0);
    insert into team_user values (1, 30, 2, 'admin');`;

  test.each([
    ["her empty personal team is nothing to report", "", {}],
    ["a team that she owns", "insert into teams values (31, 2, 'Finance', 0)", { team: "Finance" }],
    [
      "her personal team with a member",
      "insert into team_user values (2, 2, 21, 'editor')",
      { "personal-team": "alice's team" },
    ],
    [
      "an invitation to her team",
      "insert into team_invitations (team_id, email) values (2, 'alice@home.test')",
      { "team-invitation": "alice@home.test" },
    ],
  ])("%s", async (_name, sql, expected) => {
    const { change, db, malicesRows } = sample("laravel", { sql: TEAMS + sql });
    const before = malicesRows();
    const { json } = await change("offboard", ALICE);
    const summaries = Object.entries(expected).map(([code, name]) => [
      code,
      { summary: expect.stringContaining(name) },
    ]);
    expect(Object.entries(exposuresOf(json))).toMatchObject(summaries);
    expect(db.prepare("select * from team_invitations where email = ?").all(ALICE)).toEqual([]);
    expect(malicesRows()).toEqual(before);
  });
});
