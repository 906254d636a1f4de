// Every app was asked about this person, and an acceptance covers only what existed when it was made.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { estate, isClosed, PEOPLE } from "../../../support/portal.ts";

const NOW = ["--yes", "--settle", "0s"];
const statuses = async (site) => [(await site.run("report", "last")).status, (await site.run("verify")).status];
const accept = async (site, id) => (await site.run("accept", id, "--reason", "dealt with")).status;

test("an app that --app left out is named, and nothing passes until it has been asked", async () => {
  const site = estate(["portal", "shop"]);
  const { stdout } = await site.text("offboard", "alice", "--app", "portal", ...NOW);
  expect(stdout).toMatch(/^CLOSED.* Not covered: shop\.$/m);
  expect(await statuses(site)).toEqual([3, 1]);
  expect([(await site.change("verify", "--fix")).status, isClosed(site.apps.shop, PEOPLE.alice)]).toEqual([1, false]);
  await site.change("offboard", "alice");
  expect(await statuses(site)).toEqual([0, 0]);

  site.portal.addUser(30, "carol");
  await site.change("offboard", "carol", "--app", "portal");
  expect([...(await statuses(site)), ...(await statuses(site))]).toEqual([3, 0, 0, 0]);
});

test("an app with no addresses has not been asked about an address", async () => {
  const site = estate(["portal", "shop"], ({ apps }) => {
    apps.shop.accounts.names = ["username"];
    delete apps.shop.accounts.address;
  });
  site.portal.addUser(30, "carol");
  const refused = await site.change("offboard", "carol@example.test", "--app", "shop");
  expect(refused.stderr).toContain("shop cannot be searched by address");
  const { status, stdout } = await site.text("offboard", "carol@example.test", ...NOW);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^OPEN.* Not covered: shop\.$/m)]);
  expect(await statuses(site)).toEqual([1, 1]);
  expect(stdout).toContain("sessctl verify carol.");
  await site.run("verify", "carol");
  expect(await statuses(site)).toEqual([0, 0]);
});

test("a renamed app fails verify, even a quiet one, until that is accepted and its accounts are closed", async () => {
  const site = estate(["portal"]);
  await site.change("offboard", "alice");
  site.configure((config) => {
    config.apps = { intranet: config.apps.portal };
  });
  site.portal.sql("update users set active = 1 where id = 2");
  const { status, stdout } = await site.text("verify", "--quiet");
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^OPEN.* Not covered: portal\.$/m)]);
  expect([await accept(site, "portal/not-in-config"), (await site.run("verify")).status]).toEqual([0, 1]);
  await site.change("offboard", "alice");
  expect((await site.run("verify")).status).toBe(0);
});

test("an acceptance covers no later leaver; the config's does", async () => {
  const site = estate();
  site.portal.sql("create table cli_tokens (id integer primary key, user_id integer, token text)");
  site.portal.sql("insert into cli_tokens values (1, 2, 'a1b2c3'), (2, 3, 'd4e5f6'), (3, 21, '0a9b8c')");
  const { id } = (await site.change("offboard", "alice")).json.apps[0].targets[0].exposures[0];
  expect([await accept(site, `${id}x`), await accept(site, "portal/no-such-thing")]).toEqual([2, 2]);
  expect([await accept(site, id), ...(await statuses(site))]).toEqual([0, 0, 0]);
  expect((await site.run("log", "--user", "alice")).stdout).toContain("finding.accepted");

  const later = await site.change("offboard", "bob");
  expect([later.status, ...(await statuses(site)), (await site.run("verify", "alice")).status]).toEqual([1, 1, 1, 0]);
  site.configure((config) => {
    config.accepted = { [later.json.apps[0].targets[0].exposures[0].id]: "the app no longer reads it" };
  });
  expect(await statuses(site)).toEqual([0, 0]);
});

test("accepting a whole audit finding covers no account that joins it later", async () => {
  const site = estate();
  site.portal.sql("update users set active = 0 where id = 2");
  expect([await accept(site, "portal/disabled-working"), (await site.run("audit")).status]).toEqual([0, 0]);
  site.portal.sql("update users set active = 0 where id = 3");
  expect((await site.run("audit")).status).toBe(1);
});

test("a skipped name and a restored leaver are printed with --quiet, and are findings until accepted", async () => {
  const site = estate();
  const rows = ["alice", "bob", "alcie"].map((name) => `${name}@example.test,2024-03-31`);
  writeFileSync(join(site.root, "left.csv"), ["Email,Leaving date", ...rows].join("\n"));
  const daily = () => site.text("offboard", "--from", "left.csv", "--skip-unknown", "--quiet", ...NOW);
  const skipped = async () =>
    (await site.run("audit")).json.findings.flatMap(({ code, id, accepted }) =>
      code === "skipped" && !accepted ? id : [],
    );
  expect(await daily()).toMatchObject({ status: 0, stdout: expect.stringContaining('No account is named "alcie@') });
  expect((await site.run("report", "--from", "left.csv")).status).toBe(1);
  await accept(site, "all/skipped/alcie@example.test");
  expect([(await daily()).stdout, (await site.run("report", "--from", "left.csv")).status]).toEqual(["", 0]);

  await site.change("restore", "bob");
  expect(await daily()).toMatchObject({ status: 0, stdout: expect.stringContaining("was restored on") });
  expect([isClosed(site.portal, PEOPLE.bob), await skipped()]).toEqual([false, ["portal/skipped/3"]]);
  await accept(site, "portal/skipped/3");
  expect([(await daily()).stdout, await skipped()]).toEqual(["", []]);
});

test("log --user shows the acceptance of an id with several parts", async () => {
  const site = estate(["portal", "shop"]);
  site.apps.shop.sql("update users set username = 'asmith' where id = 2");
  await site.change("offboard", "alice");
  expect(await accept(site, "shop/same-address/2")).toBe(0);
  const shows = async (user) => (await site.run("log", "--user", user)).stdout.includes("finding.accepted");
  expect([await shows("alice"), await shows("malice")]).toEqual([true, false]);
});
