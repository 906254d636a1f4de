import { existsSync, renameSync } from "node:fs";
import { expect, test } from "vitest";
import { desk } from "../../support/desk.ts";
import { estate, isClosed } from "../../support/portal.ts";

// An operator's slips, and mappings that are a little unusual. None may end in a false "closed".

/** Gives the function that brings the app back. */
function takeDown({ folder }): () => void {
  renameSync(folder, `${folder}.down`);
  return () => renameSync(`${folder}.down`, folder);
}

test("a failed stop command is not closed, although the file holds nothing of the account", async () => {
  const { portal, change, run, configure } = desk((tickets) => (tickets.stop = ["false"]));
  portal.addUser(4, "carol");
  const { status, json } = await change("offboard", "carol");
  expect([status, json.apps[0].errors]).toEqual([3, ['the command "false" failed: exit status 1']]);
  expect((await run("verify")).status).toBe(1);
  configure(({ apps }) => (apps.portal.sources.tickets.stop = ["true"]));
  expect((await change("offboard", "carol")).status).toBe(0);
});

test("a mistyped --id is refused while the name means a living account", async () => {
  const { portal, change } = estate();
  const { status, stderr } = await change("offboard", "alice", "--id", "portal=22");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/no account with id 22.*alice \(id 2\)/)]);
  expect((await change("offboard", "alice")).status).toBe(0);
  expect(isClosed(portal, 2)).toBe(true);
});

test("a deleted account in the ledger does not hide the new holder of its name", async () => {
  const { portal, change } = estate();
  portal.sql("delete from users where id = 2");
  expect((await change("offboard", "alice", "--id", "portal=2")).status).toBe(0);
  portal.addUser(30, "alice");
  const { status, stderr } = await change("offboard", "alice");
  expect([status, stderr]).toEqual([2, expect.stringContaining("Choose with --id")]);
  expect((await change("offboard", "alice", "--id", "portal=30")).status).toBe(0);
  expect(isClosed(portal, 30)).toBe(true);
});

test("the account that a wrong --also closed is not closed again after its restore", async () => {
  const { portal, change } = estate();
  await change("offboard", "alice", "--also", "portal=malice");
  await change("restore", "malice");
  const malice = portal.stateOf(21);
  const { status, stderr } = await change("offboard", "alice");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/malice \(id 21\), alice \(id 2\)/)]);
  await change("offboard", "alice", "--id", "portal=2");
  expect((await change("offboard", "alice")).status).toBe(0);
  expect([isClosed(portal, 2), portal.stateOf(21)]).toEqual([true, malice]);
});

test("a pending name that turns out to be nobody's is reported by the run that drops it", async () => {
  const { apps, change, run } = estate(["portal", "shop"]);
  apps.shop.addUser(4, "carol");
  const [portalUp, shopUp] = [takeDown(apps.portal), takeDown(apps.shop)];
  expect((await change("offboard", "alcie", "carol")).status).toBe(3);
  portalUp();
  expect((await change("verify", "--fix")).stdout).not.toContain("no account is named");
  shopUp();
  const { status, json } = await change("verify", "--fix");
  expect([status, isClosed(apps.shop, 4)]).toEqual([1, true]);
  expect(json.apps.flatMap(({ untouched }) => untouched)).toMatchObject([
    { person: "alcie", message: expect.stringContaining('no account is named "alcie"') },
  ]);
  expect((await run("verify")).status).toBe(0);
});

test("restoring by address also drops the login name that was pending", async () => {
  const { apps, change } = estate(["portal", "shop"]);
  const alice = apps.shop.stateOf(2);
  const shopUp = takeDown(apps.shop);
  await change("offboard", "alice");
  shopUp();
  expect((await change("restore", "alice@example.test")).status).toBe(0);
  await change("verify", "--fix");
  expect(apps.shop.stateOf(2)).toEqual(alice);
});

test("verify repeats the exposure of an app in which nothing was closed", async () => {
  const { apps, change, run } = estate(["portal", "shop"]);
  apps.shop.sql("update users set username = 'asmith' where id = 2");
  expect((await change("offboard", "alice")).status).toBe(1);
  const { status, stdout } = await run("verify");
  expect([status, stdout]).toEqual([1, expect.stringContaining("sessctl link alice shop=asmith")]);
});

test("verify says when the ledger has closed accounts under an app that the config lacks", async () => {
  const { change, run, configure } = estate();
  await change("offboard", "alice");
  configure((config) => (config.apps = { intranet: config.apps.portal }));
  expect((await run("verify")).stdout).toContain("must stay closed in portal");
});

test("a credential among a grant's columns is neither shown, journaled nor given back", async () => {
  const { portal, change, run, journalBytes } = estate(undefined, ({ apps }) => {
    apps.portal.accounts.disable = { active: 0, login_token: null };
    apps.portal.sources.teams = { kind: "grant", table: "teams", owner: "user_id" };
  });
  portal.sql("alter table users add login_token text");
  portal.sql("update users set login_token = ?", portal.secret());
  portal.sql("create table teams (user_id integer, team text, api_key text, invite_token)");
  portal.sql("insert into teams values (2, 'red', ?, ?)", portal.secret(), portal.secret());
  const malice = portal.stateOf(21);
  const runs = [await run("inspect", "alice"), await change("offboard", "alice")];
  expect(runs.map(({ output }) => output).join() + journalBytes()).not.toContain("s3cret");
  expect((await change("restore", "alice")).status).toBe(0);
  expect(portal.stateOf(2).user).toMatchObject({ active: 1, login_token: null });
  expect(portal.sql("select * from teams")).toEqual([{ user_id: 2, team: "red", api_key: null, invite_token: null }]);
  expect(portal.stateOf(21)).toEqual(malice);
});

