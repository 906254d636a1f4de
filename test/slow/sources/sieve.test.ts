import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { mapSource } from "../../../src/sources/map.ts";
import { Pool } from "../../../src/sources/rows/sieve/pool.ts";
import { site } from "../../commands/purge/site.ts";
import { openSite, subjects } from "../../sources/contract.ts";

const sessions = { kind: "session", table: "sessions", encoded: { body: "json" }, owner: "body.uid" };
const wanted = { format: "json", places: [{ path: ["body", "uid"], by: "id" }], people: subjects("2").list };

/** Sessions of malice, whose id looks like alice's, except that every thousandth is alice's. */
const crowd = (count, kind = "") => `create table sessions (id text primary key, body) ${kind};
  with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})
  insert into sessions select 's' || i, json_object('uid', iif(i % 1000, 21, 2), 'pad', printf('%200d', i)) from n`;

describe.each([
  ["by row id", ""],
  ["by key", "without rowid"],
])("a large table read %s", (_how, kind) => {
  async function open(count) {
    const { db } = await site({});
    await db.query(crowd(count, kind));
    const source = mapSource(openSite(db.url), "sessions", sessions);
    const keysOf = async (id, meanwhile = async () => {}) => {
      const keys = [];
      for await (const entry of source.scan(subjects(String(id)))) {
        keys.push(entry.key.reveal() + (entry.unreadable ? " unreadable" : ""));
        await meanwhile();
      }
      return keys.sort();
    };
    return { db, keysOf };
  }

  test("shows on a second pass whatever has changed, and decodes little else", async () => {
    const { db, keysOf } = await open(5000);
    const own = ["s1000", "s2000", "s3000", "s4000", "s5000"];
    expect(await keysOf(2)).toEqual(own);
    await db.query(`update sessions set body = '{"uid":2}' where id = 's31';
      update sessions set body = cast('{"uid":"2"}' as blob) where id = 's640';
      update sessions set body = json_object('pad', hex(zeroblob(20000)), 'uid', 2) where id = 's2048';
      update sessions set body = body || char(0) || 'junk' where id = 's3333';
      update sessions set body = '{"uid":{"id":2}}' where id = 's4444';
      update sessions set body = null where id = 's777';
      delete from sessions where id = 's5';
      insert into sessions values ('new', '{"uid":2}')`);

    const judged = vi.spyOn(Pool.prototype, "areForeign");
    onTestFinished(() => judged.mockRestore());
    expect(await keysOf(2)).toEqual(
      [...own, "s31", "s640", "s2048", "s3333 unreadable", "s4444 unreadable", "new"].sort(),
    );
    const cells = judged.mock.calls.flatMap(([lists]) => lists.flatMap((list) => JSON.parse(list)));
    expect(cells.length).toBeLessThan(1500);
  });

  test("does not take what was foreign to one person for foreign to the next", async () => {
    const { keysOf } = await open(3000);
    expect([(await keysOf(2)).length, (await keysOf(21)).length]).toEqual([3, 2997]);
  });

  test("keeps a session in sight that the app writes again during the pass", async () => {
    const { db, keysOf } = await open(5000);
    const replace = vi
      .fn()
      .mockImplementationOnce(() => db.query(`replace into sessions values ('s4000', '{"uid":2}')`));
    expect(await keysOf(2, replace)).toContain("s4000");
  });

  test("is read here when no thread can start, as none can from the sources", async () => {
    expect(await (await open(20_000)).keysOf(2)).toHaveLength(20);
  });

  test("loses one person's sessions and no others to the built command", async () => {
    const app = await site({ sessions });
    await app.db.query(crowd(40_000, kind));
    expect((await app.run(["offboard", "alice", "--yes", "--settle", "0s"])).status).toBe(0);
    expect(await app.db.query("select body ->> 'uid' as uid, count(*) as n from sessions group by 1")).toEqual([
      { uid: 21, n: 39_960 },
    ]);
  });
});

test("row ids may be negative, far apart or as large as they come", async () => {
  const app = await site({ sessions });
  const ids = ["-9223372036854775808", "-33", "-1", "9007199254740993", "9223372036854775807"];
  await app.db.query(`${crowd(100)};
    insert into sessions (rowid, id, body) values ${ids.map((id) => `(${id}, '${id}', '{"uid":2}')`)}`);
  expect((await app.run(["offboard", "alice", "--yes", "--settle", "0s"])).status).toBe(0);
  expect(await app.ids("sessions")).toHaveLength(100);
});

test("the built thread answers", async () => {
  const worker = new Worker(new URL("../../../dist/sieve-thread.cjs", import.meta.url), { workerData: wanted });
  onTestFinished(() => worker.terminate());
  worker.postMessage(
    [['{"uid":21}'], ['{"uid":21}', '{"uid":2}'], ["junk"], [null]].map((cells) => JSON.stringify(cells)),
  );
  expect(await once(worker, "message")).toEqual([[true, false, false, false]]);
});
