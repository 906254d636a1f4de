import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { working } from "../support/app.ts";
import { sessctl } from "../support/cli.ts";
import { startDemo } from "../support/demo.ts";
import { estate, isClosed } from "../support/portal.ts";
import { sessctlOnTerminal } from "../support/pty.ts";

describe("against the running demo app", () => {
  test("every credential is refused, still after re-enabling, and none is printed or journaled", async ({
    onTestFinished,
  }) => {
    const app = await startDemo();
    onTestFinished(app.stop);
    const [alice, malice] = [await app.signIn("alice"), await app.signIn("malice")];
    expect(await working(alice)).toHaveLength(5);

    const outputs = [];
    for (const args of [
      ["inspect", "alice"],
      ["offboard", "alice", "--dry-run"],
      ["offboard", "alice", "--yes", "--settle", "0s", "--ticket", "HR-1"],
      ["verify", "alice", "--json"],
    ]) {
      const { status, output } = await sessctl(args, { cwd: app.folder });
      expect(status, output).toBe(0);
      outputs.push(output);
    }
    expect(outputs[0]).toMatch(
      /Sessions end after 8h, or after 30m idle, but remember-me opens new ones for another (29d 23h|30d)/,
    );
    expect(outputs[2]).toMatch(/alice \(id 2\) +closed +login, password, 3 tokens, 1 session; roles: billing, staff\n/);
    expect(await working(alice)).toEqual([]);
    await app.reEnable("alice");
    expect(await working(alice)).toEqual([]);
    expect(await working(malice)).toHaveLength(5);
    expect(app.sql("select user_id from audit_events where event = 'sessctl offboard'")).toEqual([{ user_id: 2 }]);

    const journal = join(app.folder, ".sessctl/journal.db");
    const everything = [...outputs, readFileSync(journal, "latin1")].join();
    expect(alice.flatMap(({ secrets }) => secrets).filter((secret) => everything.includes(secret))).toEqual([]);
    expect([journal, join(app.folder, ".sessctl/key")].map((file) => statSync(file).mode & 0o777)).toEqual([
      0o600, 0o600,
    ]);
  });

  test("a request in flight that writes its session back and mints a token is caught", async ({ onTestFinished }) => {
    const app = await startDemo();
    onTestFinished(app.stop);
    const malice = await app.signIn("malice");
    const browser = await app.browser("alice");
    const slow = await app.startSlowRequest(browser, 2000);

    const { json } = await sessctl(["offboard", "alice", "--yes", "--json", "--settle", "2500ms"], { cwd: app.folder });
    const token = await slow.token;
    expect(json.verdict).toBe("closed");
    expect(json.apps[0].targets[0].steps.find(({ source }) => source === "api-tokens")).toMatchObject({
      removed: 1,
      remaining: 0,
    });
    await app.reEnable("alice");
    expect(await token.works()).toBe(false);
    expect((await browser.get("/me")).status).toBe(401);
    expect(await working(malice)).toHaveLength(5);
  });
});

test("an account that was already disabled gets every step, and stays disabled after restore", async () => {
  const { portal, change } = estate();
  portal.sql("update users set active = 0 where id = 2");
  const malice = portal.stateOf(21);
  expect((await change("offboard", "alice")).status).toBe(0);
  expect(isClosed(portal, 2)).toBe(true);
  expect(portal.stateOf(2).user.authz_version).toBe(2);

  const { json } = await change("restore", "alice");
  expect(json.accounts[0]).toMatchObject({ enabled: false, notes: [expect.stringContaining("already disabled")] });
  expect(portal.stateOf(21)).toEqual(malice);
});

test("a session that only mentions her stays, an empty one is anonymous, and an id kept as text is hers", async () => {
  const { portal, change } = estate();
  const stay = [
    portal.addFile('last_search|s:12:"user_id|i:2;";user_id|i:21;'),
    portal.addFile('user_id|i:1;viewing|a:1:{s:7:"user_id";i:2;}'),
    portal.addFile('user_id|s:2:"02";'),
    portal.addFile(""),
  ];
  const hers = portal.addFile('cart|a:0:{}user_id|s:1:"2";');
  expect((await change("offboard", "alice")).json.verdict).toBe("closed");
  expect([...stay, hers].map(existsSync)).toEqual([true, true, true, true, false]);
});

