// `review`: who has what, in each format, and what its snapshot stores.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sessctl } from "../../support/cli.ts";
import { SAMPLES, sample } from "../../support/samples.ts";
import { estate } from "./estate.ts";

const names = ({ accounts }) => accounts.map(({ app, name }) => `${app}/${name}`);

test("a person's accounts are together, and a likely pair is offered until it is answered", async () => {
  const { look, cwd } = estate();
  const { json } = await look("review");
  expect(json.people.map(names)).toEqual([
    ["wiki/alice", "shop/Alice@example.test"],
    ["wiki/root"],
    ["wiki/malice", "shop/malice@example.test"],
  ]);
  expect(json.people[0].accounts[0]).toMatchObject({ rights: ["flags: admin", "groups: editors"], tokens: 1 });
  expect(json.notListed).toBe(2);

  const bobs = async () => {
    const { people, pairs } = (await look("review", "--all")).json;
    const isBobs = (each) => names(each).includes("wiki/bob");
    return { own: names(people.find(isBobs)), pair: pairs.find(isBobs) };
  };
  const { own, pair } = await bobs();
  expect([own, pair.why]).toEqual([["wiki/bob"], "name-in-address"]);
  await sessctl(pair.link.split(" ").slice(1), { cwd });
  expect(await bobs()).toEqual({ own: ["wiki/bob", "shop/bob@home.test"], pair: undefined });
});

test("namesakes stay apart, and so does an account that link has ruled out", async () => {
  const { look, cwd } = estate();
  await sessctl(["link", "alice", "--not", "shop=id:2"], { cwd });
  const { people, pairs } = (await look("review", "--all")).json;
  expect(people.map(names)).toContainEqual(["wiki/alice"]);
  expect(pairs.flatMap(names)).not.toContain("wiki/alice");
});

test("the roster marks accounts that belong to nobody, a leaver's too", async () => {
  const { look, cwd } = estate();
  const rows = ["E-mail;Leaving date", "ALICE@example.test;", "bob@example.test;", "malice@example.test;2020-01-31"];
  writeFileSync(join(cwd, "staff.csv"), rows.join("\r\n"));
  const { json } = await look("review", "--roster", "staff.csv");
  expect(json.people.map((person) => [names(person)[0], person.roster])).toEqual([
    ["wiki/root", "nobody"],
    ["wiki/malice", "nobody"],
    ["wiki/alice", "listed"],
    ["wiki/bob", "listed"],
  ]);
  expect(json.nobodys).toBe(4);
});

test("a snapshot stores only what differs, and no secret", async () => {
  const { look, db, cwd } = estate({ journal: "state/journal.db" });
  const differing = async () => (await look("review")).json.apps.map((app) => app.differing);
  expect(await differing()).toEqual([4, 3]);
  expect(await differing()).toEqual([0, 0]);
  db.exec("insert into members values (3, 2); delete from users where id = 1");
  expect(await differing()).toEqual([2, 0]);
  const stored = readdirSync(join(cwd, "state")).map((file) => readFileSync(join(cwd, "state", file), "latin1"));
  expect(stored.join()).toContain("billing");
  expect(stored.join()).not.toContain("s3cret");
});

test("a source that cannot be read is said so, and keeps no snapshot", async () => {
  const { look, db } = estate();
  db.exec("drop table tokens");
  const { status, json } = await look("review");
  expect([status, json.apps[0].differing, json.apps[1].differing]).toEqual([3, undefined, 3]);
  expect(json.apps[0].errors).toEqual([expect.stringContaining("tokens")]);
});

test("the table fits 80 columns whole, and a name stays text in every format", async () => {
  const { db, cwd } = estate();
  db.prepare("update groups set name = ? where id = 1").run(`${"編集者".repeat(20)} <b>\u001b[2J`);
  db.prepare("update users set name = ? where id = 21").run("=cmd|x");
  const printed = async (format) =>
    (await sessctl(["review", "--format", format], { cwd, env: { COLUMNS: "80" } })).stdout;
  const drawn = (await printed("table")).split("\n");
  expect(Math.max(...drawn.map((line) => line.replace(/[編集者]/g, "..").length))).toBe(80);
  expect(drawn.join("").match(/編/g)).toHaveLength(40);
  expect(await printed("csv")).toContain("'=cmd|x");
  for (const format of ["html", "markdown"]) expect(await printed(format)).not.toMatch(/<b>|\[2J(?<!u001b\\?\[2J)/);
});

test.each(Object.keys(SAMPLES))("%s names its rights", async (profile) => {
  const { status, json } = await sample(profile).look("review", "--all");
  const rights = json.people.flatMap(({ accounts }) => accounts.flatMap((account) => account.rights));
  expect([status, json.people.length]).toEqual([0, 3]);
  expect(rights.filter((right) => / = |[_ ]id\b|(group|role|team|permission|repo) \d/i.test(right))).toEqual([]);
});