function withSeats() {
  const place = estate(undefined, ({ apps }) => {
    const through = { table: "seats", key: "id", owner: "user_id" };
    apps.portal.sources.seats = { kind: "grant", table: "seats", owner: "user_id" };
    apps.portal.sources.powers = { kind: "grant", table: "powers", owner: { field: "seat_id", through } };
  });
  place.portal.sql("create table seats (id integer primary key, user_id integer)");
  place.portal.sql("create table powers (seat_id integer, power text)");
  place.portal.sql("insert into seats values (1, 2)");
  place.portal.sql("insert into powers values (1, 'payroll')");
  return place;
}

test("a grant that is reached through another comes back with it", async () => {
  const { portal, change } = withSeats();
  await change("offboard", "alice");
  expect((await change("restore", "alice")).status).toBe(0);
  expect(portal.sql("select user_id, power from powers join seats on id = seat_id")).toEqual([
    { user_id: 2, power: "payroll" },
  ]);
});

test("it does not go to whoever has that row's id by now", async () => {
  const { portal, change } = withSeats();
  await change("offboard", "alice");
  portal.sql("insert into seats (user_id) values (21)");
  const { status } = await change("restore", "alice");
  expect([status, portal.sql("select * from powers")]).toEqual([1, []]);
});

test("an account filter that disabling would stop matching is refused", async () => {
  const { portal, change } = estate(undefined, ({ apps }) => (apps.portal.accounts.where = { active: 1 }));
  const alice = portal.stateOf(2);
  const { status, stderr } = await change("offboard", "alice");
  expect([status, stderr, portal.stateOf(2)]).toEqual([2, expect.stringContaining("accounts.where"), alice]);
});

test("restoring a deleted account does not reopen the closed account that has its id now", async () => {
  const { portal, change } = estate(undefined, ({ apps }) => (apps.portal.accounts.address = "email"));
  await change("offboard", "malice");
  portal.sql("delete from users where id = 21");
  portal.addUser(21, "dave", ["intern"]);
  portal.sql("update users set created_at = 1790000000 where id = 21");
  await change("offboard", "dave");
  expect([(await change("restore", "malice")).status, isClosed(portal, 21)]).toEqual([2, true]);
  await change("restore", "dave");
  expect(portal.stateOf(21)).toMatchObject({ user: { email: "dave@example.test" }, roles: ["intern"] });
});

test("a right that could not be put back is still owed after the account is closed again", async () => {
  const { portal, change } = estate();
  await change("offboard", "alice");
  portal.sql("create trigger frozen before insert on user_roles begin select raise(abort, 'no'); end");
  expect((await change("restore", "alice")).status).toBe(1);
  await change("contain", "alice");
  portal.sql("drop trigger frozen");
  expect([(await change("restore", "alice@example.test")).status, portal.stateOf(2).roles]).toEqual([
    0,
    ["billing", "staff"],
  ]);
});

test("restore withholds a right that turned up after the offboarding", async () => {
  const { portal, change } = estate();
  await change("offboard", "alice");
  portal.sql("insert into user_roles values (2, 'admin')");
  await change("verify", "--fix");
  const { json } = await change("restore", "alice", "--dry-run");
  expect(json.accounts[0].notes).toEqual([expect.stringMatching(/not given back: roles \(admin\)\./)]);
});

test("a login name stored as it was typed is the account's, unless another account has that spelling", async () => {
  const { portal, change } = estate(["portal"], ({ apps }) => {
    apps.portal.sources.sessions.owner = ["user_id", { field: "login", is: "name" }];
    apps.portal.sources.keys = { kind: "token", table: "keys", owner: { field: "login", is: "name" } };
  });
  portal.addUser(4, "Bob", ["staff"], "other@example.test");
  portal.sql("create table keys (login text)");
  const files = ["alice", "ALICE", "malice", "bob", "Bob"].map((login) => {
    portal.sql("insert into keys values (?)", login);
    return portal.addFile(`login|s:${login.length}:"${login}";`);
  });
  expect((await change("offboard", "alice", "bob")).status).toBe(0);
  expect(portal.sql("select login from keys")).toEqual([{ login: "malice" }, { login: "Bob" }]);
  expect(files.map(existsSync)).toEqual([false, false, true, false, true]);
});

test("a mistyped --except is refused although an app is down", async () => {
  const { apps, portal, change } = estate(["portal", "wiki"]);
  const malice = portal.stateOf(21);
  takeDown(apps.wiki);
  const { status, stderr } = await change("revoke", "--all", "--except", "malcie");
  expect([status, stderr]).toEqual([2, expect.stringContaining('no account is named "malcie" in portal')]);
  expect(portal.stateOf(21)).toEqual(malice);
});
