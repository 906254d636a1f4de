import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { nextSize, removeExpired } from "../../../../src/commands/purge/source.ts";
import { openJournal } from "../../../../src/journal/open.ts";
import { StoreError } from "../../../../src/model/errors.ts";
import { startDatedApp } from "../../../commands/clock/dated-app.ts";
import {
  ago,
  DAY,
  filesWith,
  insert,
  MINUTE,
  manySessions,
  seconds,
  sessions,
  site,
} from "../../../commands/purge/site.ts";
import { sessctlOnTerminal } from "../../../support/pty.ts";

async function shop(mapping = {}, options = {}) {
  const app = await site({ sessions: { ...sessions, ...mapping } }, options);
  await app.db.query(manySessions(10));
  return { ...app, count: async () => (await app.ids("sessions")).length };
}

test("a dry run counts and leaves no journal; --quiet then prints nothing", async () => {
  const app = await shop();
  expect((await app.run(["purge", "--dry-run"])).stdout).toContain("would remove 5 entries");
  expect([await app.count(), existsSync(join(app.folder, ".sessctl/journal.db"))]).toEqual([10, false]);
  expect(await app.run(["purge", "--quiet"])).toMatchObject({ status: 0, stdout: "", stderr: "" });
  expect(await app.ids("sessions")).toEqual(["s1", "s3", "s5", "s7", "s9"]);
});

test.each([
  ["--grace", {}, ["--grace", "2d"], 10],
  ["purge: false", { purge: false }, [], 10],
  ["a grant", { kind: "grant" }, [], 10],
  ["revoking by a column", { revoke: { set: { user_id: 0 } } }, [], 10],
  ["revoking by a column, with purge: true", { revoke: { set: { user_id: 0 } }, purge: true }, [], 5],
])("%s decides what is kept", async (_what, mapping, flags, left) => {
  const app = await shop(mapping);
  expect([(await app.run(["purge", ...flags])).status, await app.count()]).toEqual([0, left]);
});

test("accounts are never purged", async () => {
  const app = await shop({ table: "users", owner: "id", revoke: { set: { active: 0 } }, purge: true });
  expect(await app.run(["purge"])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("would delete accounts"),
  });
});

test("a spent budget stops cleanly and says what is left, in the metrics too", async () => {
  const app = await shop();
  const metrics = () => readFileSync(join(app.folder, "m.prom"), "utf8");
  const { status, json } = await app.run(["purge", "--budget", "0s", "--metrics", "m.prom", "--json"]);
  expect([status, json.apps[0]]).toMatchObject([
    0,
    { status: "stopped", sources: [{ removed: 0, left: 5, leftIsExact: true }] },
  ]);
  expect(metrics()).toContain('sessctl_purge_left_entries{app="shop",source="sessions"} 5\n');

  await app.run(["purge", "--metrics", "m.prom"]);
  expect(metrics()).toContain('sessctl_purge_removed_entries{app="shop",source="sessions"} 5\n');
  expect(metrics()).toContain('sessctl_purge_success{app="shop"} 1\n');
  expect(await app.run(["purge", "--metrics", "no/m.prom"])).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("cannot write"),
  });
});

test("a terminal gets a progress bar and no question", async () => {
  const { status, screen } = await sessctlOnTerminal(["purge"], { cwd: (await shop()).folder }).end();
  expect([status, screen]).toEqual([0, expect.stringMatching(/█{20} 5\/5 removed/)]);
});

test("batches follow the store's speed, and a deadlock is retried", async () => {
  expect([nextSize(1000, 1), nextSize(1000, 1500), nextSize(60, 9000)]).toEqual([2000, 100, 50]);
  let calls = 0;
  const remove = async () => (++calls < 3 ? Promise.reject(new StoreError("deadlock", { transient: true })) : 7);
  const source = { store: {}, purge: () => [{ remove }] };
  const result = { removed: 0 };
  await removeExpired({ signal: new AbortController().signal }, {}, source, { deadline: Infinity }, result);
  expect(result).toMatchObject({ removed: 7, left: 0 });
});

