import { expect, it } from "vitest";
import { deadAddress, Subjects } from "../../src/model/account.ts";
import { mapSource } from "../../src/sources/map.ts";
import type { TestDatabase } from "../support/servers/common.ts";
import { bodies, damagedBody } from "./bodies.ts";
import { openSite, restore, revoke, scan, sourceContract, specimenMapping, subjects } from "./contract.ts";

const HASH = `$2y$10$${"a".repeat(53)}`;
const ALL = "1 = 1";

/** How an engine spells what the three do not share. */
interface Spelling {
  serial: string;
  bytes: string;
  /** A text type that ignores case. */
  caseless: string;
  hex(digits: string): string;
}

/** The contract for each way of mapping a table, and what only tables can get wrong. */
export function rowsSuite(create: () => Promise<TestDatabase>, { serial, bytes, caseless, hex }: Spelling) {
  async function prepare(schema, mapping) {
    const app = await create();
    await app.query(schema);
    return { app, source: mapSource(openSite(app.url), "things", { table: "things", ...mapping }) };
  }

  function table(title, traits, { key, mapping, honouredIf = ALL, format = "json" }) {
    sourceContract(title, { plain: !mapping.encoded, ...traits }, async () => {
      const { app, source } = await prepare(
        `create table things (owner bigint, name varchar(20), secret varchar(80), note text, body text, started bigint,
          expires bigint, active boolean default true, email varchar(80), password varchar(80) default '${HASH}', ${key})`,
        { ...specimenMapping(), ...mapping },
      );
      const row = (each) =>
        `(${each.owner}, '${each.name}', '${each.secret}', '${each.note}', '${bodies[format](each)}', ${each.started}, ${each.expires}, '${each.name}@example.test')`;
      return {
        source,
        add: (specimens) =>
          app.query(
            `insert into things (owner, name, secret, note, body, started, expires, email) values ${specimens.map(row)}`,
          ),
        addDamaged: (secret) =>
          app.query(`insert into things (secret, body) values ('${secret}', '${damagedBody(format, secret)}')`),
        honoured: async () => (await app.query(`select name from things where ${honouredIf}`)).map(({ name }) => name),
        remove: () => app.query("drop table things"),
      };
    });
  }

  const bySecret = "primary key (secret)";
  table("token rows", {}, { key: `id ${serial}`, mapping: { kind: "token" } });
  table("token rows with no key", {}, { key: "spare int", mapping: { kind: "token" } });
  table(
    "token rows that are marked revoked",
    {},
    { key: bySecret, mapping: { kind: "token", revoke: { set: { active: false } } }, honouredIf: "active" },
  );
  table(
    "session rows with the owner inside a column",
    {},
    { key: bySecret, format: "django", mapping: { kind: "session", owner: "body.owner", encoded: { body: "django" } } },
  );
  table("grant rows", { restorable: true }, { key: `id ${serial}`, mapping: { kind: "grant" } });

  const column = (title, restorable, mapping, honouredIf) =>
    table(title, { onAccount: true, restorable }, { key: "primary key (owner)", mapping, honouredIf });
  column("the enabled flag", true, { kind: "grant", revoke: { set: { active: false } } }, "active");
  column("the address", true, { kind: "address", column: "email" }, "email like '%@example.test'");
  column("the password", false, { kind: "password", column: "password" }, `password = '${HASH}'`);
  column("a token on the account", false, { kind: "token", column: "secret" }, "secret is not null");

  it("leaves a row that only the collation takes for the same, and still puts the other back", async () => {
    const { app, source } = await prepare(
      `create table things (login ${caseless}, role varchar(9));
       insert into things values ('alice', 'editor'), ('ALICE', 'editor'), ('álice', 'editor'), ('alice ', 'editor');`,
      { kind: "grant", owner: { field: "login", is: "name" } },
    );
    const logins = async () => (await app.query("select login from things")).map(({ login }) => login).sort();
    const alice = Subjects.of([{ id: "2", names: ["alice"], emails: [] }]);
    const found = await scan(source, alice);
    await revoke(source, found);
    expect(await logins()).toEqual(["ALICE", "alice ", "álice"]);
    await restore(source, alice.list[0], found[0]);
    expect(await logins()).toEqual(["ALICE", "alice", "alice ", "álice"]);
  });

  it("leaves a row that has passed to another account since the scan", async () => {
    const { app, source } = await prepare(
      "create table things (id int primary key, owner int); insert into things values (1, 2), (2, 21);",
      { kind: "token", owner: "owner" },
    );
    const found = await scan(source, subjects("2"));
    await app.query("update things set owner = 21");
    await revoke(source, found);
    expect(await app.query("select id from things order by id")).toEqual([{ id: 1 }, { id: 2 }]);
  });

  it("gives each row of one statement its own value, though a float cannot tell their ids apart", async () => {
    const ids = ["9007199254740992", "9007199254740993", "9007199254740994", "9007199254740995"];
    const { app, source } = await prepare(
      `create table things (owner bigint primary key, email varchar(80) unique);
       insert into things values ${ids.map((id, at) => `(${id}, 'user${at}@example.test')`)};`,
      { kind: "address", owner: "owner", column: "email" },
    );
    await revoke(source, await scan(source, subjects(...ids.slice(0, 3))));
    expect((await app.query("select email from things order by owner")).map(({ email }) => email)).toEqual([
      ...ids.slice(0, 3).map(deadAddress),
      "user3@example.test",
    ]);
  });

  it("deletes no row that only shares each part of its key with some revoked row", async () => {
    const { app, source } = await prepare(
      `create table things (owner int, role varchar(9), primary key (owner, role));
       insert into things values (1, 'a'), (2, 'a'), (3, 'b'), (4, 'b');`,
      { kind: "grant", owner: "owner" },
    );
    const found = await scan(source, "everyone");
    await app.query("insert into things values (1, 'b'), (3, 'a')");
    await revoke(source, found);
    expect(await app.query("select * from things order by owner")).toEqual([
      { owner: 1, role: "b" },
      { owner: 3, role: "a" },
    ]);
  });

  it("revokes and restores rows whose ids are bytes", async () => {
    const { app, source } = await prepare(
      `create table things (owner ${bytes}, role varchar(9), primary key (owner, role));
       insert into things values (${hex("ff0002")}, 'editor'), (${hex("ff0021")}, 'editor');`,
      { kind: "grant", owner: "owner" },
    );
    const owners = async () =>
      (await app.query("select owner from things order by 1")).map(({ owner }) => owner.toString("hex"));
    const found = await scan(source, subjects("0xff0002"));
    await revoke(source, found);
    expect(await owners()).toEqual(["ff0021"]);
    await restore(source, {}, found[0]);
    expect(await owners()).toEqual(["ff0002", "ff0021"]);
  });

  it("restores a date as it was, when the server reads its zone", async () => {
    const { app, source } = await prepare(
      `create table things (owner int primary key, ends timestamp null);
       insert into things values (2, '2030-01-15 12:00:00'), (21, '2030-01-15 12:00:00');`,
      { kind: "grant", owner: "owner", expires: { field: "ends", as: "datetime", zone: "database" } },
    );
    const rows = () => app.query("select * from things order by owner");
    const before = await rows();
    const found = await scan(source, subjects("2"));
    expect(found[0].expiresAt).toBeGreaterThanOrEqual(Date.parse("2030-01-15T12:00:00Z"));
    await revoke(source, found);
    expect(await rows()).toEqual(before.slice(1));
    await restore(source, {}, found[0]);
    expect(await rows()).toEqual(before);
  });

  it("follows an owner through another table, even after that row has gone", async () => {
    const { app, source } = await prepare(
      `create table grants (id int primary key, user_id int); insert into grants values (21, 2), (2, 21);
       create table things (id int primary key, grant_id int); insert into things values (1, 21), (2, 2);`,
      { kind: "token", owner: { field: "grant_id", through: { table: "grants", key: "id", owner: "user_id" } } },
    );
    expect(await scan(source, subjects("2"))).toHaveLength(1);
    await app.query("delete from grants where user_id = 2");
    await revoke(source, await scan(source, subjects("2")));
    expect(await app.query("select id from things")).toEqual([{ id: 2 }]);
  });
}
