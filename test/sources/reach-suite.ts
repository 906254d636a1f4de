// What an edit may and may not reach, on any SQL engine.
import { expect, it } from "vitest";
import { open } from "../stores/database-suite.ts";
import { appAt, fill, operator } from "../support/mapped-app.ts";
import type { TestDatabase } from "../support/servers/common.ts";

/** How an engine spells a trigger on delete. */
type Trigger = (table: string, statement: string) => string;

export function reachSuite(create: () => Promise<TestDatabase>, trigger: Trigger) {
  /** The app of `fill`, with more tables and sources. */
  async function prepare(schema: string, sources = {}, accounts = {}) {
    const db = await fill(await create());
    await db.query(schema);
    const app = appAt(db.url);
    const desk = operator({
      apps: { app: { ...app, accounts: { ...app.accounts, ...accounts }, sources: { ...app.sources, ...sources } } },
    });
    const column = async (query) => (await db.query(`${query} order by 1`)).map((row) => Object.values(row)[0]);
    const findings = async () => (await desk.look("doctor")).json.apps[0].findings.map(({ id }) => id);
    return { ...desk, db, column, findings };
  }

  it("lists what a delete would reach, and the values that a column allows", async () => {
    const { db } = await prepare(`
      create table notes (user_id int, role varchar(20), state varchar(9) check (state in ('on', 'it''s off')),
        foreign key (user_id, role) references roles (user_id, role) on delete cascade);
      ${trigger("roles", "delete from tokens where user_id = old.user_id")}`);
    const database = open(db.url);
    const key = ["user_id", "role"].map((name) => ({ column: name, to: name }));
    expect(await database.referrers(await database.table("roles"))).toEqual([
      { table: "notes", key },
      { table: "tokens" },
    ]);
    expect(await database.tableNames({ everywhere: true })).toEqual(["notes", "roles", "tokens", "users"]);
    if (database.dialect !== "mysql")
      expect((await database.table("notes")).columns[2].allowed).toEqual(["on", "it's off"]);
  });

  it.each([
    ["in SQL", {}],
    ["by reading each row", { except: { id: 0 } }],
  ])("purges an entry only after the last of its expiries, %s", async (_how, more) => {
    const expires = ["access_end", "refresh_end"].map((field) => ({ field, as: "seconds" }));
    const { column, look } = await prepare(
      `create table logins (id int primary key, user_id int, access_end bigint, refresh_end bigint);
       insert into logins values (1, 2, 1600000000, 1600000000), (2, 2, 1600000000, 4000000000), (3, 21, 1600000000, null)`,
      { logins: { kind: "token", table: "logins", owner: "user_id", expires, ...more } },
    );
    expect((await look("purge")).status).toBe(0);
    expect(await column("select id from logins")).toEqual([2, 3]);
  });
}
