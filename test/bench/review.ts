// The memory of `review` on many accounts, each with a password, a group and a token.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { tempFolder } from "../support/process.ts";
import { inTurns, measureSessctl } from "./measure.ts";
import { amount, memoryUnder } from "./table.ts";

async function review(count) {
  const folder = tempFolder("review");
  const database = new Database(join(folder, "app.db"));
  database.exec(`
    create table users (id integer primary key, name text unique, email text, password text, active int, joined int);
    create table groups (id integer primary key, name text);
    create table members (user_id int references users, group_id int references groups, primary key (user_id, group_id));
    create table tokens (token text primary key, user_id int references users, created int);
    with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})
    insert into users select i, 'user' || i, 'user' || i || '@example.test', hex(randomblob(30)), 1, 1700000000 + i from n;
    insert into groups select id, 'group ' || id from users where id <= 50;
    insert into members select id, id % 50 + 1 from users;
    insert into tokens select hex(randomblob(20)), id, joined from users;`);
  database.close();
  const app = {
    profile: "custom",
    database: `sqlite:${join(folder, "app.db")}`,
    accounts: {
      ...{ table: "users", id: "id", names: ["name", "email"], disable: { active: 0 }, password: "password" },
      created: { field: "joined", as: "seconds" },
    },
    sources: {
      groups: { kind: "grant", table: "members", owner: "user_id" },
      tokens: { kind: "token", table: "tokens", owner: "user_id", started: { field: "created", as: "seconds" } },
    },
  };
  const file = join(folder, "review.json");
  const result = await measureSessctl(app, ["review", "--all", "--output", file]);
  assert.equal(JSON.parse(readFileSync(file, "utf8")).people.length, count);
  return result;
}

export async function reviewRows({ rows, runs }) {
  const [many, few] = await inTurns(runs, [() => review(rows / 10), () => review(rows / 100)]);
  const work = `peak memory of \`review\`, ${amount(rows / 10)} accounts`;
  return [memoryUnder(256, work, many, `${amount(rows / 100)} accounts`, few)];
}
