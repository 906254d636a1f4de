import Database from "better-sqlite3";
import { expect, it } from "vitest";
import { working } from "../../support/app.ts";
import { portal, QUICKLY, statuses } from "./support.ts";

const confirming = (...ids: string[]) => [...QUICKLY, "--json", ...ids.map((id) => `--confirm=${id}`)];

it.each([
  ["leaver", ["identity-provider", "shared-secrets", "devices"], 0],
  ["stolen-laptop", ["identity-provider", "device", "saved-secrets", "review"], 2],
])("%s locks alice out, and nobody else", async (name, manual, rolesLeft) => {
  const { app, run } = await portal();
  const [alice, malice] = [await app.signIn("alice"), await app.signIn("malice")];
  const { status, json } = await run(["checklist", name, "--var", "user=alice", ...confirming(...manual)]);
  expect([status, json.verdict, json.steps.at(-1).verdict]).toEqual([0, "pass", "closed"]);
  expect(await working(alice)).toEqual([]);
  expect(await working(malice)).toHaveLength(5);
  expect(app.sql("SELECT role FROM user_roles WHERE user_id = 2")).toHaveLength(rolesLeft);
});

it("leaked-session-store ends every session and token, and leaves the accounts usable", async () => {
  const { app, run } = await portal();
  const people = [await app.signIn("alice"), await app.signIn("malice")];
  const manual = confirming("close-leak", "signing-key", "review");
  expect((await run(["checklist", "leaked-session-store", "--var", "app=portal", ...manual])).status).toBe(0);
  for (const credentials of people) expect(await working(credentials)).toEqual(["password"]);
});

it("after-restore closes what a backup brought back", async () => {
  const { app, run, path } = await portal();
  const [alice, malice] = [await app.signIn("alice"), await app.signIn("malice")];
  const copy = async (from: string, to: string) => {
    const db = new Database(path(from));
    await db.backup(path(to));
    db.close();
  };
  await copy("portal.db", "backup.db");
  await run(["offboard", "alice", ...QUICKLY]);
  await copy("backup.db", "portal.db");
  expect(await working(alice)).toContain("API token");

  const result = await run(["checklist", "after-restore", ...confirming("other-changes")]);
  expect(statuses(result)).toEqual(["passed", "passed", "passed"]);
  expect(await working(alice)).toEqual([]);
  expect(await working(malice)).toHaveLength(5);
});

it("names the shipped checklists when there is no such file", async () => {
  const { status, stderr } = await (await portal()).run(["checklist", "leavers"]);
  expect(status).toBe(2);
  expect(stderr).toContain("after-restore, leaked-session-store, leaver, stolen-laptop");
});