describe("refusals", () => {
  test.each([
    ["seconds declared as milliseconds", "milliseconds", "ends"],
    ["milliseconds declared as seconds", "seconds", "ends * 1000"],
    ["numbers declared as dates", "datetime", "ends"],
    ["dates declared as numbers", "seconds", "datetime(ends, 'unixepoch')"],
  ])("%s", async (_what, as, stored) => {
    const app = await shop({ expires: { field: "ends", as } });
    await app.db.query(`update sessions set ends = ${stored}`);
    const { status, stdout } = await app.run(["purge", "--quiet"]);
    expect([status, await app.count()]).toEqual([2, 10]);
    expect(stdout).toContain('"ends" does not hold dates in the declared unit');
  });

  test("one odd date is kept and stops nothing", async () => {
    const app = await shop();
    await app.db.query("update sessions set ends = 3600 where id = 's0'");
    expect([(await app.run(["purge"])).status, await app.count()]).toEqual([0, 6]);
  });

  test("an app whose clock disagrees is left alone, while the others are purged", async () => {
    const [app, other] = [await shop(), await shop()];
    app.configure({ shop: { ...app.config, url: await startDatedApp(-10 * MINUTE) }, other: other.config });
    const { status, stdout } = await app.run(["purge"]);
    expect([status, await app.count(), await other.count()]).toEqual([1, 10, 5]);
    expect(stdout).toMatch(/shop: refused: .* is (10m|9m 59s).* behind this host/);
    expect([(await app.run(["purge", "--max-skew", "11m"])).status, await app.count()]).toEqual([0, 5]);
  });

  test("only one purge runs in an app", async () => {
    const app = await shop();
    const journal = await openJournal({ location: join(app.folder, ".sessctl/journal.db"), mode: "write" });
    onTestFinished(() => journal.close());
    const release = await journal.tryLock("purge:shop");
    expect(await app.run(["purge"])).toMatchObject({ status: 2, stdout: expect.stringContaining("another purge") });
    await release();
    expect([(await app.run(["purge"])).status, await app.count()]).toEqual([0, 5]);
  });
});

test("a store or a limit that cannot be read is an error, and the other sources are purged", async () => {
  const limit = { table: "settings", field: "idle", as: "minutes" };
  const lastUsed = { field: "$mtime", as: "seconds", limit: "1h" };
  const app = await shop();
  const sources = {
    gone: { kind: "session", folder: "gone", format: "json", owner: "uid", lastUsed },
    unlimited: { ...sessions, lastUsed: { field: "ends", as: "seconds", limit } },
    sessions,
  };
  app.configure({ shop: { ...app.config, sources } });
  const { status, json } = await app.run(["purge", "--json"]);
  expect([status, json.apps[0].sources.map(({ left }) => left), await app.count()]).toEqual([3, [null, null, 0], 5]);
});

test("retention shortens the log, which still verifies, and keeps the ledger", async () => {
  const app = await shop({}, { top: { journalRetention: "1ms" } });
  await app.run(["offboard", "alice", "--yes", "--settle", "0s"]);
  expect((await app.run(["purge", "--json"])).json.trimmed.entries).toBeGreaterThan(2);
  const journal = await openJournal({ location: join(app.folder, ".sessctl/journal.db"), mode: "read" });
  onTestFinished(() => journal.close());
  expect((await journal.verifyLog()).fault).toBeUndefined();

  await app.db.query("update users set active = 1");
  expect((await app.run(["verify", "--json"])).json.people).toMatchObject([{ person: "alice", verdict: "open" }]);
});

describe.each([
  ["purge", ["purge"], "wal"],
  ["purge", ["purge"], "delete"],
  ["offboard", ["offboard", "alice", "--yes", "--settle", "0s"], "wal"],
])("%s --scrub", (_name, command, mode) => {
  async function running() {
    const app = await shop();
    const connection = new Database(join(app.folder, "app.db"));
    onTestFinished(() => void connection.close());
    connection.pragma(`journal_mode = ${mode}`);
    const rows = { "old-secret": [2, seconds(ago(DAY))], "live-secret": [21, seconds(ago(-DAY))] };
    connection.exec(insert("sessions", rows));
    return { ...app, connection };
  }

  test(`is not needed to overwrite what sessctl deletes, in journal mode ${mode}`, async () => {
    const app = await running();
    const { status, stdout } = await app.run(command);
    expect(stdout).toContain("Deleted secrets can remain in: older copies in SQLite's files; backups.");
    expect([status, filesWith("old-secret", app.folder)]).toEqual([0, []]);
    expect(app.connection.prepare("select id from sessions").pluck().all()).toContain("live-secret");
  });

  test(`leaves no deleted id in the files of a running app, in journal mode ${mode}`, async () => {
    const app = await running();
    app.connection.exec("analyze");
    app.connection.exec(insert("sessions", { "signed-out-secret": [2, 0] }));
    app.connection.exec("update sessions set id = id || hex(zeroblob(9000)) where id = 'signed-out-secret'");
    app.connection.exec("delete from sessions where id like 'signed-out-secret%'");
    await app.run(command);
    // The app itself deleted this one, and overwrote nothing.
    expect(filesWith("signed-out-secret", app.folder)).not.toEqual([]);
    const { status, stdout } = await app.run([...command, "--scrub"]);
    expect([status, filesWith("-secret00", app.folder), filesWith("old-secret", app.folder)]).toEqual([0, [], []]);
    expect(stdout).toMatch(/Scrubbed .*database file.*\nBackups/);
    expect(app.connection.prepare("select id from sessions").pluck().all()).toContain("live-secret");
  });
});

test("a reader that keeps the WAL from being emptied fails the scrub", async () => {
  const app = await shop();
  const reader = new Database(join(app.folder, "app.db"));
  onTestFinished(() => void reader.close());
  reader.exec("pragma journal_mode = wal; begin; select * from sessions");
  expect(await app.run(["purge", "--scrub"])).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("keeps a read open"),
  });
});
