import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sessctl } from "../../../support/cli.ts";
import { estate, isClosed, PEOPLE } from "../../../support/portal.ts";

// A report must not say "closed" of somebody who is not.

const verdictOn = async (site, run: string) => (await site.run("report", run)).json.verdict;
const listed = async ({ root }) =>
  (await sessctl(["report", "--from", "-", "--json"], { cwd: root, input: "alice" })).json.people[0].status;

async function whileDown(app, work: () => Promise<unknown>) {
  const putBack = app.backUp();
  rmSync(join(app.folder, "app.db"));
  const result = await work();
  putBack();
  return result;
}

test("a name stays pending although the app did not know another name of the same person", async () => {
  const site = estate(["portal", "shop"]);
  const { shop } = site.apps;
  shop.sql("update users set email = 'a@shop.test' where id = 2");
  await whileDown(shop, () => site.change("offboard", "alice"));
  await site.change("offboard", "alice@example.test");
  expect([isClosed(shop, PEOPLE.alice), await listed(site)]).toEqual([false, "unknown"]);
});

test("a pending name that a restore dropped is not taken for no account", async () => {
  const site = estate(["portal", "shop"]);
  await whileDown(site.apps.shop, () => site.change("offboard", "alice"));
  await site.change("restore", "alice@example.test");
  await site.change("offboard", "alice", "--app", "portal");
  expect([isClosed(site.apps.shop, PEOPLE.alice), await listed(site)]).toEqual([false, "unknown"]);
});

test("an app that answered late is followed, although an earlier run had contained the account", async () => {
  const site = estate(["portal", "shop"]);
  await site.change("contain", "alice");
  await whileDown(site.apps.shop, () => site.change("offboard", "alice"));
  await site.change("verify", "--fix");
  expect(await verdictOn(site, "last")).toBe("closed");
  site.apps.shop.addToken(PEOPLE.alice);
  await site.run("verify");
  expect(await verdictOn(site, "last")).toBe("open");
});

test("the verdict names the apps that it does not cover", async () => {
  const site = estate(["portal", "shop"]);
  const verdict = async (...flags: string[]) => (await site.text("report", "last", ...flags)).stdout.split("\n")[0];
  await site.change("offboard", "alice", "--app", "portal");
  expect(await verdict()).toMatch(/^UNKNOWN.* Not covered: shop\.$/);
  await site.change("offboard", "alice");
  expect(await verdict()).not.toContain("Not covered");
  expect(await verdict("--app", "shop")).toMatch(/^CLOSED.* Not covered: portal\.$/);
});
