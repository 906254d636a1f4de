import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { removeExpired } from "../../../src/commands/purge/source.ts";
import { mapSource } from "../../../src/sources/map.ts";
import { wallTimeBefore } from "../../../src/sources/zone.ts";
import { openSite } from "../../sources/contract.ts";
import { tempFolder } from "../../support/process.ts";
import { createSqlite } from "../../support/servers/sqlite.ts";
import { purgesRows } from "./rows.ts";
import { ago, DAY, manySessions, seconds, sessions, site } from "./site.ts";

purgesRows(async () => createSqlite(join(tempFolder(), "app.db")), "datetime", [["", { as: "milliseconds" }, Number]]);

test("expired rows are found after any number of live ones", async () => {
  const app = await site({ sessions });
  await app.db.query(`create table sessions (id integer primary key, user_id, ends integer);
    with recursive n(i) as (select 1 union all select i + 1 from n where i < 120000)
    insert into sessions select i, 2, iif(i in (50001, 50002, 120000), ${seconds(ago(DAY))}, ${seconds(ago(-DAY))}) from n`);
  expect((await app.run(["purge", "--json"])).json.apps[0].sources[0].removed).toBe(3);
});

test("the app can write between any two batches, and finds the WAL begun again", async () => {
  const { db, folder } = await site({});
  await db.query(manySessions(8000));
  const app = new Database(join(folder, "app.db"), { timeout: 0 });
  onTestFinished(() => void app.close());
  app.pragma("journal_mode = wal");
  const source = mapSource(openSite(db.url), "sessions", sessions);
  const framesAfterWrite = [];
  async function* purge(...args) {
    for await (const batch of source.purge(...args)) {
      app.exec("update users set active = active + 1");
      framesAfterWrite.push(app.pragma("wal_checkpoint(noop)")[0].log);
      yield batch;
    }
  }
  const [env, result] = [{ signal: new AbortController().signal }, { removed: 0 }];
  await removeExpired(env, {}, { ...source, purge }, { before: Date.now(), deadline: Infinity }, result);
  expect([result.removed, framesAfterWrite.length > 2, new Set(framesAfterWrite)]).toEqual([4000, true, new Set([1])]);
});

test("in the hour that summer time repeats, a reading counts as the later one", () => {
  const firstHalfPastTwo = Date.parse("2026-10-25T00:30Z");
  expect(wallTimeBefore(firstHalfPastTwo, "Europe/Berlin")).toBeLessThanOrEqual(Date.parse("2026-10-25T02:00Z"));
});
