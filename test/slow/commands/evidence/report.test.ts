import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { sessctl } from "../../../support/cli.ts";
import { estate, PEOPLE } from "../../../support/portal.ts";

const DAY = 86_400_000;
const day = (offset: number) => new Date(Date.now() + offset * DAY).toISOString().slice(0, 10);
const statuses = ({ people }) => Object.fromEntries(people.map(({ person, status }) => [person, status]));

function leavers(site: ReturnType<typeof estate>, rows: string[], ...flags: string[]) {
  const input = rows.join("\n");
  return sessctl(["report", "--from", "-", "--json", ...flags], { cwd: site.root, input, env: { TZ: "UTC" } });
}

test("a run's report has who, why, each step's times, and the latest verification", async () => {
  const site = estate();
  const offboard = [
    "offboard",
    "alice",
    "--yes",
    "--settle",
    "0s",
    "--json",
    "--reason",
    "resigned",
    "--ticket",
    "HR-7",
  ];
  const done = (await sessctl(offboard, { cwd: site.root, env: { SESSCTL_OPERATOR: "olive" } })).json;
  await site.run("verify");
  const verified = (await site.run("verify")).json;
  const purged = (await site.run("purge")).json;

  const { status, json, output } = await site.run("report", "last");
  expect([status, json.verdict, json.of]).toEqual([0, "closed", { run: done.run }]);
  expect(json.runs).toMatchObject([{ operator: "olive", reason: "resigned", ticket: "HR-7" }, { id: verified.run }]);
  const [account] = json.people[0].accounts;
  const { steps } = done.apps[0].targets[0];
  expect(account.steps).toEqual(steps.map((step) => ({ ...step, run: done.run, closedAt: step.revokedAt })));
  expect(account.closedAt).toBe(
    steps
      .map(({ checkedAt }) => checkedAt)
      .sort()
      .at(-1),
  );
  expect(account.verification).toMatchObject({ run: verified.run, verdict: "closed" });
  expect(json.log.head).toBe((await site.run("log", "verify")).json.head);
  for (const secret of site.portal.secrets) expect(output).not.toContain(secret);

  const { stdout } = await site.text("report", done.run);
  expect(stdout).toMatch(/^CLOSED/);
  for (const part of ["olive", "HR-7", "7.4.2", "PS-4", "CC6.2", "A.5.18", "does not claim"])
    expect(stdout).toContain(part);
  for (const args of [[], ["nope"], [purged.run], ["last", "--from", "-"], ["last", "--app", "nope"]]) {
    expect((await site.text("report", ...args)).status).toBe(2);
  }
});

test("it follows an account that comes back, is closed again, and is restored", async () => {
  const site = estate();
  const { run } = (await site.change("offboard", "alice")).json;
  const report = async () => (await site.run("report", run)).json;
  const first = (await report()).people[0].closedAt;
  site.portal.addToken(PEOPLE.alice);
  await site.run("verify");
  expect(await report()).toMatchObject({ verdict: "open", people: [{ status: "open" }] });

  await site.change("verify", "--fix");
  const [person] = (await report()).people;
  expect([person.status, person.closedAt > first]).toEqual(["closed", true]);
  expect(person.accounts[0].steps.filter(({ source }) => source === "tokens").every(({ closedAt }) => closedAt)).toBe(
    true,
  );

  await site.change("restore", "alice");
  expect((await report()).verdict).toBe("restored");
  expect((await site.run("report", "last")).json.verdict).toBe("restored");
  const listed = await leavers(site, ["alice"]);
  expect([listed.status, statuses(listed.json)]).toEqual([1, { alice: "restored" }]);
  await site.change("offboard", "alice");
  expect((await leavers(site, ["alice"])).status).toBe(0);
});

test("an exposure counts until it is accepted or ends", async () => {
  const site = estate(["portal"], (config) => {
    const words = { summary: "Signs in elsewhere.", remedy: "End it there." };
    config.apps.portal.exposures = { sso: words, jwt: { ...words, lasts: "1h" }, brief: { ...words, lasts: "1ms" } };
  });
  await site.change("offboard", "alice");
  expect((await site.run("report", "last")).json.verdict).toBe("open");
  await site.run("accept", "portal/sso/2", "--reason", "disabled at the provider");
  const { status, json } = await site.run("report", "last");
  const byId = Object.fromEntries(json.people[0].accounts[0].exposures.map((each) => [each.id, each]));
  expect([status, json.verdict, json.people[0].closesAt]).toEqual([1, "closing", byId["portal/jwt/2"].endsAt]);
  expect(byId["portal/sso/2"].accepted.reason).toBe("disabled at the provider");
});