test("a cut-off file makes the verdict unknown until it is accepted, and hides no other", async () => {
  const { portal, change, run } = estate();
  const malice = portal.stateOf(21);
  const cutOff = portal.addFile('name|s:20:"ali');
  const { status, json, output } = await change("offboard", "alice");
  expect([status, json.verdict]).toEqual([3, "unknown"]);
  expect(isClosed(portal, 2)).toBe(true);
  expect(output).not.toContain(cutOff.split("sess_")[1]);

  expect(
    (await run("accept", json.apps[0].unreadable[0].entries[0].id, "--reason", "left by a full disk")).status,
  ).toBe(0);
  const again = await run("verify", "alice");
  expect([again.status, again.json.apps[0].unreadable[0].accepted]).toEqual([0, 1]);
  expect(portal.stateOf(21)).toEqual(malice);
});

test("a dry run, and a run with no terminal and no --yes, change nothing", async () => {
  const { portal, run, journal } = estate();
  const before = portal.stateOf(2);
  const dry = await run("offboard", "alice", "--dry-run");
  expect(dry).toMatchObject({ status: 0, json: { schema: 1, command: "offboard", dryRun: true, verdict: "open" } });
  const unasked = await run("offboard", "alice");
  expect([unasked.status, unasked.json.error.message]).toEqual([2, expect.stringContaining("--yes")]);
  expect(portal.stateOf(2)).toEqual(before);
  expect(existsSync(journal)).toBe(false);
});

describe("who is meant", () => {
  test("names are compared whole: exactly, then ignoring case; two matches are refused", async () => {
    const { portal, change } = estate();
    portal.addUser(30, "Alice", ["staff"], "other@example.test");
    const others = [portal.stateOf(2), portal.stateOf(21)];
    for (const name of ["ali", "%", "alice' or '1'='1", "2"]) expect((await change("offboard", name)).status).toBe(2);
    const doubtful = await change("offboard", "ALICE");
    expect([doubtful.status, doubtful.json.error.message]).toEqual([
      2,
      expect.stringMatching(/alice \(id 2\), Alice \(id 30\)/),
    ]);

    expect((await change("offboard", "Alice", "BOB@Example.Test")).status).toBe(0);
    expect([isClosed(portal, 30), isClosed(portal, 3)]).toEqual([true, true]);
    expect([portal.stateOf(2), portal.stateOf(21)]).toEqual(others);
  });

  test("one unknown name stops the whole command, unless it is to be skipped", async () => {
    const { portal, change } = estate();
    const malice = portal.stateOf(21);
    expect((await change("offboard", "alice", "nobody")).status).toBe(2);
    expect(isClosed(portal, 2)).toBe(false);
    const { status, json } = await change("offboard", "alice", "nobody", "--skip-unknown");
    expect([status, json.people.map(({ accounts }) => accounts)]).toEqual([0, [1, 0]]);
    expect(portal.stateOf(21)).toEqual(malice);
  });

  test("the same address in another app is an exposure until it is named, and the name is remembered", async () => {
    const { apps, change, run } = estate(["shop", "forge"]);
    apps.forge.sql("update users set username = 'asmith' where id = 2");
    const malice = apps.forge.stateOf(21);
    const first = await change("offboard", "alice");
    expect([first.status, first.json.apps[1].untouched[0].exposures[0].remedy]).toEqual([
      1,
      expect.stringContaining("sessctl link alice forge=asmith"),
    ]);
    expect(isClosed(apps.forge, 2)).toBe(false);

    expect((await change("offboard", "alice", "--also", "forge=asmith")).status).toBe(0);
    apps.forge.addSession(2);
    expect((await run("verify", "alice")).json.apps.map(({ verdict }) => verdict)).toEqual(["closed", "open"]);
    expect(apps.forge.stateOf(21)).toEqual(malice);
  });

  test("--id reaches the leftovers of a deleted account", async () => {
    const { portal, change } = estate();
    const malice = portal.stateOf(21);
    portal.sql("delete from users where id = 2");
    expect((await change("offboard", "alice", "--id", "portal=2")).json.apps[0].targets[0].account.deleted).toBe(true);
    expect(portal.stateOf(2)).toMatchObject({ roles: [], tokens: [], sessions: [] });
    expect(portal.stateOf(21)).toEqual(malice);
  });

  test("a replaced address still finds her, and her reset links, through the ledger", async () => {
    const { portal, change } = estate(undefined, (config) => (config.apps.portal.accounts.address = "email"));
    const malice = portal.stateOf(21);
    await change("offboard", "alice@example.test");
    expect(portal.stateOf(2).user.email).toBe("offboarded-2@sessctl.invalid");
    portal.sql("insert into password_resets values ('Alice@example.test', 'late')");
    expect((await change("verify", "alice@example.test", "--fix")).status).toBe(0);
    expect(portal.sql("select * from password_resets where token = 'late'")).toEqual([]);

    portal.addUser(40, "newcomer", ["staff"], "alice@example.test");
    const newcomer = portal.stateOf(40);
    await change("verify", "--fix");
    expect([portal.stateOf(40), portal.stateOf(21)]).toEqual([newcomer, malice]);
  });
});

