// mysql-logins against real MariaDB and MySQL.
import mysql from "mysql2/promise";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { exposureIds } from "../../support/results.ts";
import { password } from "../../support/servers/common.ts";
import { type SqlServer, startMariadb, startMysql, type TestDatabase } from "../support/servers.ts";
import { configured, loginsSuite, signsIn, succeeds, type World, withUser } from "./suite.ts";

const text = mysql.escape;

describe.each([
  { name: "MariaDB", start: startMariadb, args: [], least: "connection admin" },
  {
    name: "MySQL",
    start: startMysql,
    args: ["--plugin-load-add=auth_socket.so", "--innodb-flush-log-at-trx-commit=2", "--partial-revokes"],
    least: "connection_admin, role_admin, show_routine",
  },
])("$name", ({ name: kind, start, args, least }) => {
  const isMariadb = kind === "MariaDB";
  let server: SqlServer;
  let data: TestDatabase;
  let world: World;

  async function connect(user: string, secret = password, from = {}) {
    const place = { host: "127.0.0.1", port: server.port, ...from };
    const client = await mysql.createConnection({ ...place, user, password: secret, allowPublicKeyRetrieval: true });
    client.on("error", () => {});
    return {
      query: (statement: string) => client.query(statement),
      read: () => client.query("select * from app1.orders"),
      fight: (next: string) => client.query(`alter user ${text(user)} identified by '${next}' account unlock`),
      close: () => client.destroy(),
    };
  }

  beforeAll(async () => {
    server = await start({ args });
    data = await server.createDatabase();
    await data.query(`
      create table orders (id int); create user least identified by '${password}'; grant select on mysql.* to least;
      grant create user, process, show view, trigger, event, ${least} on *.* to least`);
    world = {
      profile: "mysql-logins",
      url: server.url,
      leastUrl: withUser(server.url, "least"),
      systemAccount: "root",
      create: (name, { admin = false } = {}) =>
        data.query(`create user ${text(name)} identified by '${password}';
          grant ${admin ? "all on *.*" : "select on app1.*"} to ${text(name)}`),
      drop: (name) => data.query(`drop user ${text(name)}`),
      unlock: (name, secret) =>
        data.query(`alter user ${text(name)} ${secret ? `identified by '${secret}'` : ""} account unlock`),
      connect,
      hashes: async (name) =>
        (
          await data.query("select cast(authentication_string as binary) as hash from mysql.user where user = ?", [
            name,
          ])
        ).map(({ hash }) => (hash as Buffer).toString("latin1").slice(-40)),
      restart: server.restart,
    };
  });
  afterAll(() => server?.stop());

  loginsSuite(() => world);

  test("closes every host entry, second password and socket login, and not the user FRANK", async () => {
    await data.query(`create user frank@'127.0.0.2' identified by '${password}'; create user FRANK identified by '${password}';
      grant select on app1.* to FRANK;
      ${
        isMariadb
          ? `create user frank identified via mysql_native_password using password('${password}') or mysql_native_password using password('Second-7');
             create user frank@localhost identified via unix_socket`
          : `create user frank identified by 'Second-7'; alter user frank identified by '${password}' retain current password;
             create user frank@localhost identified with auth_socket as 'root'`
      }`);
    const fromOtherHost = { localAddress: "127.0.0.2" };
    const ways = async () => [
      await signsIn(world, "frank"),
      await signsIn(world, "frank", "Second-7"),
      await succeeds(connect("frank", password, fromOtherHost).then((client) => client.close())),
      await succeeds(connect("frank", "", { socketPath: server.socket }).then((client) => client.close())),
    ];
    // MariaDB's socket login needs a system account of the same name.
    expect(await ways()).toEqual([true, true, true, !isMariadb]);
    const other = await connect("FRANK");
    const { closes } = configured(world);
    await closes("offboard", "frank");
    expect(await succeeds(other.read())).toBe(true);
    other.close();
    const entries = await data.query("select distinct plugin as plugin from mysql.user where user = 'frank'");
    expect(entries).toEqual([{ plugin: isMariadb ? "mysql_native_password" : "caching_sha2_password" }]);
    await closes("restore", "frank");
    expect(await ways()).toEqual([false, false, false, false]);
  });

  test("takes roles and grants of every kind, and gives them back as they were", async () => {
    await data.query(`create user heidi identified by '${password}'; create role ops, hr; create table \`a TO \`\`b\` (c int);
      grant ops to heidi with admin option; grant hr to heidi; set default role ops ${isMariadb ? "for" : "to"} heidi;
      grant process, insert on *.* to heidi with grant option; grant update (c) on \`a TO \`\`b\` to heidi;
      ${isMariadb ? "grant ops to app@'127.0.0.1' with admin option; grant hr to app@'127.0.0.1' with admin option" : "grant backup_admin on *.* to heidi; revoke insert on mysql.* from heidi"}`);
    const rights = async () => [
      ...(await data.query("show grants for heidi")).map((row) =>
        String(Object.values(row)[0]).replace(/ IDENTIFIED BY PASSWORD '.*?'| WITH MAX_UPD.*/g, ""),
      ),
      ...(isMariadb ? [] : await data.query("select * from mysql.default_roles")),
    ];
    const before = await rights();
    const { closes } = configured(world);
    await closes("offboard", "heidi");
    expect((await rights()).filter((line) => !/^SET DEFAULT/.test(`${line}`))).toEqual([
      "GRANT USAGE ON *.* TO `heidi`@`%`",
    ]);
    await closes("restore", "heidi");
    expect(await rights()).toEqual(before);
  });

  test("names what runs with her rights, with the least rights too, and breaks none of it", async () => {
    await world.create("ivan");
    await data.query(`grant execute, trigger, event on app1.* to ivan;
      create definer = ivan view report as select * from orders;
      create definer = ivan procedure tally() select count(*) from orders;
      create definer = ivan trigger stamp before insert on orders for each row set @seen = 1;
      create definer = ivan event nightly on schedule every 1 day do do 1`);
    const { change, closes } = configured({ ...world, url: world.leastUrl });
    const named = ["event-app1.nightly", "procedure-app1.tally", "trigger-app1.stamp", "view-app1.report"];
    const ids = ["db/rights-in-use/ivan", ...named.map((each) => `db/runs-as/${each}/ivan`)];
    expect(exposureIds((await change("offboard", "ivan", "--dry-run")).json)).toEqual(ids);
    expect(exposureIds((await change("offboard", "ivan")).json)).toEqual(ids);
    expect(await signsIn(world, "ivan")).toBe(false);
    await data.query("select * from report; call tally(); insert into orders values (1)");

    await data.query("drop view report; drop procedure tally; drop trigger stamp; drop event nightly");
    await closes("verify", "--fix");
    expect(await data.query("show grants for ivan")).toHaveLength(1);
  });

  test("is unknown where it may not see connections or definers, and still locks", async () => {
    await world.create("judy");
    await data.query(`create user blind identified by '${password}'; grant select on mysql.* to blind;
      grant create user on *.* to blind`);
    const { look, change } = configured({ ...world, url: withUser(server.url, "blind") });
    expect((await look("doctor")).output).toMatch(/missing right: SHOW VIEW.*missing right: PROCESS/s);
    expect((await change("offboard", "judy")).json.verdict).toBe("unknown");
    expect(await signsIn(world, "judy")).toBe(false);
    expect(await data.query("show grants for judy")).toHaveLength(2);
  });
});
