import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";
import { startDemo } from "../../support/demo.ts";
import { estate, isClosed, seconds } from "../../support/portal.ts";
import { waitFor } from "../../support/process.ts";
import { sessctlOnTerminal } from "../../support/pty.ts";

describe("contain", () => {
  test("takes everything but the roles, and never undoes an offboarding", async () => {
    const { portal, change, run } = estate();
    const malice = portal.stateOf(21);
    expect((await change("contain", "alice")).status).toBe(0);
    expect(portal.stateOf(2)).toMatchObject({
      user: { active: 0 },
      roles: ["billing", "staff"],
      tokens: [],
      sessions: [],
    });
    expect((await run("verify", "alice")).status).toBe(0);

    await change("offboard", "alice");
    await change("contain", "alice");
    portal.sql("insert into user_roles values (2, 'staff')");
    expect((await run("verify")).status).toBe(1);
    expect(portal.stateOf(21)).toEqual(malice);
  });

  test("a refusal in one app does not hold up another", async () => {
    const { apps, change } = estate(["shop", "forge"], (config) => (config.apps.shop.protect = ["alice"]));
    const untouched = [apps.shop.stateOf(2), apps.forge.stateOf(21)];
    const { status, json } = await change("contain", "alice");
    expect([status, json.apps.map(({ verdict }) => verdict)]).toEqual([1, ["open", "closed"]]);
    expect([apps.shop.stateOf(2), apps.forge.stateOf(21)]).toEqual(untouched);
  });
});

describe("revoke", () => {
  test("--user ends her sessions and tokens in the running app, and she can sign in again", async ({
    onTestFinished,
  }) => {
    const app = await startDemo();
    onTestFinished(app.stop);
    const [alice, malice] = [await app.signIn("alice"), await app.signIn("malice")];
    const revoke = (...args) =>
      sessctl(["revoke", "--user", "alice", "--yes", "--settle", "0s", ...args], { cwd: app.folder });
    expect((await revoke("--sessions")).stdout).toContain("will sign people straight back in");
    expect(await working(alice)).toEqual(["password", "remember-me", "API token", "reset link"]);
    expect((await revoke()).status).toBe(0);
    expect(await working(alice)).toEqual(["password"]);
    expect(await working(malice)).toHaveLength(5);
  });

  test("--all spares carts, excepted accounts and logins made after it began, and catches a write-back", async () => {
    const { portal, change } = estate();
    const cart = portal.addFile("cart|a:0:{}");
    const undated = portal.addFile("user_id|i:3;");
    const malice = portal.stateOf(21);
    const running = change("revoke", "--all", "--except", "malice", "--settle", "2s");
    await waitFor(() => !existsSync(undated));
    const later = [portal.addSession(2, seconds()), portal.addFile("user_id|i:1;")];
    writeFileSync(undated, "user_id|i:3;");
    portal.addToken(3, seconds());

    expect((await running).status).toBe(0);
    expect([cart, ...later, undated].map(existsSync)).toEqual([true, true, true, false]);
    expect(portal.sql("select user_id from api_tokens")).toEqual([{ user_id: 21 }]);
    expect([portal.stateOf(2).user.active, portal.stateOf(21)]).toEqual([1, malice]);
  });

  test("--before goes by the start time, and says where there is none", async () => {
    const { portal, change } = estate();
    const recent = portal.addToken(2, seconds(-60));
    const malice = portal.stateOf(21);
    const { json } = await change("revoke", "--user", "alice", "--tokens", "--before", "10m");
    expect(portal.stateOf(2)).toMatchObject({ tokens: [recent], resets: [], sessions: [expect.any(String)] });
    expect(json.apps[0].targets[0].notes).toEqual([expect.stringContaining("resets has entries with no start time")]);
    expect(portal.stateOf(21)).toEqual(malice);
  });

  test("--fingerprint takes one credential, and a mistyped one is refused", async () => {
    const { portal, change, run } = estate();
    const kept = portal.addToken(2);
    const malice = portal.stateOf(21);
    const { holdings } = (await run("inspect", "alice")).json.apps[0].targets[0];
    const { fingerprint } = holdings.find(({ source }) => source === "tokens");
    expect((await change("revoke", "--fingerprint", "0123456789abcdef")).status).toBe(2);
    expect((await change("revoke", "--fingerprint", fingerprint)).status).toBe(0);
    expect((await change("revoke", "--fingerprint", fingerprint)).status).toBe(0);
    expect([portal.stateOf(2).tokens, portal.stateOf(21)]).toEqual([[kept], malice]);
  });

  test.for([
    [[]],
    [["--user", ""]],
    [["--user", "alice", "--all"]],
    [["--user", "alice", "--user", "bob"]],
    [["--all", "--except", "nobody"]],
    [["--all", "--before", "2026-01-01 10:00"]],
    [["--all", "--before", "2026-02-30"]],
  ])("%j is refused", async ([args]) => {
    const { portal, change } = estate();
    expect(await change("revoke", ...args)).toMatchObject({ status: 2, json: { command: "revoke" } });
    expect(portal.sql("select * from api_tokens")).toHaveLength(4);
  });

  test("--all on a terminal wants the app's name typed", async () => {
    const { root, portal } = estate();
    const malice = portal.stateOf(21);
    for (const [typed, status, left] of [
      ["y", 2, 4],
      ["portal", 0, 1],
    ]) {
      const terminal = sessctlOnTerminal(["revoke", "--all", "--except", "malice", "--settle", "0s"], { cwd: root });
      await terminal.see("Type the app's name");
      terminal.type(`${typed}\r`);
      expect([(await terminal.end()).status, portal.sql("select * from api_tokens").length]).toEqual([status, left]);
    }
    expect(portal.stateOf(21)).toEqual(malice);
  });
});

