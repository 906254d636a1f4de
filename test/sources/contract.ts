import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, it, onTestFinished } from "vitest";
import { Subjects } from "../../src/model/account.ts";
import type { Source } from "../../src/model/app.ts";
import { StoreError } from "../../src/model/errors.ts";
import { isUnreadable } from "../../src/model/holding.ts";
import { chunks } from "../../src/model/lists.ts";
import { Site } from "../../src/sources/site.ts";
import { tempFolder } from "../support/process.ts";

/** An entry as the app would store it. Times are Unix seconds. */
export interface Specimen {
  /** The source gives it as the label. */
  name: string;
  secret: string;
  /** An account id, or null for an anonymous entry. */
  owner: string | null;
  /** Content that says nothing about the owner. */
  note: string;
  started: number;
  expires: number | null;
}

/** A source over an empty store, with the app's own way in to that store. */
export interface Rig {
  source: Source;
  add(specimens: Specimen[]): Promise<unknown>;
  /** The names of the entries that the app would still honour, read without the source. */
  honoured(): Promise<string[]>;
  /** Stores an entry whose owner cannot be read. Needed unless the trait `plain` is set. */
  addDamaged?(secret: string): Promise<unknown>;
  /** Takes the table, folder or file away. Needed unless the trait `alwaysThere` is set. */
  remove?(): Promise<unknown>;
}

export interface Traits {
  /** The holding is a part of the account's own row, so each account has one and none is anonymous. */
  onAccount?: boolean;
  /** The owner is a column, so no entry can be unreadable. */
  plain?: boolean;
  /** A grant or an address. */
  restorable?: boolean;
  /** An empty store and a missing one are the same thing. */
  alwaysThere?: boolean;
  /** The store cannot hold an anonymous entry. */
  alwaysOwned?: boolean;
  /** The times that the store keeps, if not both. */
  times?: ("startedAt" | "expiresAt")[];
}

/** The part of a mapping that reads a specimen's times and name. */
export function specimenMapping() {
  return {
    owner: "owner",
    label: "name",
    started: { field: "started", as: "seconds" },
    expires: { field: "expires", as: "seconds" },
  } as const;
}

/** The URL of a new database in which the script has run. */
export function sqliteWith(script: string): string {
  const path = join(tempFolder("database"), "app.db");
  new Sqlite(path).exec(script).close();
  return `sqlite:${path}`;
}

export function openSite(database?: string): Site {
  const site = new Site("shop", tempFolder("site"), database, Date.now);
  onTestFinished(() => site.close());
  return site;
}

export function subjects(...ids: string[]) {
  return Subjects.of(ids.map((id) => ({ id, names: [], emails: [], enabled: true, admin: false, deleted: false })));
}

export async function scan(source: Source, query) {
  const entries = [];
  for await (const entry of source.scan(query)) entries.push(entry);
  return entries;
}

export const revoke = (source: Source, batch) => source.store.transaction(() => source.revoke(batch));

/** The undo data passes through JSON, as it does in the journal. */
export const restore = (source: Source, who, { undo }) =>
  source.store.transaction(() => source.restore(who, JSON.parse(JSON.stringify(undo))));

const STARTED = 1_700_000_000;
const labels = (entries) => entries.map(({ label }) => label).sort();
const specimen = (name, owner, more = {}): Specimen => ({
  name,
  owner,
  secret: `s3cret${name}`,
  note: "alice has id 2",
  started: STARTED,
  expires: 4_000_000_000,
  ...more,
});

