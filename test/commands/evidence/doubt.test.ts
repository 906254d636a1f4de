import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { sessctl } from "../../support/cli.ts";
import { estate, isClosed, PEOPLE } from "../../support/portal.ts";
import { tempFolder } from "../../support/process.ts";

// A report must not say "closed" of somebody who is not.

const LONG = { timeout: 300_000 };

/** Two apps. The shop has no account of alice's, which is the good news that must not stand for the whole. */
function onlyInPortal() {
  const site = estate(["portal", "shop"]);
  site.apps.shop.sql("update users set username = 'zoe', email = 'zoe@shop.test' where id = 2");
  return site;
}

const verdictOn = async (site, run: string) => (await site.run("report", run)).json.verdict;
const listed = async ({ root }) =>
  (await sessctl(["report", "--from", "-", "--json"], { cwd: root, input: "alice" })).json.people[0].status;

/** Runs the command from the same beginning once for each of its writes, and yields when it was killed mid-run. */
async function* kills(site, ...args: string[]) {
  const beginning = join(tempFolder(), "copy");
  cpSync(site.root, beginning, { recursive: true, preserveTimestamps: true });
  const NODE_OPTIONS = `--import ${new URL("../../slow/at-write.js", import.meta.url)}`;
  for (let at = 1; ; at++) {
    rmSync(site.root, { recursive: true });
    cpSync(beginning, site.root, { recursive: true, preserveTimestamps: true });
    const { stderr } = await sessctl(args, { cwd: site.root, env: { NODE_OPTIONS, FAULT_AT: String(at) } });
    if (!stderr.includes("[fault]")) return;
    const journal = new Database(site.journal);
    const last = JSON.parse(journal.prepare("select entry from sessctl_log order by seq desc").pluck().get());
    journal.close();
    if (last.event !== "run.finished") yield last;
  }
}

async function whileDown(app, work: () => Promise<unknown>) {
  const putBack = app.backUp();
  rmSync(join(app.folder, "app.db"));
  const result = await work();
  putBack();
  return result;
}

test("an offboarding that was killed is never closed", LONG, async () => {
  const site = onlyInPortal();
  await site.run("verify", "alice");
  await site.change("offboard", "bob");
  const verdicts = new Set();
  for await (const _ of kills(site, "offboard", "alice", "--yes", "--settle", "0s")) {
    verdicts.add(await verdictOn(site, "last")).add(await listed(site));
  }
  expect([...verdicts].sort()).toEqual(["never-offboarded", "unknown"]);
});

test("a restore that was killed is not closed, and neither is the account once it is enabled", LONG, async () => {
  const site = onlyInPortal();
  const { run } = (await site.change("offboard", "alice")).json;
  const verdicts = new Set();
  for await (const _ of kills(site, "restore", "alice", "--yes", "--settle", "0s")) {
    verdicts.add(await verdictOn(site, "last"));
    if (!isClosed(site.portal, PEOPLE.alice)) verdicts.add(await verdictOn(site, run)).add(await listed(site));
  }
  expect([...verdicts].sort()).toEqual(["restored", "unknown"]);
});

test("a verify that logged an open account counts, although it was killed before its end", LONG, async () => {
  const site = estate();
  await site.change("offboard", "alice");
  site.portal.addToken(PEOPLE.alice);
  const verdicts = [];
  for await (const { event } of kills(site, "verify")) {
    if (event === "account.checked") verdicts.push(await verdictOn(site, "last"));
  }
  expect(verdicts).toEqual(["unknown"]);
});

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
