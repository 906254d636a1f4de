import { chmodSync, cpSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { bin } from "../../support/cli.ts";
import { desk } from "../../support/desk.ts";
import { isClosed } from "../../support/portal.ts";
import { tempFolder } from "../../support/process.ts";

const NOBODY = 65534;
const installed = tempFolder("installed");

/** The checkout may be in a folder that only root can enter. */
beforeAll(() => {
  expect(process.getuid(), "these tests run as root").toBe(0);
  chmodSync(installed, 0o755);
  const modules = ["better-sqlite3/lib", "better-sqlite3/package.json", "bindings", "file-uri-to-path"];
  modules.push("better-sqlite3/build/Release/better_sqlite3.node");
  for (const part of ["bin", "dist", "profiles", "package.json", ...modules.map((name) => `node_modules/${name}`)])
    cpSync(join(dirname(bin), "..", part), join(installed, part), { recursive: true });
});

async function ownedByNobody() {
  const place = desk();
  place.portal.sql("pragma journal_mode = wal");
  await execa("chown", ["-R", `${NOBODY}:${NOBODY}`, place.root]);
  const args = [join(installed, "bin/sessctl.js"), "offboard", "bob", "--yes", "--settle", "0s", "--json"];
  const options = { cwd: place.root, uid: NOBODY, gid: NOBODY, reject: false };
  return { ...place, offboardAsNobody: () => execa(process.execPath, args, options) };
}

test("a run as root leaves every file of the app with its owner and mode", async () => {
  const place = await ownedByNobody();
  const malice = place.portal.stateOf(21);
  const files = () =>
    readdirSync(place.portal.folder, { recursive: true }).map((name) => {
      const { uid, gid, mode } = statSync(join(place.portal.folder, name));
      return { name, uid, gid, mode };
    });
  const before = files();
  for (const args of [
    ["offboard", "alice", "--scrub"],
    ["restore", "alice"],
    ["verify", "--fix"],
  ])
    expect((await place.change(...args)).status).toBe(0);
  expect((await place.run("purge", "--scrub")).status).toBe(0);
  expect(before).toEqual(expect.arrayContaining(files()));
  expect([place.ticketOwners(), place.portal.stateOf(21)]).toEqual([[1, 3, 21], malice]);
});

test.each([
  ["list", 0o733],
  ["read", 0o777],
])("a user who cannot %s the session files gets unknown, and the account is still locked", async (_, mode) => {
  const place = await ownedByNobody();
  const { portal } = place;
  const malice = portal.stateOf(21);
  await execa("chown", ["-R", "0:0", portal.sessions]);
  chmodSync(portal.sessions, mode);
  const { exitCode, stdout } = await place.offboardAsNobody();
  expect([exitCode, JSON.parse(stdout).verdict]).toEqual([3, "unknown"]);
  expect(stdout).toContain("permission denied");
  expect(stdout).not.toContain("s3cret");
  expect(portal.stateOf(3)).toMatchObject({ user: { active: 0 }, tokens: [], sessions: [expect.any(String)] });

  expect((await place.change("verify", "--fix")).status).toBe(0);
  expect([isClosed(portal, 3), portal.stateOf(21)]).toEqual([true, malice]);
});

test("a user who cannot write root's journal edits nothing", async () => {
  const place = await ownedByNobody();
  await place.change("offboard", "alice");
  const bob = place.portal.stateOf(3);
  const { exitCode, stderr } = await place.offboardAsNobody();
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/journal|key/)]);
  expect(place.portal.stateOf(3)).toEqual(bob);
});