/** What every source promises. To join, call this with a function that makes a rig. */
export function sourceContract(title: string, traits: Traits, create: () => Promise<Rig>): void {
  const alice = subjects("2");
  const others = ["admin", "malice", "twelve"];

  async function prepare(...more: Specimen[]) {
    const rig = await create();
    const lookAlikes = [specimen("admin", "1", { note: "2" }), specimen("malice", "21"), specimen("twelve", "12")];
    await rig.add([...lookAlikes, specimen("alice", "2"), ...more]);
    return { ...rig, honoured: async () => (await rig.honoured()).sort() };
  }

  describe(title, () => {
    it("finds an account's entry, not one that resembles or mentions it, and changes nothing", async () => {
      const { source, honoured } = await prepare();
      expect(await scan(source, alice)).toMatchObject([{ label: "alice", owners: [{ by: "id", value: "2" }] }]);
      for (const id of ["02", "2x", "%", "*", "0", "alice"]) {
        // A strictly typed owner column refuses an id that it cannot hold.
        const found = await scan(source, subjects(id)).catch((error) => error.message);
        if (typeof found === "string") expect(found).toContain(`cannot hold the id ${id}`);
        else expect(found).toEqual([]);
      }
      expect(labels(await scan(source, subjects("21", "1")))).toEqual(["admin", "malice"]);
      expect(await honoured()).toEqual(["admin", "alice", "malice", "twelve"]);
    });

    it("revokes only what it is given, and is safe to repeat", async () => {
      const { source, honoured } = await prepare();
      const found = await scan(source, alice);
      await revoke(source, []);
      expect(await honoured()).toContain("alice");
      await revoke(source, found);
      await revoke(source, found);
      expect(await scan(source, alice)).toEqual([]);
      expect(await honoured()).toEqual(others);
    });

    it("keeps ids above 2^53 apart", async () => {
      const { source, honoured } = await prepare(
        specimen("even", "9007199254740992"),
        specimen("odd", "9007199254740993"),
      );
      await revoke(source, await scan(source, subjects("9007199254740993")));
      expect(await honoured()).toEqual(["admin", "alice", "even", "malice", "twelve"]);
    });

    it("gives each entry a key of its own that stays, and puts no secret in what is shown or journaled", async () => {
      const { source } = await prepare();
      const keys = async () => (await scan(source, "everyone")).map(({ key }) => key.reveal()).sort();
      expect(new Set(await keys()).size).toBe(4);
      expect(await keys()).toEqual(await keys());
      const [{ key, label, undo, leaves }] = await scan(source, alice);
      expect(JSON.stringify([key, label, undo, leaves])).not.toContain("s3cret");
    });

    it("reads times, yields expired entries too, and takes a missing expiry for never", async () => {
      const { source } = await prepare(
        specimen("old", "3", { expires: STARTED + 60 }),
        specimen("lasting", "4", { expires: null }),
      );
      const times = { startedAt: STARTED * 1000, expiresAt: (STARTED + 60) * 1000 };
      const kept = Object.entries(times).filter(([name]) => traits.times?.includes(name) ?? true);
      expect(await scan(source, subjects("3"))).toMatchObject([Object.fromEntries(kept)]);
      const lasting = await scan(source, subjects("4"));
      expect(lasting.map(({ label, expiresAt }) => [label, expiresAt])).toEqual([["lasting", undefined]]);
    });

    it("misses nothing when entries are revoked during the scan", async () => {
      const crowd = Array.from({ length: 1200 }, (_, at) => specimen(`n${at}`, String(100 + at)));
      const { source, add, honoured } = await prepare();
      for (const some of chunks(crowd, 600)) await add(some);
      const batch = [];
      for await (const entry of source.scan(subjects("2", ...crowd.map(({ owner }) => owner)))) {
        if (batch.push(entry) === 50) await revoke(source, batch.splice(0));
      }
      await revoke(source, batch);
      expect(await honoured()).toEqual(others);
    });

    if (!traits.onAccount) {
      it("finds all of an account's entries, and anonymous ones only for everyone", async () => {
        const carts = traits.alwaysOwned ? [] : ["cart"];
        const { source, honoured } = await prepare(
          specimen("phone", "2"),
          ...carts.map((name) => specimen(name, null)),
        );
        const hers = await scan(source, alice);
        expect(labels(hers)).toEqual(["alice", "phone"]);
        expect(labels((await scan(source, "everyone")).filter(({ owners }) => owners.length === 0))).toEqual(carts);
        await revoke(
          source,
          hers.filter(({ label }) => label === "alice"),
        );
        expect(await honoured()).toEqual(["admin", ...carts, "malice", "phone", "twelve"]);
      });

      if (!traits.restorable) {
        it("tells a credential that is issued again after a restore from the revoked one, or says that it cannot", async () => {
          const { source, add } = await prepare();
          const [old] = await scan(source, alice);
          await revoke(source, [old]);
          await add([specimen("alice", "2", { secret: "s3cretagain", started: STARTED + 60 })]);
          const [again] = await scan(source, alice);
          expect(again.key.reveal() !== old.key.reveal() || again.keys === "reusable").toBe(true);
        });
      }

      it("keeps what the app writes between the scan and the edit", async () => {
        const { source, add, honoured } = await prepare();
        const found = await scan(source, alice);
        await add([specimen("later", "21")]);
        await revoke(source, found);
        expect(await honoured()).toEqual(["admin", "later", "malice", "twelve"]);
      });
    }

    if (traits.restorable) {
      it("puts a holding back once, however often it is asked to", async () => {
        const { source, honoured } = await prepare();
        const [found] = await scan(source, alice);
        await revoke(source, [found, ...(await scan(source, subjects("21")))]);
        await restore(source, alice.list[0], found);
        await restore(source, alice.list[0], found);
        expect(await honoured()).toEqual(["admin", "alice", "twelve"]);
        const back = await scan(source, alice);
        expect(back.map(({ undo, expiresAt }) => [undo, expiresAt])).toEqual([[found.undo, found.expiresAt]]);
      });
    } else {
      it("offers no way back for a credential", async () => {
        const { source } = await prepare();
        expect([source.restore, (await scan(source, alice))[0].undo]).toEqual([undefined, undefined]);
      });
    }

    if (!traits.plain) {
      it("reports a damaged entry without its content, and still finds the others", async () => {
        const { source, addDamaged } = await prepare();
        await addDamaged("s3cretdamaged");
        const entries = await scan(source, alice);
        const found = entries.filter((entry) => !isUnreadable(entry));
        expect(labels(found)).toEqual(["alice"]);
        expect(entries.filter(isUnreadable)).toHaveLength(1);
        expect(JSON.stringify(entries.filter(isUnreadable))).not.toContain("s3cret");
        await revoke(source, found);
        expect((await scan(source, alice)).map(isUnreadable)).toEqual([true]);
      });
    }

    if (!traits.alwaysThere) {
      it("fails, rather than find nothing, when its store is gone", async () => {
        const { source, remove } = await prepare();
        await remove();
        await expect(scan(source, alice)).rejects.toThrow(StoreError);
      });
    }
  });
}
