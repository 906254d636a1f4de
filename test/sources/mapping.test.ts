import { expect, test } from "vitest";
import { estate } from "../support/portal.ts";

/** Adds one table and its source to a portal, offboards alice (2), and gives the rows that are left. */
async function offboardWith(schema: string, source, more = {}) {
  const place = estate(["portal"], ({ apps }) => {
    apps.portal.sources.extra = { kind: "token", table: "extra", ...source };
    Object.assign(apps.portal, more);
  });
  place.portal.open((db) => db.exec(schema));
  const run = await place.change("offboard", "alice");
  expect(run.status, run.output).toBe(0);
  return { ...place, rows: () => place.portal.sql("select * from extra order by 1").map(Object.values) };
}

test("a fixed filter spares a row of another type with the same id", async () => {
  const { rows } = await offboardWith(
    `create table extra (id integer primary key, type text, owner integer);
     insert into extra values (1, 'App\\User', 2), (2, 'App\\Vendor', 2), (3, 'App\\User', 21)`,
    { owner: "owner", where: { type: "App\\User" } },
  );
  expect(rows().map(([id]) => id)).toEqual([2, 3]);
});

test("an owner inside an encoded column, or an impersonator, is found", async () => {
  const { rows } = await offboardWith(
    `create table extra (id integer primary key, data text);
     insert into extra values (1, '{"auth":{"id":"2"}}'), (2, '{"auth":{"id":3},"by":"alice"}'),
       (3, '{"auth":{"id":21},"by":"malice","friend":2}')`,
    { kind: "session", encoded: { data: "json" }, owner: ["data.auth.id", { field: "data.by", is: "name" }] },
  );
  expect(rows().map(([id]) => id)).toEqual([3]);
});

test("a token is revoked by setting a column, and a grant that was is put back", async () => {
  const schema = `create table extra (id integer primary key, user_id integer, ended integer);
    insert into extra values (1, 2, null), (2, 21, null), (3, 2, 1700000000)`;
  for (const kind of ["token", "grant"]) {
    const { rows, change } = await offboardWith(schema, {
      kind,
      owner: "user_id",
      revoke: { set: { ended: "{seconds}" } },
    });
    const ended = () => rows().map((row) => row[2]);
    expect(ended()).toEqual([expect.any(Number), null, 1_700_000_000]);
    await change("restore", "alice");
    expect(ended()).toEqual([kind === "grant" ? null : expect.any(Number), null, 1_700_000_000]);
  }
});

test("a token in a column is cleared, and never made empty where NULL is not allowed", async () => {
  const { rows } = await offboardWith(
    `create table extra (id integer primary key, remember text not null);
     insert into extra values (2, 'hers'), (21, 'theirs')`,
    { owner: "id", column: "remember" },
  );
  expect(rows()).toEqual([
    [2, expect.stringMatching(/^[\da-f]{32}$/)],
    [21, "theirs"],
  ]);
});

test("names from the config and the command line stay text in SQL", async () => {
  const place = estate(["portal"], ({ apps }) => {
    apps.portal.sources.odd = { kind: "token", table: 'a"; drop table users; --', owner: "who's" };
  });
  const { portal } = place;
  portal.open((db) => db.exec(`create table "a""; drop table users; --" ("who's" integer)`));
  portal.sql(`insert into "a""; drop table users; --" values (7), (21)`);
  portal.addUser(7, "x' or '1'='1");
  const malice = portal.stateOf(21);
  expect((await place.change("offboard", "%")).status).toBe(2);
  expect((await place.change("offboard", "x' or '1'='1")).status).toBe(0);
  expect(portal.sql(`select * from "a""; drop table users; --"`)).toEqual([{ "who's": 21 }]);
  expect([portal.sql("select id from users where not active"), portal.stateOf(21)]).toEqual([[{ id: 7 }], malice]);
});

test("of two offboardings, the first one's values come back", async () => {
  const { portal, rows, change } = await offboardWith(
    "create table extra (user_id integer primary key, level integer); insert into extra values (2, 7), (21, 7)",
    { kind: "grant", owner: "user_id", revoke: { set: { level: 0 } } },
  );
  portal.sql("update extra set level = 1 where user_id = 2");
  await change("offboard", "alice");
  expect(rows().map(([, level]) => level)).toEqual([0, 7]);
  await change("restore", "alice");
  expect(rows().map(([, level]) => level)).toEqual([7, 7]);
});

test.each([
  [{ owner: "email" }, 3, "is: email"],
  [{ owner: "id" }, 3, "owner: user_id"],
  [{ owner: "user_id", revoke: { set: { revoked: 0 } } }, 2, "leaves it working"],
  [{ owner: "user_id", label: "token" }, 2, "named like a secret"],
])("the slip %j closes nothing falsely, and takes nobody else's row", async (source, status, message) => {
  const place = estate(["portal"], ({ apps }) => {
    apps.portal.sources.extra = { kind: "token", table: "extra", ...source };
  });
  place.portal.open((db) =>
    db.exec(`create table extra (id integer primary key, user_id integer, email text, token text, revoked integer);
      insert into extra values (1, 2, 'alice@example.test', 'hers', 0), (2, 21, 'malice@example.test', 'his', 0)`),
  );
  const run = await place.change("offboard", "alice");
  expect([run.status, run.output]).toEqual([status, expect.stringContaining(message)]);
  expect(place.portal.sql("select user_id from extra where not revoked")).toContainEqual({ user_id: 21 });
});

test("a token that is given in place of its fingerprint is not repeated", async () => {
  const run = await estate(["portal"]).change("revoke", "--fingerprint", "hunter2-hunter2-hunter2");
  expect([run.status, run.output.includes("hunter2"), run.output.includes("sessctl whose")]).toEqual([2, false, true]);
});
