// Two apps: a wiki with no creation times, and a shop whose accounts have only addresses.
import { join } from "node:path";
import Database from "better-sqlite3";
import { onTestFinished } from "vitest";
import { operator } from "../../support/mapped-app.ts";

const seconds = (field) => ({ field, as: "seconds" });

export function estate(config = {}) {
  const wiki = {
    profile: "custom",
    database: "sqlite:app.db",
    accounts: {
      ...{ table: "users", id: "id", names: ["name", "email"], disable: { active: 0 }, password: "password" },
      admins: { where: { is_admin: 1 } },
    },
    sources: {
      flags: { kind: "grant", table: "users", owner: "id", revoke: { set: { is_admin: 0 } } },
      groups: { kind: "grant", table: "members", owner: "user_id" },
      tokens: { kind: "token", table: "tokens", owner: "user_id", label: "name", started: seconds("created") },
    },
    leftBehind: { webhook: { table: "hooks", what: "webhook", label: "url", admins: true, remedy: "Delete it." } },
  };
  const shop = {
    profile: "custom",
    database: "sqlite:shop.db",
    accounts: { table: "users", id: "id", names: ["email"], disable: { active: 0 }, created: seconds("joined") },
  };
  const desk = operator({ apps: { wiki, shop }, ...config });
  const open = (name) => {
    const database = new Database(join(desk.cwd, name));
    onTestFinished(() => void database.close());
    return database.exec("pragma synchronous = off");
  };
  const db = open("app.db").exec(`
    create table users (id integer primary key, name text, email text, password text, active int, is_admin int);
    create table groups (id integer primary key, name text);
    create table members (user_id int, group_id int, primary key (user_id, group_id));
    create table tokens (token text primary key, user_id int, name text, created int);
    create table hooks (id integer primary key, url text);
    insert into users values (1, 'root', 'root@example.test', '$2y$10$s3cret-r', 1, 1),
      (2, 'alice', 'alice@example.test', '$2y$10$s3cret-a', 1, 1), (3, 'bob', 'bob@example.test', '$2y$10$s3cret-b', 1, 0),
      (21, 'malice', 'malice@example.test', '$2y$10$s3cret-m', 1, 0);
    insert into groups values (1, 'editors'), (2, 'billing');
    insert into members values (2, 1), (21, 1);
    insert into tokens values ('s3cret-1', 2, 'laptop', 1700000000), ('s3cret-2', 21, 'ci', 1700000000);`);
  const shopDb = open("shop.db").exec(`
    create table users (id integer primary key, email text, active int, joined int);
    insert into users values (2, 'Alice@example.test', 1, 1700000000), (7, 'bob@home.test', 1, 1700000000),
      (21, 'malice@example.test', 1, 1700000000);`);
  const enabled = (database) => database.prepare("select id from users where active order by 1").pluck().all();
  return { ...desk, db, shopDb, enabled };
}

export const lines = ({ changes }) =>
  changes.map(({ app, account, what, how, detail }) =>
    [app, account?.name, how, what, detail].filter(Boolean).join(" "),
  );
