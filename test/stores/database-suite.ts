import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { expect, it, onTestFinished } from "vitest";
import { StoreError } from "../../src/model/errors.ts";
import { Locked } from "../../src/stores/circuit-breaker.ts";
import { openDatabase } from "../../src/stores/sql/open.ts";
import type { TestDatabase } from "../support/servers/common.ts";

export function open(url: string, timeouts = {}) {
  const database = openDatabase(url, "/", timeouts);
  onTestFinished(() => database.close());
  return database;
}

export async function collect(pages) {
  const rows = [];
  for await (const page of pages) rows.push(...page);
  return rows;
}

/** The values of `column` in the rows that `oneOf` finds, as sorted text. */
export async function matching(database, tableName, columnName, values, options?) {
  const table = await database.table(tableName);
  const column = table.columns.find(({ name }) => name === columnName);
  const rows = await collect(database.pages(table, [column], { where: database.oneOf(column, values, options) }));
  return rows.map((row) => String(row[columnName])).sort();
}

/** Keeps a transaction open after `statement`, until the returned function is called or the test ends. */
export async function hold(url, statement, options?) {
  const holder = open(url);
  let release: () => void;
  let done: Promise<unknown>;
  await new Promise<void>((held, failed) => {
    done = holder.transaction(async () => {
      await holder.execute(statement);
      await new Promise<void>((resolve) => {
        release = resolve;
        held();
      });
    }, options);
    done.catch(failed);
  });
  const commit = async () => {
    release();
    await done;
  };
  onTestFinished(commit);
  return commit;
}

export const USERS = `
  create table users (id bigint primary key, name varchar(40) not null unique, active boolean, seen timestamp null);
  insert into users values (2, 'alice', true, '2026-07-08 02:30:00'), (21, 'malice', false, null),
    (9007199254740992, 'Émile', true, null), (9007199254740993, '2', null, null);`;

