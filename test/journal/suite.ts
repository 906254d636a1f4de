import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { openJournal } from "../../src/journal/open.ts";
import { Refusal } from "../../src/model/errors.ts";
import { Secret } from "../../src/model/secret.ts";
import { historyOf } from "../../src/model/snapshot.ts";
import { tempFolder, waitFor } from "../support/process.ts";
import type { TestDatabase } from "../support/servers/common.ts";

interface Place {
  location: string;
  key?: string;
  query: TestDatabase["query"];
}

export async function open({ location, key }: Omit<Place, "query">, mode: "read" | "write" = "write") {
  const journal = await openJournal({ location, key: key ? new Secret(key) : undefined, mode });
  onTestFinished(() => journal.close());
  return journal;
}

async function logOf(journal, filter?) {
  const entries = [];
  for await (const entry of journal.readLog(filter)) entries.push(entry);
  return entries;
}

const event = (at, run = `run${at}`) => ({ at, run, event: "account.locked", person: "alice", data: { at } });
const log = (journal, ...times) => journal.write((writer) => Promise.all(times.map((at) => writer.log(event(at)))));

/** What a journal does wherever it is kept. */
export function journalSuite(create: () => Promise<Place>) {
  const child = join(tempFolder("child"), "child.mjs");
  beforeAll(async () => {
    symlinkSync(join(import.meta.dirname, "../../node_modules"), join(child, "../node_modules"));
    const entryPoints = [join(import.meta.dirname, "child.ts")];
    await build({ entryPoints, outfile: child, bundle: true, format: "esm", platform: "node", packages: "external" });
  });
  const spawn = ({ location, key = "" }, ...args) => execa(process.execPath, [child, location, key, ...args]);

  async function withLog() {
    const place = await create();
    const journal = await open(place);
    await log(journal, 1, 2, 3, 4);
    return { journal, query: place.query };
  }

  it("reads as empty while missing, and fingerprints as it will later", async () => {
    const place = await create();
    const before = await open(place, "read");
    expect([before.exists, await before.entries.list(), await before.findRevoked("shop", ["2"])]).toEqual([
      false,
      [],
      [],
    ]);
    await expect(before.verifyLog()).rejects.toThrow("there is no journal");
    expect((await open(place, "read")).exists).toBe(false);
    const fingerprint = (await open(place)).fingerprint(new Secret("cookie"));
    expect(fingerprint).toMatch(/^[\da-f]{16}$/);
    expect(before.fingerprint(new Secret("cookie"))).toBe(fingerprint);
    expect((await open(place, "read")).exists).toBe(true);
  });

  it("files values by scope and key, in order, and keeps the first of those that are kept", async () => {
    const journal = await open(await create());
    await journal.write(async ({ undo, remarks }) => {
      await undo.keep("alice", "z\0'", "first\0");
      await undo.keep("alice", "z\0'", "second");
      await undo.put("alice", "a", "old");
      await undo.put("alice", "a", "new");
      await undo.put("malice", "a", "hers");
      await remarks.put("alice", "a", "other register");
    });
    expect(await journal.undo.list("alice")).toEqual(["first\0", "new"]);
    await journal.write(({ undo }) => undo.drop("alice", "a"));
    expect(await journal.undo.list()).toEqual(["first\0", "hers"]);
    await journal.write(({ undo }) => undo.drop("alice"));
    expect([await journal.undo.list(), await journal.remarks.list()]).toEqual([["hers"], ["other register"]]);
  });

  it("applies a long write in its order, and shows it to its own reads", async () => {
    const journal = await open(await create());
    const scopes = Array.from({ length: 3000 }, (_, n) => `person ${n}`);
    await journal.write(async (writer) => {
      const { undo } = writer;
      for (const scope of scopes) await undo.put(scope, "a", scope.repeat(50));
      await undo.drop("person 1");
      await undo.keep("person 1", "b", "after the drop");
      await undo.keep("person 2", "a", "not the first");
      await undo.drop("person 3", "a");
      for (const at of scopes.keys()) await writer.log(event(at));
      expect(await undo.list("person 1")).toEqual(["after the drop"]);
    });
    const found = await journal.undo.byScope(scopes);
    expect([found.size, found.get("person 2"), found.has("person 3")]).toEqual([2999, ["person 2".repeat(50)], false]);
    expect(await journal.verifyLog()).toEqual({ entries: 3000, trimmed: 0, head: expect.any(String) });
  });

  it("commits shared writes together, each after the one before, and apart from a write that fails", async () => {
    const journal = await open(await create());
    const writers = new Set();
    const count = (writer) => {
      writers.add(writer);
      return writer.undo.list("shop").then(async ({ length }) => {
        await writer.undo.put("shop", String(length), length);
        return length;
      });
    };
    const counts = Array.from({ length: 30 }, () => journal.write(count, { shared: true }));
    await expect(journal.write(() => Promise.reject(new Error("failed")))).rejects.toThrow("failed");
    expect([await Promise.all(counts), writers.size]).toEqual([[...counts.keys()], 2]);
  });

  it("keeps nothing of a write that fails", async () => {
    const journal = await open(await create());
    const failing = journal.write(async (writer) => {
      await writer.owedStarts.put("shop", "a", "a");
      await writer.log(event(1));
      throw new Error("failed");
    });
    await Promise.all([expect(failing).rejects.toThrow("failed"), log(journal, 2)]);
    expect(await journal.owedStarts.list()).toEqual([]);
    expect(await logOf(journal)).toEqual([{ ...event(2), seq: 1, hash: (await journal.verifyLog()).head }]);
  });

  it("remembers revoked credentials in bulk, by app and owner", async () => {
    const journal = await open(await create());
    const at = Date.UTC(2026, 0, 1);
    const many = Array.from({ length: 12_000 }, (_, n) => ({ fingerprint: String(n), owners: "alice", at }));
    const reused = { fingerprint: "2", owners: "malice", at, expiresAt: at + 0.5 };
    await journal.write((writer) => writer.addRevoked("shop", [reused, reused, ...many, many[0]]));
    const fingerprints = many.map(({ fingerprint }) => fingerprint);
    expect(await journal.findRevoked("shop", fingerprints)).toHaveLength(12_001);
    expect(await journal.findRevoked("shop", ["2", "unknown"])).toEqual(expect.arrayContaining([many[2], reused]));
    expect(await journal.findRevoked("blog", ["2"])).toEqual([]);
  });

  it("reads a long log in order, whole or for one run", async () => {
    const journal = await open(await create());
    const times = Array.from({ length: 450 }, (_, at) => at);
    await log(journal, ...times);
    expect((await logOf(journal)).map(({ at }) => at)).toEqual(times);
    expect(await logOf(journal, { run: "run300" })).toMatchObject([{ seq: 301 }]);
    expect(await journal.verifyLog()).toEqual({ entries: 450, trimmed: 0, head: expect.any(String) });
  });

  it.each([
    ["edited", 2, "update sessctl_log set entry = replace(entry, 'alice', 'malice') where seq >= 2"],
    ["edited", 3, "update sessctl_log set run = 'hidden' where seq = 3"],
    ["removed", 2, "delete from sessctl_log where seq = 2"],
    ["removed", 1, "delete from sessctl_log where seq <= 2"],
    ["removed", 4, "delete from sessctl_log where seq = 4"],
    ["removed", 1, "delete from sessctl_log"],
    [
      "moved",
      2,
      "update sessctl_log set seq = seq + 10 where seq in (2, 3); update sessctl_log set seq = 15 - seq where seq > 10",
    ],
    [
      "changed",
      1,
      "update sessctl_meta set value = (select value from sessctl_meta where name = 'end') where name = 'start'",
    ],
  ])("reports %s at entry %i after: %s", async (word, seq, tampering) => {
    const { journal, query } = await withLog();
    await query(tampering);
    const fault = { seq, reason: expect.stringContaining(word) };
    expect((await journal.verifyLog()).fault).toEqual(fault);
    await log(journal, 5);
    await expect(journal.trim(9)).rejects.toThrow("fails its check");
    expect((await journal.verifyLog()).fault).toEqual(fault);
  });

  it("names an entry that can no longer be read", async () => {
    const { journal, query } = await withLog();
    await query("update sessctl_log set entry = '{' where seq = 3");
    await expect(logOf(journal)).rejects.toThrow("entry 3 of the audit log is damaged");
    expect((await journal.verifyLog()).fault.seq).toBe(3);
  });

  it("does not let a new entry hide a tail that was cut off with its end mark", async () => {
    const { journal, query } = await withLog();
    await query("delete from sessctl_log where seq = 4; delete from sessctl_meta where name = 'end'");
    expect((await journal.verifyLog()).fault.seq).toBe(4);
    await log(journal, 5);
    expect((await journal.verifyLog()).fault.seq).toBe(4);
  });

  it("catches a rollback to an older copy only with a head that was kept elsewhere", async () => {
    const { journal, query } = await withLog();
    const older = await journal.verifyLog();
    const [end] = await query("select value from sessctl_meta where name = 'end'");
    await log(journal, 5);
    const { head } = await journal.verifyLog();
    expect((await journal.verifyLog(older.head)).fault).toBeUndefined();
    await query(
      `delete from sessctl_log where seq = 5; update sessctl_meta set value = '${end.value}' where name = 'end'`,
    );
    expect(await journal.verifyLog()).toEqual(older);
    expect((await journal.verifyLog(head)).fault.reason).toContain("cut off");
  });

  it("files snapshots in bulk, searches them by exact text, and trims them to the last that is needed", async () => {
    const { journal } = await withLog();
    const version = (at, name?) => ({ at, state: name && { names: [name], emails: [] } });
    const histories = [
      historyOf("2", [version(1, "a_ice"), version(2, "al%ce")]),
      historyOf("3", [version(1, "bob"), version(2)]),
      ...Array.from({ length: 1500 }, (_, n) => historyOf(`u${n}`, [version(1, n ? `user${n}` : "alice")])),
    ];
    await journal.write(async (writer) => {
      for (const each of histories) await writer.histories.put("shop", each.id, each);
      for (const at of [1, 2, 9]) await writer.snapshots.put("shop", String(at), { app: "shop", at });
    });
    const ids = async (texts?) => {
      const found = [];
      for await (const page of journal.histories.pages("shop", texts)) found.push(...page.map(({ id }) => id));
      return found.sort();
    };
    expect(await ids()).toEqual(histories.map(({ id }) => id).sort());
    expect(await ids(["a_ice", "al%ce", "bob"])).toEqual(["2", "3"]);
    await journal.trim(5);
    expect((await journal.snapshots.list("shop")).map(({ at }) => at)).toEqual([2, 9]);
    expect(await ids(["a_ice", "bob", "alice"])).toEqual(["u0"]);
    expect(await ids(["al%ce"])).toEqual(["2"]);
  });

  it("trims what is old and no longer needed, and the rest still verifies", async () => {
    const { journal, query } = await withLog();
    await log(journal, 20, 5);
    await journal.write(async (writer) => {
      for (const at of [1, 2, 3, 5]) await writer.runs.put(`run${at}`, "run", { id: `run${at}`, finishedAt: at });
      await writer.runs.put("run4", "run", { id: "run4" });
      await writer.entries.put("shop", "alice", { run: "run2" });
      await writer.revocations.put("shop", "all", { run: "run3" });
      const ends = [5, 50, undefined].map((expiresAt) => ({
        fingerprint: `${expiresAt}`,
        owners: "",
        at: 1,
        expiresAt,
      }));
      await writer.addRevoked("shop", ends);
    });
    const { head } = await journal.verifyLog();
    expect(await journal.trim(10)).toEqual({ entries: 4, runs: 1, fingerprints: 1 });
    expect((await journal.runs.list()).map(({ id }) => id)).toEqual(["run2", "run3", "run5", "run4"]);
    expect(await journal.entries.list()).toHaveLength(1);
    expect(await journal.findRevoked("shop", ["5", "50", "undefined"])).toHaveLength(2);
    expect(await journal.verifyLog(head)).toEqual({ entries: 2, trimmed: 4, head });
    await query("delete from sessctl_log where seq = 5");
    expect((await journal.verifyLog()).fault.reason).toBe("entry 5 was removed");
  });

  it("carries on after everything was trimmed", async () => {
    const { journal } = await withLog();
    await journal.trim(10);
    await log(journal, 11);
    expect(await journal.verifyLog()).toEqual({ entries: 1, trimmed: 4, head: expect.any(String) });
  });

  it.each(["read", "write"] as const)("refuses to %s with another key, or a newer format", async (mode) => {
    const place = await create();
    await open(place);
    await expect(open({ ...place, key: "another key, long enough" }, mode)).rejects.toThrow("not the one");
    await expect(open({ ...place, key: "short" }, mode)).rejects.toThrow(Refusal);
    await place.query("update sessctl_meta set value = '3' where name = 'format'");
    await expect(open(place, mode)).rejects.toThrow("has format 3, and this sessctl reads up to 2");
  });

  it("reads format 1 as it is, and moves it to format 2 with the first write", async () => {
    const place = await create();
    const old = await open(place);
    const acceptance = { id: "shop/sso/2", reason: "done", operator: "root", at: 1 };
    await old.write((writer) => writer.acceptances.put("shop", acceptance.id, acceptance));
    await log(old, 1, 2);
    const { head } = await old.verifyLog();
    await place.query("update sessctl_meta set value = '1' where name = 'format'");
    const format = async () => (await place.query("select value from sessctl_meta where name = 'format'"))[0].value;

    expect([await (await open(place, "read")).links.list(), await format()]).toEqual([[], "1"]);
    const link = { app: "git", person: "carol", account: { id: "7", names: ["cmiller"], emails: [] }, same: true };
    await (await open(place)).write((writer) => writer.links.put("git", "carol 7", link));
    const moved = await open(place, "read");
    expect([await moved.links.list(), await moved.acceptances.list(), await format()]).toEqual([
      [link],
      [acceptance],
      "2",
    ]);
    expect(await moved.verifyLog(head)).toMatchObject({ entries: 2, head });
  });

  it("gives a lock to one flow at a time", async () => {
    const journal = await open(await create());
    const releases = (await Promise.all([1, 2, 3].map(() => journal.tryLock("purge")))).filter(Boolean);
    expect(releases).toHaveLength(1);
    expect(await journal.tryLock("other")).toBeDefined();
    await releases[0]();
    expect(await journal.tryLock("purge")).toBeDefined();
  });

  it("frees the lock of a killed process, and drops its unfinished write", async () => {
    const place = await create();
    const journal = await open(place);
    const holder = spawn(place, "hold");
    await once(holder.stdout, "data");
    const taken = await journal.tryLock("purge");
    holder.kill("SIGKILL");
    await holder.catch(() => {});
    expect(taken).toBeUndefined();
    await waitFor(() => journal.tryLock("purge"), "the lock", 10_000);
    await log(journal, 2);
    expect(await logOf(journal)).toMatchObject([event(2)]);
  });

  it("keeps one chain when three processes create it and write at once", async () => {
    const place = await create();
    await Promise.all(["a", "b", "c"].map((run) => spawn(place, "write", run)));
    const journal = await open(place, "read");
    expect(await journal.owedStarts.list()).toEqual(["60"]);
    expect(await journal.verifyLog()).toEqual({ entries: 60, trimmed: 0, head: expect.any(String) });
  });
}