describe("guards", () => {
  test("a protected account and the last administrator need --force, and a refusal changes no app", async () => {
    const { apps, change } = estate(["shop", "forge"], (config) => (config.apps.forge.protect = ["Bob"]));
    const malice = apps.shop.stateOf(21);
    const bob = await change("offboard", "bob");
    const admin = await change("offboard", "admin");
    expect([bob.status, bob.stderr, admin.status, admin.stderr]).toEqual([
      2,
      expect.stringContaining("protect"),
      2,
      expect.stringContaining("last administrator"),
    ]);
    expect([apps.shop.stateOf(3).user.active, apps.shop.stateOf(1).user.active]).toEqual([1, 1]);

    apps.shop.sql("insert into user_roles values (2, 'admin')");
    expect((await change("offboard", "admin", "alice", "--app", "shop")).status).toBe(2);
    expect((await change("offboard", "admin", "bob", "--force")).status).toBe(0);
    expect(apps.shop.stateOf(21)).toEqual(malice);
  });

  test("a source that would delete from the account table is refused", async () => {
    const { portal, change } = estate(
      undefined,
      ({ apps }) => (apps.portal.sources.key = { kind: "token", table: "users", owner: "id" }),
    );
    expect((await change("offboard", "alice")).status).toBe(2);
    expect(portal.sql("select id from users")).toHaveLength(4);
  });
});

describe("exposures", () => {
  test("a table or column that looks like credentials stays open until it is mapped or ignored", async () => {
    const { portal, change, run, configure } = estate();
    portal.open((db) =>
      db.exec(`create table device_tokens (user_id, token); insert into device_tokens values (2, 'x');
        create table orders (user_id, total); insert into orders values (2, 5); create table empty_sessions (id);
        alter table users add api_key text default 'k'`),
    );
    const malice = portal.stateOf(21);
    const { status, json } = await change("offboard", "alice");
    expect([status, json.apps[0].targets[0].exposures.map(({ id }) => id).sort()]).toEqual([
      1,
      ["portal/unmapped/device_tokens", "portal/unmapped/users.api_key"],
    ]);

    configure(({ apps }) => {
      apps.portal.ignore = ["device_tokens"];
      apps.portal.sources.key = { kind: "token", table: "users", owner: "id", column: "api_key" };
    });
    expect((await run("verify", "alice")).status).toBe(1);
    expect((await change("offboard", "alice")).status).toBe(0);
    expect([portal.stateOf(2).user.api_key, portal.stateOf(21)]).toEqual([null, malice]);
  });

  test("one with an end is closing; one without needs a person, for each account", async () => {
    const { portal, change, run, configure } = estate(undefined, ({ apps }) => {
      apps.portal.exposures = { jwt: { summary: "JWTs stay valid.", remedy: "Wait.", lasts: "15m" } };
    });
    const malice = portal.stateOf(21);
    const first = await change("offboard", "alice", "bob");
    expect([first.status, first.json.verdict]).toEqual([1, "closing"]);
    expect((await run("verify", "alice", "--tolerate", "5m")).status).toBe(1);
    expect((await change("offboard", "alice", "--tolerate", "15m")).status).toBe(0);

    configure(
      ({ apps }) => (apps.portal.exposures = { sso: { summary: "Signs in through SSO.", remedy: "Close it there." } }),
    );
    await run("accept", "portal/sso/2", "--reason", "closed there");
    const { json } = await run("verify");
    expect(json.people.map(({ person, verdict }) => [person, verdict])).toEqual([
      ["alice", "closed"],
      ["bob", "open"],
    ]);
    expect(json.apps[0].targets[0].exposures[0].accepted.reason).toBe("closed there");
    expect(portal.stateOf(21)).toEqual(malice);
  });

  test("an acceptance runs out", async () => {
    const { portal, change, run } = estate(
      undefined,
      ({ apps }) => (apps.portal.exposures = { sso: { summary: "SSO.", remedy: "Close it." } }),
    );
    const malice = portal.stateOf(21);
    await change("offboard", "alice");
    const { json } = await run("accept", "portal/sso/2", "--reason", "for now", "--until", "3s");
    await new Promise((resolve) => setTimeout(resolve, Date.parse(json.until) - Date.now()));
    expect((await run("verify")).status).toBe(1);
    expect((await run("accept", "elsewhere/sso/2", "--reason", "typo")).status).toBe(2);
    expect(portal.stateOf(21)).toEqual(malice);
  });
});