/** What every engine must do alike. */
export function databaseSuite(create: () => Promise<TestDatabase>) {
  async function prepare(schema = "") {
    const app = await create();
    await app.query(USERS + schema);
    return { app, database: open(app.url) };
  }
  const tuples = (count, tuple) => Array.from({ length: count }, (_, at) => `(${tuple(at)})`).join(",");

  it("describes columns, keys, indexes and references, and knows what is absent", async () => {
    const { database } = await prepare(`
      create table roles (role varchar(20) not null, user_id bigint not null, note text, unique (user_id, role),
        foreign key (user_id) references users (id));`);
    const users = await database.table("users");
    const roles = await database.table("roles");
    expect(users.columns.map(({ name, family, nullable }) => [name, family, nullable])).toEqual([
      ["id", "integer", false],
      ["name", "text", false],
      ["active", "boolean", true],
      ["seen", "time", true],
    ]);
    expect(users.key.map(({ name }) => name)).toEqual(["id"]);
    expect([...users.indexed].sort()).toEqual(["id", "name"]);
    expect(roles.key.map(({ name }) => name)).toEqual(["user_id", "role"]);
    expect(roles.references).toEqual([{ column: "user_id", table: "users", to: "id" }]);
    expect(await database.tableNames()).toEqual(["roles", "users"]);
    expect(await database.transaction(() => database.table("absent"))).toBeUndefined();
  });

  it("keeps ids above 2^53 apart, and gives booleans as numbers and dates as stored", async () => {
    const { database } = await prepare();
    expect(await matching(database, "users", "id", ["9007199254740993"])).toEqual(["9007199254740993"]);
    expect(await database.query(sql`select active, seen from users where id = 2`)).toEqual([
      { active: 1, seen: "2026-07-08 02:30:00" },
    ]);
  });

  it("matches whole values, and nothing for a value that the column cannot hold", async () => {
    const { database } = await prepare();
    const strangers = ["alice", "2abc", "02", " 2", "2.0", "", "9".repeat(30)];
    expect(await matching(database, "users", "id", strangers)).toEqual([]);
    expect(await matching(database, "users", "id", [])).toEqual([]);
    expect(await matching(database, "users", "id", [...strangers, "2"])).toEqual(["2"]);
    expect(await matching(database, "users", "name", [0, "%lice", "_lice", "' or 1=1 --", "\\", "a\0", "?"])).toEqual(
      [],
    );
    expect(await matching(database, "users", "name", [2, "alice"])).toEqual(["2", "alice"]);
    expect(await matching(database, "users", "active", [false, null, 7])).toEqual(["0", "null"]);
  });

  it("ignores case beyond ASCII when asked", async () => {
    const { database } = await prepare();
    const found = await matching(database, "users", "name", ["ALICE", "éMILE"], { ignoreCase: true });
    expect(found).toEqual(["alice", "Émile"]);
  });

  it("takes a list of 70,000 values", async () => {
    const { database } = await prepare();
    const ids = Array.from({ length: 70_000 }, (_, at) => String(at + 3));
    expect(await matching(database, "users", "id", ids)).toEqual(["21"]);
    expect(await matching(database, "users", "name", [...ids, "Alice"], { ignoreCase: true })).toEqual(["alice"]);
  });

  it("writes values as the column's type, and counts rows that already had them", async () => {
    const { database } = await prepare();
    const [id, name, active] = (await database.table("users")).columns;
    const update = sql`update users set name = ${database.value(name, 7)}, active = ${database.value(active, false)}
      where ${database.oneOf(id, ["2"])}`;
    expect([await database.execute(update), await database.execute(update)]).toEqual([1, 1]);
    expect(await database.query(sql`select name, active from users where id = 2`)).toEqual([{ name: "7", active: 0 }]);
  });

  it("treats odd table and column names as names", async () => {
    const { database } = await prepare();
    const [table, column] = ['a "b` ?', "order? $1"];
    await database.execute(sql`create table ${sql.id(table)} (${sql.id(column)} varchar(9) primary key)`);
    await database.execute(sql`insert into ${sql.id(table)} values (${"it's\\"}), ('other')`);
    expect(await matching(database, table, column, ["it's\\"])).toEqual(["it's\\"]);
  });

  it.each([
    ["a text key", "primary key (n)"],
    ["a key of two columns", "primary key (a, n)"],
    ["no key", "check (a >= 0)"],
  ])("pages through a table with %s while its rows are deleted", async (_, key) => {
    const { database } = await prepare(`
      create table many (a int, n varchar(9), ${key}); insert into many values ${tuples(700, (at) => `${at % 3}, 'n${at}'`)};`);
    const table = await database.table("many");
    const n = table.columns[1];
    const seen = [];
    for await (const page of database.pages(table, [n], { also: { twice: sql`a * 2` } })) {
      expect(Object.keys(page[0])).toEqual(["n", "twice"]);
      const names = page.map((row) => row.n);
      seen.push(...names);
      await database.execute(sql`delete from many where ${database.oneOf(n, names.slice(1))}`);
    }
    expect([seen.length, new Set(seen).size]).toEqual([700, 700]);
  });

  it("makes pages of large rows short", async () => {
    const { database } = await prepare(`
      create table big (id int primary key); insert into big values ${tuples(300, (at) => at)};`);
    const also = { data: sql`${"x".repeat(50_000)}` };
    const sizes = [];
    for await (const page of database.pages(await database.table("big"), [], { also })) sizes.push(page.length);
    expect(sizes).toEqual([64, 83, 83, 70]);
  });

  it("keeps another flow's statement out of a transaction that rolls back", async () => {
    const { database } = await prepare();
    const failing = database.transaction(async () => {
      await database.execute(sql`delete from users where id = 2`);
      await sleep(50);
      throw new Error("changed my mind");
    });
    const other = sleep(20).then(() => database.execute(sql`delete from users where id = 21`));
    await expect(failing).rejects.toThrow("changed my mind");
    await other;
    expect(await matching(database, "users", "id", [2, 21])).toEqual(["2"]);
  });

  it("fails a transaction whose failed statement was caught, without quoting the value", async () => {
    const { database } = await prepare();
    const error = await database
      .transaction(async () => {
        await database.execute(sql`delete from users where id = 21`);
        await database.execute(sql`insert into users (id, name) values (3, ${"alice"})`).catch(() => {});
      })
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(StoreError);
    expect(error.message).toMatch(/unique/i);
    expect(error.message).not.toContain("alice");
    expect(await matching(database, "users", "id", [21])).toEqual(["21"]);
  });

  it("runs `alone` transactions of two connections in turn", async () => {
    const { app, database } = await prepare();
    const commit = await hold(app.url, sql`delete from users where id = 2`, { alone: true });
    const second = database.transaction(() => matching(database, "users", "id", [2, 21]), { alone: true });
    await sleep(300);
    await commit();
    expect(await second).toEqual(["21"]);
  });

  it("gives up on a lock, and does not wait in full again", async () => {
    const { app } = await prepare();
    const edit = sql`update users set name = 'locked' where id = 2`;
    const commit = await hold(app.url, edit);
    const database = open(app.url, { lock: 2000 });
    await expect(database.execute(edit)).rejects.toThrow(Locked);
    const again = database.execute(edit).catch((error) => error.message);
    expect(await Promise.race([again, sleep(1900, "still waiting")])).toContain("locked by another program");
    await commit();
    expect(await database.execute(edit)).toBe(1);
  });
}
