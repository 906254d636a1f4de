// postgres-logins against real PostgreSQL.
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { exposureIds, notesOf } from "../../support/results.ts";
import { password } from "../../support/servers/common.ts";
import { type SqlServer, startPgbouncer, startPostgres, type TestDatabase } from "../support/servers.ts";
import { configured, loginsSuite, signsIn, succeeds, type World, withUser } from "./suite.ts";

let server: SqlServer;
let data: TestDatabase;
let world: World;
const id = pg.escapeIdentifier;

async function connect(user: string, secret = password, port = server.port) {
  const client = new pg.Client({ host: "127.0.0.1", port, user, password: secret, database: "app1" });
  client.on("error", () => {});
  await client.connect();
  return {
    query: (text: string) => client.query(text),
    read: () => client.query("select * from orders"),
    fight: (next: string) => client.query(`alter role ${id(user)} login password '${next}'`),
    close: () => client.end(),
  };
}

beforeAll(async () => {
  server = await startPostgres();
  data = await server.createDatabase();
  await data.query(`
    create table orders (id int, total int); create role readers; grant select on orders to readers;
    create role root superuser login password '${password}'; create role postgres login;
    create role least login createrole password '${password}' in role pg_signal_backend`);
  const home = new pg.Client(server.url);
  await home.connect();
  await home.query("grant select (rolname, rolpassword) on pg_authid to least");
  await home.end();
  world = {
    profile: "postgres-logins",
    url: withUser(server.url, "root"),
    leastUrl: withUser(server.url, "least"),
    systemAccount: "postgres",
    create: (name, { admin = false } = {}) =>
      data.query(`create role ${id(name)} login ${admin ? "superuser" : ""} password '${password}' in role readers`),
    drop: (name) => data.query(`drop role ${id(name)}`),
    unlock: (name, secret) => data.query(`alter role ${id(name)} login ${secret ? `password '${secret}'` : ""}`),
    connect,
    hashes: async (name) =>
      (await data.query("select rolpassword from pg_authid where rolname = $1", [name])).map(
        (row) => `${row.rolpassword}`,
      ),
    restart: server.restart,
  };
});
afterAll(() => server?.stop());

loginsSuite(() => world);

test("cuts a transaction that holds up the lock, and a session under SET ROLE", async () => {
  await world.create("frank");
  const [blocking, disguised] = [await connect("frank"), await connect("frank")];
  await blocking.query("begin; alter role frank password 'Uncommitted-6'");
  await disguised.query("set role readers");
  const closed = await configured(world).closes("offboard", "frank");
  expect([await succeeds(blocking.query("commit")), await succeeds(disguised.read())]).toEqual([false, false]);
  expect(
    await succeeds(
      new pg.Client({ host: server.socket, port: server.port, user: "frank", database: "app1" }).connect(),
    ),
  ).toBe(false);
  expect(notesOf(closed.json)).toContain("pg_hba.conf may let it in without its password: trust");
});

test("ends a login that PgBouncer would serve from its pool", async () => {
  await world.create("grace");
  const pooler = await startPgbouncer(server, ["pool_mode = transaction", "query_wait_timeout = 2"], ["grace"]);
  onTestFinished(pooler.stop);
  const port = Number(new URL(pooler.through(server.url)).port);
  const reads = () => succeeds(connect("grace", password, port).then((client) => client.read().finally(client.close)));
  expect(await reads()).toBe(true);
  await configured(world).closes("offboard", "grace");
  expect(await reads()).toBe(false);
});

test("takes direct grants in every database, and gives them back as they were", async () => {
  const other = await server.createDatabase();
  await other.query(`
    create role heidi login createdb; create role mheidi login; create role lead; create schema "odd schema";
    create table "odd schema"."t;" (a int, "b c" int); create table plain (a int); create sequence numbers;
    create function twice(a int) returns int language sql as 'select 2 * a';
    grant readers to heidi with admin option; grant create on database app2 to heidi;
    grant usage on schema "odd schema" to heidi, mheidi; grant select, insert on "odd schema"."t;" to heidi with grant option;
    grant update ("b c") on "odd schema"."t;" to heidi; grant usage on numbers to heidi; grant execute on function twice to heidi;
    alter default privileges in schema public grant select on tables to heidi;
    grant select on plain to lead with grant option; set role lead; grant select on plain to heidi, mheidi`);
  const rights = async () =>
    (
      await other.query(`
        select unnest(acl)::text as item from (select relacl from pg_class union all select attacl from pg_attribute
          union all select nspacl from pg_namespace union all select proacl from pg_proc union all select datacl from pg_database
          union all select defaclacl from pg_default_acl) as lists (acl)
        union all select member::regrole || ' ' || admin_option from pg_auth_members
        union all select rolname from pg_roles where rolcreatedb order by 1`)
    ).flatMap(({ item }) => (/heidi/.test(`${item}`) ? item : []));
  const before = await rights();
  const { closes } = configured(world);
  await closes("offboard", "heidi");
  expect(await rights()).toEqual(["mheidi=U/app", "mheidi=r/lead"]);
  await closes("restore", "heidi");
  expect(await rights()).toEqual(before);
});

test("names what runs with her rights or hangs on them, and breaks none of it", async () => {
  await world.create("ivan");
  await data.query(`
    create role clerk login password '${password}'; create role deputy login in role ivan;
    create table prices (a int); grant select on prices to ivan with grant option; grant create on schema public to ivan;
    set role ivan; grant select on prices to clerk;
    create function count_orders() returns bigint security definer language sql as 'select count(*) from orders'`);
  const { change } = configured(world);
  const codes = ({ json }) => exposureIds(json).map((each) => each.split("/")[1]);
  expect(codes(await change("offboard", "ivan", "--dry-run"))).toEqual(["rights-in-use", "runs-as", "runs-as"]);
  const closed = await change("offboard", "ivan");
  expect([closed.status, closed.output]).toEqual([1, expect.stringContaining("function app1.public.count_orders()")]);
  expect(await signsIn(world, "ivan")).toBe(false);
  const clerk = await connect("clerk");
  await clerk.query("select count_orders()");
  await data.query("set role deputy; select * from orders");
  expect((await change("offboard", "ivan")).status).toBe(1);

  await data.query("alter function count_orders owner to app; revoke ivan from deputy");
  expect(codes(await change("verify", "--fix"))).toEqual(["rights-passed-on"]);
  await clerk.query("select count_orders(); select * from prices");
  await clerk.close();
});

test("refuses a group role and the journal's login", async () => {
  const journal = await server.createDatabase();
  await journal.query(`create role ledger login password '${password}'; grant create on schema public to ledger`);
  const { change } = configured(world, {}, { journal: withUser(journal.url, "ledger"), journalKey: "k".repeat(64) });
  expect((await change("offboard", "ledger")).output).toContain("the login that the journal uses");
  expect((await change("offboard", "readers")).output).toContain("a group role");
});

test("is unknown where it may not read passwords, and still locks and removes them", async () => {
  await world.create("judy");
  await data.query(`create role blind login createrole password '${password}'`);
  const { look, change } = configured({ ...world, url: withUser(server.url, "blind") });
  expect((await look("doctor")).output).toMatch(/pg_authid.*pg_signal_backend/s);
  expect((await change("offboard", "judy")).json.verdict).toBe("unknown");
  expect(await data.query("select rolcanlogin, rolpassword from pg_authid where rolname = 'judy'")).toEqual([
    { rolcanlogin: false, rolpassword: null },
  ]);
});
