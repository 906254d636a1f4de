import { chmodSync, chownSync, existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, it } from "vitest";
import { tempFolder } from "../support/process.ts";
import { createSqlite } from "../support/servers/sqlite.ts";
import { collect, databaseSuite, hold, matching, open, USERS } from "./database-suite.ts";

async function create(schema?: string, folder = tempFolder()) {
  const app = createSqlite(join(folder, "app.db"));
  if (schema) await app.query(schema);
  return app;
}

databaseSuite(() => create());

it("never creates a missing file, and names what is not a database", async () => {
  const path = join(tempFolder(), "app.db");
  await expect(open(`sqlite:${path}`).tableNames()).rejects.toThrow(`sqlite:${path}: there is no such file`);
  expect(existsSync(path)).toBe(false);
  writeFileSync(path, "some text that is long enough to be read as a header".repeat(9));
  await expect(open(`sqlite:${path}`).tableNames()).rejects.toThrow("not a database");
});

it("finds a value however a column without a type holds it", async () => {
  const app = await create(`create table t (owner); insert into t values (2), ('2'), (x'32'), (21), ('21'), ('02');`);
  expect(await matching(open(app.url), "t", "owner", ["2"])).toEqual(["2", "2", "2"]);
  expect(await matching(open(app.url), "t", "owner", [2])).toEqual(["2", "2", "2"]);
});

it("finds bytes in a column that is declared as text", async () => {
  const app = await create(`create table t (owner text); insert into t values (x'32'), (x'3231');`);
  expect(await matching(open(app.url), "t", "owner", ["2"])).toEqual(["2"]);
});

it("finds text in a column that is declared as a number", async () => {
  const app = await create(`create table t (owner integer); insert into t values (2), ('alice'), ('malice');`);
  expect(await matching(open(app.url), "t", "owner", ["alice"])).toEqual(["alice"]);
});

it("pages through views, tables without row ids, and tables with a column called rowid", async () => {
  const app = await create(`
    create table plain (rowid, n); create view seen as select * from plain;
    create table keyed (rowid, n primary key) without rowid;
    with recursive up(n) as (values (1) union all select n + 1 from up where n < 200) insert into plain select 1, n from up;
    insert into keyed select * from plain;`);
  const database = open(app.url);
  for (const name of ["PLAIN", "seen", "keyed"]) {
    const table = await database.table(name);
    expect(await collect(database.pages(table, table.columns)), name).toHaveLength(200);
  }
});

it("serves another database while one is locked, and carries on when the lock goes", async () => {
  const [busy, free] = [await create(USERS), await create(USERS)];
  const commit = await hold(busy.url, sql`delete from users where id = 21`);
  const waiting = open(busy.url, { lock: 30_000 }).execute(sql`delete from users`);
  expect(await open(free.url).execute(sql`delete from users`)).toBe(4);
  await commit();
  expect(await waiting).toBe(3);
});

it.each(["wal", "delete"])(
  "keeps journal mode %s, and gives side files the database's owner and mode",
  async (mode) => {
    const folder = tempFolder();
    const app = await create(`pragma journal_mode = ${mode}; ${USERS}`, folder);
    const path = join(folder, "app.db");
    chmodSync(path, 0o660);
    if (process.getuid() === 0) chownSync(path, 65534, 65534);
    const access = (file) => (({ uid, gid, mode }) => ({ uid, gid, mode }))(statSync(join(folder, file)));

    const commit = await hold(app.url, sql`delete from users where id = 2`);
    const sideFiles = readdirSync(folder).filter((file) => file !== "app.db");
    expect(sideFiles).toEqual(mode === "wal" ? ["app.db-shm", "app.db-wal"] : ["app.db-journal"]);
    for (const file of sideFiles) expect(access(file)).toEqual(access("app.db"));
    await commit();
    expect(await app.query("pragma journal_mode")).toEqual([{ journal_mode: mode }]);
  },
);

it("loses nothing when the database cannot grow", async () => {
  const database = open((await create(USERS)).url);
  await database.query(sql`pragma max_page_count = 4`);
  const work = database.transaction(async () => {
    await database.execute(sql`delete from users where id = 2`);
    await database.execute(sql`insert into users (id, name) values (3, ${"x".repeat(100_000)})`).catch(() => {});
    await database.execute(sql`delete from users where id = 21`);
  });
  await expect(work).rejects.toThrow("disk is full");
  expect(await matching(database, "users", "id", [2, 21])).toEqual(["2", "21"]);
});
