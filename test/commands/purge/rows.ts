import { expect, test } from "vitest";
import { mapSource } from "../../../src/sources/map.ts";
import { Site } from "../../../src/sources/site.ts";
import { ago, DAY, HOUR, insert, MINUTE, manySessions, seconds, sessions, site, wall } from "./site.ts";

const iso = (time) => new Date(time).toISOString();
const AROUND = { a: -2 * DAY, b: -13 * HOUR, c: -11 * HOUR, d: -6 * MINUTE, e: -2 * MINUTE, f: HOUR, g: DAY };

/** What purging rows must do on every engine. `datetime` is its type for a date with no zone. */
export function purgesRows(createDatabase, datetime, moreForms = []) {
  const start = async (sources, statements) => {
    const app = await site(sources, { database: await createDatabase() });
    await app.db.query(statements);
    return app;
  };
  const forms = [
    ["bigint", { as: "seconds" }, seconds],
    ["bigint", { as: "milliseconds" }, Number],
    ["varchar(40)", { as: "seconds" }, (time) => String(seconds(time))],
    ["varchar(40)", { as: "datetime" }, iso],
    ["varchar(40)", { as: "datetime", zone: "Asia/Tokyo" }, (time) => `${wall(time, "Etc/GMT+5")}-05:00`],
    ["varchar(40)", { as: "datetime" }, (time) => `${wall(time)} +0000 UTC`],
    [datetime, { as: "datetime", zone: "UTC" }, wall],
    [datetime, { as: "datetime", zone: "Asia/Tokyo" }, (time) => wall(time, "Asia/Tokyo")],
    [datetime, { as: "datetime", zone: "Pacific/Honolulu" }, (time) => wall(time, "Pacific/Honolulu")],
    [datetime, { as: "datetime" }, wall, "in every zone"],
    ...moreForms,
  ];

  test("each way of storing an expiry loses exactly the rows that ended before the grace", async () => {
    const tables = forms.map(([type, , write], n) => {
      const rows = Object.entries(AROUND).map(([id, offset]) => [id, [2, write(ago(-offset))]]);
      return `create table t${n} (id varchar(9) primary key, user_id integer, ends ${type} null);
        ${insert(`t${n}`, { ...Object.fromEntries(rows), never: [21, null] })}`;
    });
    const sources = forms.map(([, time], n) => [
      `t${n}`,
      { ...sessions, table: `t${n}`, expires: { field: "ends", ...time } },
    ]);
    const app = await start(Object.fromEntries(sources), tables.join(";"));
    const due = forms.map(([, , , vague]) => (vague ? 2 : 4));

    const counted = await app.run(["purge", "--dry-run", "--json"]);
    expect(counted.json.apps[0].sources.map(({ left }) => left)).toEqual(due);
    const { status, json } = await app.run(["purge", "--json"], { TZ: "America/Sao_Paulo" });
    expect([status, json.apps[0].sources.map(({ removed }) => removed)]).toEqual([0, due]);
    for (const [n, gone] of due.entries()) {
      expect(await app.ids(`t${n}`), `t${n}`).toEqual([...Object.keys(AROUND).slice(gone), "never"]);
    }
  });

  test("idle and absolute limits apply, within the mapping's filter", async () => {
    const times = (started, used, type = "web") => [2, type, seconds(ago(started)), seconds(ago(used))];
    const idle = { table: "settings", where: { name: "idle" }, field: "amount", as: "minutes" };
    const mapping = {
      ...sessions,
      expires: undefined,
      where: { type: "web" },
      started: { field: "began", as: "seconds", limit: "8h" },
      lastUsed: { field: "used", as: "seconds", limit: idle },
    };
    const rows = {
      idle: times(HOUR, 40 * MINUTE),
      old: times(9 * HOUR, 0),
      busy: times(7 * HOUR, 20 * MINUTE),
      foreign: times(DAY, DAY, "other"),
      undated: [21, "web", 0, 0],
    };
    const app = await start(
      { sessions: mapping },
      `create table settings (name varchar(9) primary key, amount varchar(9)); insert into settings values ('idle', '30');
       create table sessions (id varchar(9) primary key, user_id integer, type varchar(9), began bigint, used bigint);
       ${insert("sessions", rows)}`,
    );
    expect((await app.run(["purge"])).status).toBe(0);
    expect(await app.ids("sessions")).toEqual(["busy", "foreign", "undated"]);
  });

  test("an expired token stays while a live one depends on it", async () => {
    const token = { ...sessions, kind: "token" };
    const through = { field: "access_id", through: { table: "access", key: "id", owner: "user_id" } };
    const past = seconds(ago(DAY));
    const app = await start(
      {
        access: { ...token, table: "access" },
        refresh: { kind: "token", table: "refresh", owner: through },
        linked: { kind: "token", table: "linked", owner: "user_id" },
      },
      `create table access (id varchar(9) primary key, user_id integer, ends bigint);
       create table refresh (id varchar(9) primary key, access_id varchar(9));
       create table linked (id varchar(9) primary key, user_id integer, access_id varchar(9),
         foreign key (access_id) references access (id) on delete cascade);
       ${insert("access", { alone: [2, past], leads: [2, past], parent: [21, past] })};
       ${insert("refresh", { r: ["leads"] })}; ${insert("linked", { l: [21, "parent"] })}`,
    );
    expect((await app.run(["purge"])).status).toBe(0);
    expect([await app.ids("access"), await app.ids("linked")]).toEqual([["leads", "parent"], ["l"]]);
  });

  test.each([
    ["judged in SQL", {}],
    ["judged by reading", { holds: () => true }],
  ])("rows %s go in batches, and one extended meanwhile survives", async (_how, hooks) => {
    const { db, folder, ids } = await start({}, manySessions(1200));
    const stores = new Site("shop", folder, db.url, Date.now);
    const sizes = [];
    for await (const batch of mapSource(stores, "sessions", sessions, hooks).purge(Date.now(), () => 100)) {
      if (sizes.length === 0) await db.query(`update sessions set ends = ${seconds(ago(-DAY))} where id = 's0'`);
      sizes.push(await batch.remove());
      expect(await batch.remove()).toBe(0);
    }
    await stores.close();
    expect(Math.max(...sizes)).toBeLessThan(400);
    expect(sizes.reduce((sum, size) => sum + size)).toBe(599);
    expect((await ids("sessions")).filter((id) => id.slice(1) % 2 === 0)).toEqual(["s0"]);
  });
}
