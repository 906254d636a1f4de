import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { reachSuite } from "../../sources/reach-suite.ts";
import { appAt } from "../../support/mapped-app.ts";
import { type SqlServer, startMariadb, startPostgres } from "../support/servers.ts";

function serverFrom(start: () => Promise<SqlServer>) {
  let server: SqlServer;
  beforeAll(async () => {
    server = await start();
  });
  afterAll(() => server.stop());
  return () => server.createDatabase();
}

describe("PostgreSQL", () => {
  const create = serverFrom(startPostgres);
  const prepare = reachSuite(
    create,
    (
      table,
      statement,
    ) => `create function tidy() returns trigger language plpgsql as $$ begin ${statement}; return old; end $$;
      create trigger tidy after delete on ${table} for each row execute function tidy()`,
  );

  it("uses the whole search path, and spares rows in another schema", async () => {
    const { change, column, configure, db } = await prepare(`
      create schema shop; create schema billing; alter table users set schema shop; alter table tokens add id serial unique;
      create table billing.charges (token_id int references tokens (id) on delete cascade); insert into billing.charges values (1)`);
    configure({ apps: { app: appAt(`${db.url}?schema=shop,public`) } });
    expect((await change("offboard", "alice")).status).toBe(0);
    expect(await column("select token from tokens")).toEqual([expect.stringMatching(/^!sessctl:/), "s3cret-m"]);
    expect(await column("select * from billing.charges")).toEqual([1]);
  });

  it("fails on a filter or an id that a column cannot hold", async () => {
    const { change } = await prepare(
      "create table tickets (id int primary key, user_id uuid); insert into tickets values (1, gen_random_uuid())",
      {
        tickets: { kind: "token", table: "tickets", owner: "user_id" },
        tokens: { kind: "token", table: "tokens", owner: "user_id", where: { user_id: "two" } },
      },
    );
    const { status, json } = await change("offboard", "alice");
    expect([status, json.apps[0].errors.join()]).toEqual([
      3,
      expect.stringMatching(/cannot hold two.*cannot hold the id 2/),
    ]);
  });
});

describe("MariaDB", () => {
  const create = serverFrom(startMariadb);
  const prepare = reachSuite(
    create,
    (table, statement) => `create trigger tidy after delete on ${table} for each row ${statement}`,
  );

  it("matches owners as the account table does: zeros, case, accents and padding", async () => {
    const owner = ["body.id", { field: "body.login", is: "name" }];
    const bodies = [
      { id: "0000000002" },
      { login: "ÁLICE" },
      { login: "alice " },
      { id: "0000000021" },
      { login: "malice" },
    ];
    const { change, column, db } = await prepare(
      `alter table users modify id bigint(10) zerofill, modify name varchar(20) collate utf8mb4_general_ci unique;
       alter table tokens modify user_id bigint(12) zerofill; create table logins (id int primary key, body text);
       insert into logins values ${bodies.map((body, at) => `(${at}, '${JSON.stringify(body)}')`)}`,
      { logins: { kind: "session", table: "logins", encoded: { body: "json" }, owner } },
    );
    expect((await change("offboard", "alice")).status).toBe(0);
    expect([await column("select id from logins"), await column("select token from tokens")]).toEqual([
      [3, 4],
      ["s3cret-m"],
    ]);
    expect(await db.query("select name from users where active")).toEqual([{ name: "malice" }]);
  });
});