test("a list of leavers: the time to closure, and who was never offboarded", async () => {
  const site = estate(["portal", "shop"]);
  site.apps.shop.sql("update users set username = 'asmith', email = 'a@shop.test' where id = 2");
  for (const app of Object.values(site.apps))
    for (const [id, name] of ["carol", "dave"].entries()) app.addUser(40 + id, name);
  await site.change("offboard", "alice", "--also", "shop=asmith");
  await site.change("offboard", "carol", "ghost", "--skip-unknown");
  await site.run("accept", "all/skipped/ghost", "--reason", "never had an account");
  await site.change("offboard", "dave", "--app", "shop");
  await site.change("contain", "bob");
  const rows = ["ALICE@example.test", "malice", "bob", "carol", "dave", "ghost"].map((name) => `${name};${day(-3)}`);
  const { json } = await leavers(site, ["Login;Leaving date", ...rows, `admin;${day(30)}`]);
  expect(statuses(json)).toEqual({
    "ALICE@example.test": "closed",
    malice: "never-offboarded",
    bob: "contained",
    carol: "closed",
    dave: "unknown",
    ghost: "no-account",
    admin: "not-due",
  });
  const alice = json.people.find(({ person }) => person.startsWith("ALICE"));
  expect(alice.accounts.map(({ account }) => account.name).sort()).toEqual(["alice", "asmith"]);
  expect(alice.leavingToClosureMs).toBe(Date.parse(alice.closedAt) - Date.parse(day(-3)));
  expect((await leavers(site, ["malice", "alice"])).status).toBe(1);
  expect((await leavers(site, ["dave"], "--app", "shop")).status).toBe(0);
});

test("an app that did not answer leaves the verdict unknown until verify --fix has finished there", async () => {
  const site = estate(["portal", "shop"]);
  const { shop } = site.apps;
  const restoreBackup = shop.backUp();
  rmSync(join(shop.folder, "app.db"));
  await site.change("revoke", "--user", "bob");
  expect((await site.run("report", "last")).status).toBe(3);
  await site.change("offboard", "alice");
  const { status, json } = await site.run("report", "last");
  expect([status, json.people[0].untouched]).toMatchObject([3, [{ app: "shop", why: "pending" }]]);

  restoreBackup();
  await site.change("verify", "alice", "--fix");
  const fixed = await site.run("report", "last");
  expect([fixed.status, fixed.json.people[0].accounts.map(({ app }) => app)]).toEqual([0, ["portal", "shop"]]);
  rmSync(join(shop.folder, "app.db"));
  await site.run("verify");
  expect((await site.run("report", "last")).status).toBe(3);
});

test("a revocation is reported, but is no offboarding", async () => {
  const site = estate();
  await site.change("revoke", "--user", "alice");
  expect((await site.run("report", "last")).json).toMatchObject({ verdict: "closed", people: [{ person: "alice" }] });
  expect(statuses((await leavers(site, ["alice"])).json)).toEqual({ alice: "never-offboarded" });
});

test("retention does not turn a leaver into one who was never offboarded", async () => {
  const site = estate(["portal"], (config) => {
    config.journalRetention = "1ms";
  });
  await site.change("offboard", "alice");
  await site.run("purge");
  expect(statuses((await leavers(site, ["alice"])).json)).toEqual({ alice: "unknown" });
  await site.run("verify");
  expect(statuses((await leavers(site, ["alice"])).json)).toEqual({ alice: "closed" });
});

test("an edited or missing log is no evidence", async () => {
  const site = estate();
  writeFileSync(join(site.root, "leavers.txt"), "alice\n");
  expect((await site.text("report", "--from", "leavers.txt")).status).toBe(3);
  await site.change("offboard", "alice", "--ticket", "HR-1");
  new Database(site.journal).exec("update sessctl_log set entry = replace(entry, 'HR-1', 'HR-2')").close();
  const { status, stdout } = await site.text("report", "last");
  expect([status, stdout]).toEqual([3, expect.stringMatching(/^UNKNOWN: The audit log is broken/)]);
  new Database(site.journal).exec("update sessctl_log set entry = json_set(entry, '$.data.apps', 1)").close();
  const misshapen = await site.text("report", "last");
  expect([misshapen.status, misshapen.stderr]).toEqual([3, expect.stringContaining("sessctl log verify")]);
});
