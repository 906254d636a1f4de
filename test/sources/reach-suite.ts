// What an edit may and may not reach, on any SQL engine.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { open } from "../stores/database-suite.ts";
import { appAt, fill, OFFBOARDED, operator, UNTOUCHED } from "../support/mapped-app.ts";
import type { TestDatabase } from "../support/servers/common.ts";

/** How an engine spells a trigger on delete. */
type Trigger = (table: string, statement: string) => string;

const KEYS = `create table api_keys (id int primary key, user_id int, key_hash varchar(64) not null, token_type varchar(30), ends bigint);
  insert into api_keys values (1, 2, '${"a".repeat(64)}', 'bearer', 1600000000), (2, 2, 'unused', 'bearer', 1600000000),
    (3, 21, 'of-malice', 'bearer', 1600000000)`;
const keys = { kind: "token", table: "api_keys", owner: "user_id", expires: { field: "ends", as: "seconds" } };
const charges = (
  action: string,
) => `create table charges (id int primary key, key_id int, foreign key (key_id) references api_keys (id) ${action});
  insert into charges values (1, 1), (3, 3)`;
const exposureIds = ({ json }) => json.apps[0].targets[0].exposures.map(({ id }) => id);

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

  it("does not purge a row whose unmapped expiry is still to come", async () => {
    const { column, look, findings } = await prepare(
      `create table logins (id int primary key, user_id int, ends bigint, refresh_expires_at timestamp null, id_expiry bigint);
       insert into logins values (1, 2, 1600000000, '2020-01-01 00:00:00', 1600000000000), (2, 2, 1600000000, '2037-01-01 00:00:00', null),
         (3, 21, 1600000000, null, 4000000000), (4, 21, 1600000000, null, null)`,
      { logins: { ...keys, table: "logins", keys: "unique" } },
    );
    await look("purge");
    expect([await column("select id from logins"), await findings()]).toEqual([[2, 3], ["app/expiries/logins"]]);
  });

  it.each(["on delete cascade", "on delete set null", ""])(
    "disarms a key that billing rows refer to %s",
    async (action) => {
      const { change, look, column, db, findings } = await prepare(`${KEYS}; ${charges(action)}`, { keys });
      expect(await findings()).toEqual(["app/cascade/keys"]);
      for (const command of ["contain", "restore", "offboard"]) {
        const { status, output } = await change(command, "alice", ...(command === "restore" ? ["--force"] : []));
        expect(status, output).toBe(0);
      }
      expect((await look("purge")).status).toBe(0);
      expect(await column("select key_id from charges")).toEqual([1, 3]);
      expect(await db.query("select id, key_hash, token_type from api_keys order by id")).toEqual([
        { id: 1, key_hash: expect.stringMatching(/^5e55c71dead0[\da-f]{52}$/), token_type: "bearer" },
        { id: 3, key_hash: "of-malice", token_type: "bearer" },
      ]);
    },
  );

  it("spares what a trigger would delete, and what hangs on a table that may go", async () => {
    const { change, column } = await prepare(
      `${KEYS}; ${charges("on delete cascade")};
       create table invoices (charge_id int, foreign key (charge_id) references charges (id) on delete cascade);
       create table history (user_id int); insert into invoices values (1); insert into history values (2);
       ${trigger("tokens", "delete from history where user_id = old.user_id")}`,
      { keys: { ...keys, cascades: ["charges"] } },
    );
    expect((await change("offboard", "alice")).status).toBe(0);
    expect([await column("select * from invoices"), await column("select * from history")]).toEqual([[1], [2]]);
    expect(await column("select token from tokens")).toEqual([expect.stringMatching(/^!sessctl:/), "s3cret-m"]);
  });

  it("takes along the tables under cascades, and the owner's own mapped rows, but not a colleague's", async () => {
    const { change, column, look } = await prepare(
      `${KEYS}; ${charges("on delete cascade")};
       create table derived (id int primary key, user_id int, token varchar(64), parent int, ends bigint,
         foreign key (parent) references derived (id) on delete cascade);
       insert into derived values (1, 2, 'a', null, 0), (2, 2, 'b', 1, 0), (3, 2, 'c', null, 1600000000), (4, 21, 'd', 3, 0)`,
      { keys: { ...keys, cascades: ["charges"] }, derived: { ...keys, table: "derived" } },
    );
    expect((await change("offboard", "alice")).status).toBe(0);
    expect([await column("select id from api_keys"), await column("select id from charges")]).toEqual([[3], [3]]);
    expect((await look("purge")).status).toBe(0);
    expect(await column("select id from derived")).toEqual([3, 4]);
  });

  it("leaves and reports a right or a key that can be neither deleted nor disarmed", async () => {
    const { change, column, db } = await prepare(`
      create table shifts (user_id int, role varchar(20), foreign key (user_id, role) references roles (user_id, role) on delete cascade);
      create table calls (token varchar(40), foreign key (token) references tokens (token) on delete cascade on update cascade);
      insert into roles values (2, 'viewer'); insert into shifts values (2, 'editor'); insert into calls values ('s3cret-a')`);
    const result = await change("offboard", "alice");
    expect([result.status, exposureIds(result)]).toEqual([
      1,
      [expect.stringContaining("kept/roles"), expect.stringContaining("kept/tokens")],
    ]);
    expect(await db.holders()).toEqual({ ...UNTOUCHED, enabled: [21] });
    expect([await column("select role from shifts"), await column("select * from calls")]).toEqual([
      ["editor"],
      ["s3cret-a"],
    ]);
  });

  it("edits nothing under an id that two tenants have, unless every source names the tenant", async () => {
    const schema = `create table people (tenant int, id int, name varchar(20), active int, primary key (tenant, id));
      create table tickets (token varchar(20) primary key, tenant int, user_id int);
      insert into people values (1, 2, 'alice', 1), (5, 2, 'dora', 1), (5, 21, 'malice', 1);
      insert into tickets values ('a', 1, 2), ('d', 5, 2)`;
    const { change, column, configure, db, findings } = await prepare(schema);
    const tickets = { kind: "token", table: "tickets", owner: "user_id" };
    const map = (where, own) => {
      const accounts = { ...appAt("").accounts, table: "people", where };
      configure({
        apps: {
          app: {
            ...appAt(db.url),
            ignore: ["tokens", "roles", "users", "tickets.token"],
            accounts,
            sources: { tickets: { ...tickets, where: own } },
          },
        },
      });
    };
    const left = async () => [
      await column("select name from people where active = 1"),
      await column("select token from tickets"),
    ];
    for (const where of [undefined, { tenant: 1 }]) {
      map(where, undefined);
      expect(await findings()).toContain("app/shared-id");
      expect(await change("offboard", "alice", "--force")).toMatchObject({
        status: 2,
        output: expect.stringContaining("same people.id"),
      });
      expect(await left()).toEqual([
        ["alice", "dora", "malice"],
        ["a", "d"],
      ]);
    }
    map({ tenant: 1 }, { tenant: 1 });
    const closed = await change("offboard", "alice");
    expect([closed.status, exposureIds(closed)]).toEqual([0, []]);
    expect(await left()).toEqual([["dora", "malice"], ["d"]]);
  });

  it.each([", foreign key (member_id) references members (id)", ""])(
    "does not take a membership's id for an account's%s",
    async (link) => {
      const { change, column, db, findings } = await prepare(
        `create table members (id int primary key, user_id int); insert into members values (2, 21), (21, 2);
       create table member_roles (id int primary key, member_id int${link}); insert into member_roles values (1, 2), (2, 21)`,
        { rights: { kind: "grant", table: "member_roles", owner: "member_id" } },
      );
      expect(await findings()).toContain("app/owner/rights");
      expect((await change("offboard", "alice")).status).toBe(3);
      expect([await column("select id from member_roles"), await db.holders()]).toEqual([[1, 2], OFFBOARDED]);
    },
  );

  it("has doctor doubt strange owners, secrets for other services and rows with no name", async () => {
    const { findings, look, cwd } = await prepare(
      `create table acl (holder int, level int); insert into acl values (2, 1), (700, 1), (701, 1);
       create table vault (id int primary key, user_id int, provider varchar(20), encrypted_key text);
       insert into users values (30, '', 1)`,
      {
        acl: { kind: "grant", table: "acl", owner: "holder" },
        vault: { kind: "token", table: "vault", owner: "user_id" },
      },
    );
    expect(await findings()).toEqual(["app/nameless", "app/owner/acl", "app/outbound/vault"]);
    writeFileSync(join(cwd, "staff.csv"), "name\nalice\nmalice\n");
    const { json, output } = await look("audit", "--roster", "staff.csv");
    expect([json.command, output.includes("not-on-roster/30")]).toEqual(["audit", false]);
  });

  it("keeps the membership that switches an account off", async () => {
    const { change, column, findings } = await prepare(
      `create table usrgrp (usrgrpid int primary key, name varchar(20), users_status int);
       create table users_groups (id int primary key, userid int, usrgrpid int);
       insert into usrgrp values (7, 'Operators', 0), (9, 'Gesperrt', 1); insert into roles values (2, 'Banned');
       insert into users_groups values (1, 2, 7), (2, 2, 9), (3, 21, 7)`,
      { groups: { kind: "grant", table: "users_groups", owner: "userid" } },
    );
    expect(await findings()).toEqual(["app/bars/roles", "app/bars/groups"]);
    expect((await change("offboard", "alice")).status).toBe(0);
    expect([await column("select id from users_groups"), await column("select role from roles")]).toEqual([
      [2, 3],
      ["Banned", "editor"],
    ]);
  });

  it("finds names and their entries in any letter case, in any script", async () => {
    const names = ["Özgür", "İpek", "Éloïse", "Иван", "Οδυσσευς"];
    const { change, column } = await prepare(
      `create table tickets (id int primary key, login varchar(20));
       insert into users values ${names.map((name, at) => `(${at + 30}, '${name}', 1)`)};
       insert into tickets values (0, 'malice'), ${names.map((name, at) => `(${at + 30}, '${name}'), (${at + 40}, '${name.toUpperCase()}')`)}`,
      { tickets: { kind: "token", table: "tickets", owner: { field: "login", is: "name" } } },
    );
    for (const name of names) expect((await change("offboard", name.toUpperCase())).status, name).toBe(0);
    expect(await column("select id from tickets")).toEqual([0]);
  });

  it("matches a UUID however it is written", async () => {
    const [alice, malice] = ["2", "3"].map((last) => `11e8f3a0-9c4b-d2fe-8a77-00ffc0a8e1b${last}`);
    const session = (id) =>
      Buffer.concat([Buffer.from('uid|s:16:"'), Buffer.from(id.replaceAll("-", ""), "hex"), Buffer.from('";')]);
    const { change, column, configure, cwd, db } = await prepare(`
      create table people (id varchar(36) primary key, name varchar(20), active int); create table tickets (id int primary key, owner varchar(36));
      insert into people values ('${alice}', 'alice', 1), ('${malice}', 'malice', 1);
      insert into tickets values (1, '${alice.toUpperCase()}'), (2, '${alice.replaceAll("-", "")}'), (3, '${malice}')`);
    mkdirSync(join(cwd, "files"));
    for (const id of [alice, malice]) writeFileSync(join(cwd, "files", id), session(id));
    const sources = {
      tickets: { kind: "token", table: "tickets", owner: "owner" },
      files: { kind: "session", folder: "files", format: "php", owner: "uid" },
    };
    configure({
      apps: {
        app: {
          ...appAt(db.url),
          ignore: ["tokens", "roles", "users"],
          accounts: { ...appAt("").accounts, table: "people" },
          sources,
        },
      },
    });
    expect((await change("offboard", "alice")).status).toBe(0);
    expect([await column("select id from tickets"), readdirSync(join(cwd, "files"))]).toEqual([[3], [malice]]);
  });

  return prepare;
}
