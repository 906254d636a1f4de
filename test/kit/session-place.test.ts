import { expect, test } from "vitest";
import { stringify } from "yaml";
import { sessctl } from "../support/cli.ts";
import { sqliteFile } from "../support/sqlite-file.ts";
import { project } from "./settings/project.ts";

test.each([
  ["laravel", "users", "tcp://:hunter2@127.0.0.1:1"],
  ["gitea", "user", "tcp://:hunter2@127.0.0.1:1"],
  ["gitea", "user", "mysql://git:hunter2@127.0.0.1:1/sessions"],
])("%s takes no URL for a folder, which would print its password: %#", async (profile, table, sessions) => {
  const database = sqliteFile(`create table ${table} (id integer primary key, email text, password text);
    create table repository (id integer primary key)`);
  const cwd = project({ "sessctl.yaml": stringify({ version: 1, apps: { app: { profile, database, sessions } } }) });
  const { status, output } = await sessctl(["doctor"], { cwd });
  expect(output).not.toContain("hunter2");
  expect([status, output]).toEqual([2, expect.stringContaining("apps.app.sessions")]);
});