describe("the ledger", () => {
  test("after a backup is restored, what was closed or revoked goes again, and newer credentials stay", async () => {
    const { portal, change, run } = estate();
    const loggedOut = portal.addSession(3);
    const restoreBackup = portal.backUp();
    rmSync(loggedOut);
    await change("offboard", "alice");
    await change("revoke", "--user", "bob");
    restoreBackup();
    const [token, malice] = [portal.addToken(3, seconds(1)), portal.stateOf(21)];

    expect((await run("verify")).status).toBe(1);
    expect((await change("verify", "--fix", "--dry-run")).status).toBe(0);
    expect(isClosed(portal, 2)).toBe(false);
    expect((await change("verify", "--fix")).status).toBe(0);
    expect(isClosed(portal, 2)).toBe(true);
    expect(portal.stateOf(3)).toMatchObject({ user: { active: 1 }, tokens: [token], resets: [], sessions: [] });
    expect(portal.stateOf(21)).toEqual(malice);
  });

  test("a restored account is left alone, but its old credentials stay revoked", async () => {
    const { portal, change } = estate();
    const restoreBackup = portal.backUp();
    await change("offboard", "alice");
    await change("restore", "alice");
    restoreBackup();
    const [session, malice] = [portal.addSession(2, seconds(1)), portal.stateOf(21)];
    expect((await change("verify", "--fix")).status).toBe(0);
    expect((await change("verify", "alice", "malice", "--fix")).status).toBe(1);
    expect(portal.stateOf(2)).toMatchObject({
      user: { active: 1, password_hash: expect.stringContaining("sessctldead") },
      roles: ["billing", "staff"],
      tokens: [],
    });
    expect([existsSync(session), portal.stateOf(21)]).toEqual([true, malice]);
  });

  test("a reused id is never fixed", async () => {
    const { portal, change } = estate();
    await change("offboard", "alice");
    portal.sql("delete from users where id = 2");
    portal.addUser(2, "carol");
    portal.sql("update users set created_at = ? where id = 2", seconds());
    const others = [portal.stateOf(2), portal.stateOf(21)];
    const { status, json } = await change("verify", "--fix");
    expect([status, json.apps[0].notes]).toEqual([0, [expect.stringContaining("now belongs to carol")]]);
    expect([portal.stateOf(2), portal.stateOf(21)]).toEqual(others);
  });

  test("a name left pending by an unreachable app is finished, unless it was restored meanwhile", async () => {
    const { apps, change, run } = estate(["shop", "forge"]);
    const database = join(apps.forge.folder, "app.db");
    const others = [apps.forge.stateOf(3), apps.forge.stateOf(21)];
    renameSync(database, `${database}.away`);
    const { status, json } = await change("offboard", "alice", "bob");
    expect([status, json.apps.map(({ verdict }) => verdict), isClosed(apps.shop, 2)]).toEqual([
      3,
      ["closed", "unknown"],
      true,
    ]);
    await change("restore", "bob");
    renameSync(`${database}.away`, database);

    expect((await run("verify")).status).toBe(1);
    expect((await change("verify", "--fix")).status).toBe(0);
    expect([isClosed(apps.forge, 2), apps.forge.stateOf(3), apps.forge.stateOf(21)]).toEqual([true, ...others]);
  });

  test("a revocation that missed a store keeps failing verify until it is run again", async () => {
    const { portal, change, run } = estate();
    const malice = portal.stateOf(21);
    renameSync(portal.sessions, `${portal.sessions}.away`);
    expect((await change("revoke", "--user", "alice")).status).toBe(3);
    renameSync(`${portal.sessions}.away`, portal.sessions);
    expect((await change("verify", "--fix")).json.apps[0].targets[0].exposures[0].id).toContain("unfinished-revoke");
    await change("revoke", "--user", "alice");
    expect([(await run("verify")).status, portal.stateOf(21)]).toEqual([0, malice]);
  });

  test("with no ledger, verify is unknown and not a pass", async () => {
    const { run } = estate();
    expect(await run("verify")).toMatchObject({ status: 3, json: { verdict: "unknown" } });
    expect((await run("verify", "alice")).status).toBe(3);
  });
});