describe("a list from HR", () => {
  test("closes those who have left, skips the others, and has a result for each", async () => {
    const { root, portal, change } = estate();
    const others = [portal.stateOf(21), portal.stateOf(1)];
    writeFileSync(
      join(root, "leavers.csv"),
      "\ufeffLeavers\r\n\r\nName;E-Mail;Last day\r\nA; ALICE@example.test ;31.01.2024\r\nB;bob@example.test;01.02.2024\r\n;;\r\nM;malice@example.test;01.01.2099\r\n",
    );
    const { status, json } = await change("offboard", "--from", "leavers.csv");
    expect(status).toBe(0);
    expect(json.people.map(({ person, verdict }) => [person, verdict])).toEqual([
      ["ALICE@example.test", "closed"],
      ["bob@example.test", "closed"],
    ]);
    expect(json.skipped).toEqual([{ person: "malice@example.test", row: 7, leavesOn: "2099-01-01" }]);
    expect([isClosed(portal, 2), isClosed(portal, 3), portal.stateOf(21), portal.stateOf(1)]).toEqual([
      true,
      true,
      ...others,
    ]);
  });

  test("comes from standard input; a row whose names mean two accounts stops all of it", async () => {
    const { root, portal } = estate();
    const from = (input) => sessctl(["offboard", "--from", "-", "--yes", "--settle", "0s"], { cwd: root, input });
    const malice = portal.stateOf(21);
    expect((await from("login,email\nbob,bob@example.test\nalice,malice@example.test\n")).status).toBe(2);
    expect(isClosed(portal, 3)).toBe(false);
    expect((await from("alice\nbob\n")).status).toBe(0);
    expect([isClosed(portal, 2), portal.stateOf(21)]).toEqual([true, malice]);
  });
});

describe("on a terminal", () => {
  test.for([["n\r"], ["\r"], ["\x03"]])("it shows the plan, and %j changes nothing", async ([keys]) => {
    const { root, portal } = estate();
    const before = portal.stateOf(2);
    const terminal = sessctlOnTerminal(["offboard", "alice"], { cwd: root });
    await terminal.see("portal  alice (id 2, alice@example.test)");
    await terminal.see("Offboard alice?");
    terminal.type(keys);
    expect((await terminal.end()).status).toBe(2);
    expect(portal.stateOf(2)).toEqual(before);
  });

  test("yes shows progress and ends with the table; an app's text stays text, and NO_COLOR is kept", async () => {
    const { root, portal } = estate();
    portal.sql("update users set email = ? where id = 2", "\x1b]0;owned\x07@example.test");
    const malice = portal.stateOf(21);
    const terminal = sessctlOnTerminal(["offboard", "alice", "--settle", "10ms"], {
      cwd: root,
      env: { NO_COLOR: "1" },
    });
    await terminal.see("Offboard alice?");
    terminal.type("y\r");
    const { status, screen, raw } = await terminal.end();
    expect(status).toBe(0);
    expect(screen).toMatch(/requests in flight[\s\S]*Removed[\s\S]*CLOSED/);
    expect(raw).toContain("\\u001b]0;owned");
    expect(raw.slice(raw.lastIndexOf("App "))).not.toContain("\x1b[");
    expect([isClosed(portal, 2), portal.stateOf(21)]).toEqual([true, malice]);
  });
});
