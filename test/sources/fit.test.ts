import { expect, test } from "vitest";
import { allPresent } from "../../src/sources/conditions.ts";
import { openSite, sqliteWith } from "./contract.ts";

async function present(mappings: Record<string, object>) {
  const site = openSite(sqliteWith("create table keys (id, user_id, team_id); create table teams (id, name)"));
  site.entry = { options: { engine: "db" } };
  return Object.fromEntries(await allPresent(site, mappings));
}

test("a table that lacks one of the columns under optional counts as missing", async () => {
  const found = await present({
    whole: { table: "keys", optional: ["id", "user_id"] },
    other: { table: "keys", optional: ["id", "token"] },
    missing: { table: "tokens", optional: ["id"] },
  });
  expect(Object.keys(found)).toEqual(["whole"]);
});

test("when decides before the table is looked for", async () => {
  const found = await present({
    on: { table: "keys", when: { option: { engine: "db" }, exists: "teams.name" } },
    off: { table: "keys", when: { option: { engine: "file" } } },
    lacking: { table: "keys", when: { exists: "teams.owner" } },
  });
  expect(Object.keys(found)).toEqual(["on"]);
});

test("a route goes as a whole when one of its tables is missing, since the rest would lead to other ids", async () => {
  const hop = (table: string) => ({ table, optional: true, key: "id", owner: "id" });
  const whole = { field: "team_id", through: [hop("teams")] };
  const broken = { field: "team_id", through: [hop("teams"), hop("members")] };
  const { thing } = await present({ thing: { table: "keys", managers: [whole, broken] } });
  expect(thing.managers).toEqual([whole]);
});
