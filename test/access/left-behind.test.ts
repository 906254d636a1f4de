// What a person made and that works without their account is named, one thing at a time, until it is gone or accepted.
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { operator } from "../support/mapped-app.ts";
import { tempFolder } from "../support/process.ts";

const daysAgo = (days: number) => Math.floor(Date.now() / 1000) - days * 86_400;
const made = { field: "made", as: "seconds" };
const asMember = (role) => ({ table: "members", key: "project", owner: "user_id", where: { role } });

/** alice (2) manages project 1 and reads project 2, which malice (21) manages. Both joined 100 days ago. */
function forge(rows: string) {
  const path = join(tempFolder("forge"), "forge.db");
  const database = new Database(path);
  onTestFinished(() => database.close());
  database.exec(`
    create table users (id integer primary key, name text, active int, admin int, made int);
    create table projects (id integer primary key, name text);
    create table members (user_id int, project int, role text, primary key (user_id, project));
    create table hooks (id integer primary key, project int, url text, made int);
    create table clients (secret text primary key, name text, maker int, ends int);
    insert into users values (1, 'root', 1, 1, ${daysAgo(200)}), (2, 'alice', 1, 0, ${daysAgo(100)}), (21, 'malice', 1, 0, ${daysAgo(100)});
    insert into projects values (1, 'site'), (2, 'shop');
    insert into members values (2, 1, 'manager'), (2, 2, 'reader'), (21, 2, 'manager');
    ${rows}`);
  const app = {
    profile: "custom",
    database: `sqlite:${path}`,
    accounts: {
      table: "users",
      id: "id",
      names: ["name"],
      created: made,
      disable: { active: 0 },
      admins: { where: { admin: 1 } },
    },
    sources: {
      admin: { kind: "grant", table: "users", owner: "id", revoke: { set: { admin: 0 } } },
      members: { kind: "grant", table: "members", owner: "user_id" },
    },
    leftBehind: {
      hook: {
        table: "hooks",
        what: "webhook",
        label: "url",
        on: [{ field: "project", table: "projects", key: "id", names: ["name"] }],
        created: made,
        changed: made,
        admins: true,
        managers: [{ field: "project", through: [asMember(["manager", "owner"])] }],
        remedy: "Delete it.",
      },
      client: {
        table: "clients",
        what: "client",
        label: "name",
        maker: "maker",
        expires: { field: "ends", as: "seconds" },
        remedy: "Delete it.",
      },
      owner: {
        table: "projects",
        what: "project",
        label: "name",
        onlyOwner: { field: "id", through: [asMember("owner")] },
        remedy: "Appoint another.",
      },
      absent: { table: "absent", optional: true, what: "thing", admins: true, remedy: "None." },
    },
  };
  return {
    ...operator({ apps: { forge: app } }),
    sql: (text) => database.exec(text),
    rows: (text) => database.prepare(text).all(),
  };
}

const exposures = ({ json }, index = 0) => json.apps[0].targets[index].exposures.filter(({ accepted }) => !accepted);
const ids = (run, index = 0) => exposures(run, index).map(({ id }) => id);

test("what her rights allowed is named after they are gone, until it is deleted or accepted", async () => {
  const { change, look, sql, rows } = forge(`insert into hooks values
    (1, 1, 'https://u:s3cret@hooks.example/s3cret', ${daysAgo(5)}), (2, 1, 'https://b.example', ${daysAgo(5)}),
    (3, 2, 'https://not-hers.example', ${daysAgo(5)}), (4, 1, 'https://before-her.example', ${daysAgo(150)})`);
  const hers = ["forge/hook/1/2", "forge/hook/2/2"];
  expect(ids(await change("offboard", "alice", "--dry-run"))).toEqual(hers);
  const run = await change("offboard", "alice");
  expect([run.status, ids(run)]).toEqual([1, hers]);
  expect(exposures(run)[0].summary).toContain("could have made the webhook to hooks.example on site");
  expect(run.output).not.toContain("s3cret");
  expect(rows("select user_id from members")).toEqual([{ user_id: 21 }]);
  expect(rows("select id from hooks")).toHaveLength(4);

  sql(`insert into hooks values (5, 1, 'https://after-her.example', ${daysAgo(-1)})`);
  expect(ids(await look("verify"))).toEqual(hers);
  sql("delete from hooks where id = 1");
  expect(ids(await look("verify"))).toEqual([hers[1]]);
  await look("accept", hers[1], "--reason", "ours");
  expect((await look("verify")).status).toBe(0);
});

test("each person of a list gets their own things, and a key that is a secret is not shown", async () => {
  const { change } = forge(`insert into clients values
    ('s3cret-a', 'hers', 2, null), ('s3cret-m', 'his', 21, null), ('s3cret-x', 'expired', 2, ${daysAgo(1)})`);
  const run = await change("offboard", "alice", "malice");
  expect([0, 1].map((index) => exposures(run, index).map(({ summary }) => summary.split(".")[0]))).toEqual([
    ['This person made the client "hers"'],
    ['This person made the client "his"'],
  ]);
  expect(run.output).not.toContain("s3cret");
});

test("an administrator answers for everything, and for the administrators of the last 30 days or since --since", async () => {
  const { change, look, sql } = forge(`update users set admin = 1 where id = 2;
    insert into hooks values (3, 2, 'https://a.example', ${daysAgo(5)});
    insert into users values (30, 'recent', 1, 1, ${daysAgo(3)}), (31, 'older', 1, 1, ${daysAgo(60)}),
      (32, 'before-her', 1, 1, ${daysAgo(120)}), (33, 'plain', 1, 0, ${daysAgo(3)})`);
  const [recent, older, hook] = ["forge/new-administrator/30/2", "forge/new-administrator/31/2", "forge/hook/3/2"];
  expect(ids(await change("contain", "alice", "--dry-run", "--since", "1d"))).toEqual([hook]);
  expect(ids(await change("offboard", "alice"))).toEqual([recent, hook]);
  expect(ids(await look("verify"))).toEqual([recent, hook]);
  expect(ids(await change("offboard", "alice", "--since", "365d"))).toEqual([recent, older, hook]);
  sql("update users set active = 0 where id = 30");
  expect(ids(await look("verify"))).toEqual([older, hook]);
  expect(ids(await change("offboard", "malice", "--dry-run"))).toEqual(["forge/hook/3/21"]);
});

test("an only owner is named until somebody who can sign in is appointed", async () => {
  const { change, look, sql } = forge("update members set role = 'owner'");
  expect(ids(await change("offboard", "alice"))).toEqual(["forge/owner/1/2"]);
  sql("insert into users values (40, 'barred', 0, 0, 1); insert into members values (40, 1, 'owner')");
  expect(ids(await look("verify"))).toEqual(["forge/owner/1/2"]);
  sql("insert into members values (21, 1, 'owner')");
  expect((await look("verify")).status).toBe(0);
});
