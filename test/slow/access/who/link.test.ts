// A person across apps, through the commands.
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { estate, isClosed, PEOPLE } from "../../../support/portal.ts";
import { sessctlOnTerminal } from "../../../support/pty.ts";

const { alice, malice } = PEOPLE;
const ADDRESS = "alice@example.test";

/** The shop's alice has another address. */
function twoAlices() {
  const site = estate(["portal", "shop"]);
  site.apps.shop.sql("update users set email = 'jones@customer.test' where id = 2");
  const closed = () => Object.values(site.apps).map((app) => isClosed(app, alice));
  return { ...site, closed };
}

test("a candidate stays open, and keeps verify and report from passing, until it is linked and closed", async () => {
  const site = twoAlices();
  const bystander = site.apps.shop.stateOf(malice);
  const statuses = async () => [(await site.run("verify")).status, (await site.run("report", "last")).status];
  const { status, json } = await site.change("offboard", ADDRESS);
  expect([status, ...site.closed()]).toEqual([1, true, false]);
  expect(json.apps[1].untouched[0].exposures[0].remedy).toContain(`sessctl link ${ADDRESS} shop=alice`);
  expect(await statuses()).toEqual([1, 1]);

  await site.run("link", ADDRESS, "shop=alice");
  expect(await statuses()).not.toContain(0);
  expect((await site.change("offboard", ADDRESS)).status).toBe(0);
  expect([...site.closed(), ...(await statuses())]).toEqual([true, true, 0, 0]);
  expect(site.apps.shop.stateOf(malice)).toEqual(bystander);
});

test("every command follows a link, from any of the person's names, until it is forgotten", async () => {
  const site = twoAlices();
  site.apps.shop.sql("update users set username = 'asmith' where id = 2");
  const apps = ({ json }) => json.apps.flatMap(({ app, targets }) => targets.map(() => app));
  expect((await site.run("link", ADDRESS, "shop=nobody")).status).toBe(2);
  await site.run("link", ADDRESS, "shop=ASmith");
  expect((await site.run("link", "asmith")).json.links.map(({ app }) => app)).toEqual(["portal", "shop"]);
  expect(apps(await site.run("inspect", "alice"))).toEqual(["portal", "shop"]);
  expect(apps(await site.change("revoke", "--user", "asmith"))).toEqual(["portal", "shop"]);
  expect(apps(await site.change("contain", "alice"))).toEqual(["portal", "shop"]);
  expect(apps(await site.run("verify", ADDRESS))).toEqual(["portal", "shop"]);
  const { entries } = (await site.run("log", "--user", "jones@customer.test")).json;
  expect(
    entries
      .filter(({ event }) => event === "account.started")
      .map(({ app }) => app)
      .sort(),
  ).toEqual(["portal", "shop"]);
  expect((await site.change("restore", ADDRESS)).json.accounts).toHaveLength(2);
  writeFileSync(join(site.root, "staff.txt"), `${ADDRESS}\n`);
  const { findings } = (await site.run("audit", "--roster", "staff.txt", "--app", "shop")).json;
  expect(findings.find(({ code }) => code === "not-on-roster").accounts.map(({ name }) => name)).not.toContain(
    "asmith",
  );

  expect((await site.run("link", "alice", "--forget")).json).toMatchObject({ links: [], forgotten: { length: 2 } });
  expect(apps(await site.run("inspect", "alice"))).toEqual(["portal"]);
});

test("offboard refuses namesakes and prints the choices; contain closes both and says so", async () => {
  const site = twoAlices();
  const refused = await site.change("offboard", "alice");
  expect([refused.status, ...site.closed()]).toEqual([2, false, false]);
  expect(refused.stderr).toContain("sessctl link alice --not shop=alice");
  const contained = await site.change("contain", "alice");
  expect(contained.json.apps.map(({ targets }) => targets.length)).toEqual([1, 1]);
  expect(contained.json.apps[1].notes[0]).toContain("may be different people's");
  const own = contained.json.apps.map(({ app, targets }) => `${app}=${targets[0].account.emails[0]}`);
  const { json } = await site.change("restore", "alice", ...own.map((each) => `--email=${each}`));
  expect(json.accounts.map(({ app, address }) => `${app}=${address}`)).toEqual(own);

  await site.run("link", "alice", "--not", "shop=alice");
  expect([(await site.change("offboard", "alice")).status, ...site.closed()]).toEqual([0, true, false]);
  expect((await site.run("verify")).status).toBe(0);
});

test("a row's address decides, and ruling the namesake out settles the report", async () => {
  const site = twoAlices();
  writeFileSync(join(site.root, "left.csv"), `Login,Email\nalice,${ADDRESS}\n`);
  expect([(await site.change("offboard", "--from", "left.csv")).status, ...site.closed()]).toEqual([1, true, false]);
  await site.run("link", ADDRESS, "--not", "shop=id:2");
  expect((await site.run("report", "--from", "left.csv")).status).toBe(0);
  expect([(await site.change("offboard", "--from", "left.csv")).status, ...site.closed()]).toEqual([0, true, false]);
});

test.each([
  [ADDRESS, ["y"], "y", 0, [true, true], [true, true]],
  [ADDRESS, [""], "y", 1, [true, false], []],
  [ADDRESS, ["y"], "n", 2, [false, false], []],
  ["alice", ["y", "n"], "y", 0, [true, false], [true, false]],
])("a terminal asks about %s, hears %j and then %s", async (name, answers, go, status, closed, links) => {
  const site = twoAlices();
  const terminal = sessctlOnTerminal(["offboard", name, "--settle", "0s"], { cwd: site.root });
  // Typed before anything is shown, so it answers nothing.
  terminal.type("y\ry");
  await terminal.see(`(id 2, ${ADDRESS})`);
  await terminal.see("jones@customer.test");
  for (const [index, answer] of answers.entries()) {
    await terminal.see(`in ${answers.length - index === 2 ? "portal" : "shop"} and the ${name} you mean: same person?`);
    terminal.type(`${answer}\r`);
  }
  await terminal.see("cannot be brought back");
  terminal.type(`${go}\r`);
  expect([(await terminal.end()).status, site.closed()]).toEqual([status, closed]);
  expect((await site.run("link", name)).json.links.map(({ same }) => same)).toEqual(links);
});

test("audit finds the owner of a token that is filed under her name in another case", async () => {
  const site = estate(["portal"], ({ apps }) => {
    apps.portal.sources.keys = { kind: "token", table: "keys", owner: { field: "login", is: "name" } };
  });
  site.portal.sql("create table keys (id integer primary key, login text)");
  site.portal.sql("insert into keys values (1, 'Bob'), (2, 'gone')");
  const { findings } = (await site.run("audit")).json;
  expect(findings.find(({ code }) => code === "deleted-working").accounts.map(({ name }) => name)).toEqual(["gone"]);
});

test("verify --fix closes no namesake in an app that was down", async () => {
  const site = twoAlices();
  const { folder } = site.apps.shop;
  renameSync(folder, `${folder}-away`);
  expect((await site.change("offboard", "alice")).status).toBe(3);
  renameSync(`${folder}-away`, folder);
  expect([(await site.change("verify", "--fix")).status, ...site.closed()]).toEqual([1, true, false]);
  expect((await site.run("verify")).json.apps[1].untouched[0].exposures[0].id).toBe("shop/same-name/2");
});
