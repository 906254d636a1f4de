import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { sessctl } from "../support/cli.ts";
import { estate, isClosed, PEOPLE } from "../support/portal.ts";
import { tempFolder } from "../support/process.ts";

// A report must not say "closed" of somebody whose run was killed at any of its writes.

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
  const NODE_OPTIONS = `--import ${new URL("./at-write.js", import.meta.url)}`;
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
