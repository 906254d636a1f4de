// A whole offboarding of a small mapped app, to show that a way of hosting its database works.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { stringify } from "yaml";
import { sessctl } from "../../support/cli.ts";
import { tempFolder } from "../../support/process.ts";
import type { TestDatabase } from "./servers.ts";

export async function expectOffboarding(app: TestDatabase, url: string, settings = {}): Promise<void> {
  await app.query(`
    create table people (id int primary key, name varchar(40), active int);
    create table sessions (id varchar(40) primary key, person int, expires int);
    insert into people values (2, 'alice', 1), (21, 'malice', 1);
    insert into sessions values ('hers', 2, 2000000000), ('his', 21, 2000000000), ('old', 21, 1700000000);`);
  const accounts = { table: "people", id: "id", names: ["name"], disable: { active: 0 } };
  const sessions = {
    kind: "session",
    table: "sessions",
    owner: "person",
    expires: { field: "expires", as: "seconds" },
  };
  const apps = { shop: { profile: "custom", database: url, accounts, sources: { sessions } } };
  const cwd = tempFolder();
  writeFileSync(join(cwd, "sessctl.yaml"), stringify({ version: 1, ...settings, apps }));
  for (const command of ["offboard alice --yes --settle 0s", "verify", "purge"]) {
    const { status, stdout, stderr } = await sessctl(command.split(" "), { cwd });
    expect(status, stdout + stderr).toBe(0);
  }
  expect(await app.query("select name from people where active = 1")).toEqual([{ name: "malice" }]);
  expect(await app.query("select id from sessions")).toEqual([{ id: "his" }]);
}
