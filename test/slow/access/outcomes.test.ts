import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { estate, isClosed } from "../../support/portal.ts";
import { sample } from "../../support/samples.ts";

const exposuresOf = ({ json }) => json.apps[0].targets.flatMap(({ exposures }) => exposures.map(({ id }) => id));

test.each([
  ["the counter of rights is renamed", "alter table users rename authz_version to version"],
  ["a second column of disable is renamed", "alter table users rename locked to shut"],
  [
    "a second column of disable refuses the edit",
    "create trigger no before update of locked on users begin select raise(abort, 'no'); end",
  ],
])("the account is disabled although %s, and no rerun says closed", async (_, slip) => {
  const { portal, change } = estate(["portal"], (config) => {
    config.apps.portal.accounts.disable = { active: 0, locked: 1 };
  });
  portal.sql("alter table users add locked integer default 0");
  portal.sql(slip);
  const malice = portal.stateOf(21);
  expect([(await change("offboard", "alice")).status, (await change("offboard", "alice")).status]).toEqual([3, 3]);
  expect([isClosed(portal, 2), portal.stateOf(21)]).toEqual([true, malice]);
});

test("what came back is printed under --quiet, and is a finding until it is accepted", async () => {
  const { portal, change, text, run } = estate();
  const fix = () => text("verify", "--fix", "--yes", "--quiet", "--settle", "0s");
  const finding = async () => (await run("audit")).json.findings.find(({ id }) => id === "portal/closed-again/2");
  await change("offboard", "alice");
  expect([(await fix()).stdout, await finding()]).toEqual(["", undefined]);
  for (const _ of ["first", "second"]) {
    portal.sql("update users set active = 1 where id = 2");
    portal.sql("insert into user_roles values (2, 'admin')");
    expect(await fix()).toMatchObject({ status: 0, stdout: expect.stringMatching(/Came back.*alice.*enabled, roles/) });
    expect([(await fix()).stdout, (await finding()).accepted]).toEqual(["", undefined]);
    await run("accept", "portal/closed-again/2", "--reason", "a slip at the help desk");
    expect((await finding()).accepted).toBeDefined();
  }
});

test("a later account with the same id and name is left alone, and named until it is accepted", async () => {
  const { portal, change, run } = estate();
  await change("offboard", "alice");
  portal.sql("update users set active = 1, created_at = created_at + 1000007 where id = 2");
  const fixed = await change("verify", "--fix");
  expect([fixed.status, portal.stateOf(2).user.active]).toEqual([1, 1]);
  await run("accept", exposuresOf(fixed)[0], "--reason", "a new hire");
  const verified = await run("verify");
  expect(verified.status, verified.output).toBe(0);
});

test("report keeps an exposure that has run out as closing, until a read-back after its end", async () => {
  const { change, run } = estate(["portal"], (config) => {
    config.apps.portal.exposures = { ticket: { summary: "Signed.", remedy: "Wait.", lasts: "3s" } };
  });
  const { closesAt } = (await change("offboard", "alice")).json;
  await sleep(Date.parse(closesAt) - Date.now() + 10);
  expect((await run("report", "last")).json.verdict).toBe("closing");
  await run("verify");
  expect((await run("report", "last")).json.verdict).toBe("closed");
});

test("revoke applies a declared exposure only to those who have its row", async () => {
  const { change } = estate(["portal"], (config) => {
    config.apps.portal.exposures = {
      sso: { summary: "SSO.", remedy: "End it.", kind: "session", where: { username: "bob" } },
    };
  });
  expect(exposuresOf(await change("revoke", "--user", "alice"))).toEqual([]);
  expect(exposuresOf(await change("revoke", "--user", "bob"))).toEqual(["portal/sso/3"]);
});

test("revoke does not claim to have ended sessions that no source holds", async () => {
  const { change } = estate(["portal"], (config) => delete config.apps.portal.sources.sessions);
  const revoked = await change("revoke", "--user", "alice", "--sessions");
  expect([revoked.status, exposuresOf(revoked)]).toEqual([1, ["portal/no-source/session"]]);
  expect((await change("revoke", "--user", "alice", "--tokens")).status).toBe(0);
});

test("revoke --all ends all sessions, and leaves protected accounts' tokens and public keys unless asked", async () => {
  const { change, db } = sample("gitea", { entry: { protect: ["malice"] } });
  const left = () =>
    ["session where data is not null", "access_token", "public_key"].map((rows) =>
      db.prepare(`select count(*) from ${rows}`).pluck().get(),
    );
  const [, , keys] = left();
  const revoked = await change("revoke", "--all");
  expect([revoked.status, exposuresOf(revoked)]).toEqual([1, ["app/protected-tokens/21"]]);
  expect(revoked.json.apps[0].targets[0].notes).toContainEqual(expect.stringContaining("--keys"));
  await change("verify", "--fix");
  expect(left()).toEqual([0, 1, keys]);
  await change("revoke", "--all", "--force", "--keys");
  expect(left()).toEqual([0, 0, 0]);
});

test("restore gives back the provider link that is an account's only way in, and asks where there were two", async () => {
  const { change, db, malicesRows } = sample("authjs");
  db.exec(
    "insert into account (userId, type, provider, providerAccountId, access_token) select id, 'oauth', 'github', name, 's3cret' from user",
  );
  const malice = malicesRows();
  const links = () =>
    db.prepare("select provider || ':' || providerAccountId from account where userId = '2'").pluck().all();
  const own = links().filter((link) => !link.startsWith("passkey"));
  await change("contain", "alice@example.test");
  await change("restore", "alice@example.test");
  await change("verify", "--fix");
  expect(links()).toEqual(own);

  db.exec("insert into account (userId, type, provider, providerAccountId) values ('2', 'oauth', 'google', 'thief')");
  await change("contain", "alice@example.test");
  expect((await change("restore", "alice@example.test")).json.accounts[0].notes.join()).toContain("--relink");
  expect(links()).toEqual([]);
  await change("restore", "alice@example.test", "--relink", own[0]);
  expect([links(), malicesRows()]).toEqual([own, malice]);
});
