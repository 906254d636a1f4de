// A mapped app with many accounts, each with a role, a password, a token and two sessions.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { removeFolder, tempFolder } from "../support/process.ts";
import { configured, settleDisk } from "./measure.ts";

export const QUICKLY = ["--yes", "--settle", "0s"];
export const OFFBOARD_LIST = ["offboard", "--from", "leavers.txt", ...QUICKLY];

/** A table `n` with the numbers `i` from 1 to `count`. */
export const numbers = (count) => `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})`;

/** For SQLite or PostgreSQL. `random` is an expression for 32 hex digits. */
export const companySql = (accounts, random = "hex(randomblob(16))") => `
  create table users (id integer primary key, name text unique, email text unique, active integer, password text);
  create table roles (user_id integer references users, role text, primary key (user_id, role));
  create table tokens (token text primary key, user_id integer references users);
  create table sessions (sid text primary key, user_id integer, expires integer);
  ${numbers(accounts)} insert into users
    select i, 'u' || i, 'u' || i || '@example.test', 1, '$2b$10$' || substr(${random} || ${random}, 1, 53) from n;
  insert into roles select id, case id when 1 then 'admin' else 'staff' end from users;
  insert into tokens select ${random}, id from users;
  insert into sessions select ${random}, id, 2100000000 from users, (select 1 union select 2) as twice;
  create index tokens_by_owner on tokens (user_id);
  create index sessions_by_owner on sessions (user_id);
  analyze;`;

export const companyApp = (database) => ({
  profile: "custom",
  database,
  accounts: {
    ...{ table: "users", id: "id", names: ["name", "email"], disable: { active: 0 }, password: "password" },
    admins: { table: "roles", owner: "user_id", where: { role: "admin" } },
  },
  sources: {
    roles: { kind: "grant", table: "roles", owner: "user_id", label: "role" },
    tokens: { kind: "token", table: "tokens", owner: "user_id" },
    sessions: { kind: "session", table: "sessions", owner: "user_id", expires: { field: "expires", as: "seconds" } },
  },
});

/** The leavers are the accounts after the administrator. */
export function writeLeavers(cwd, count) {
  writeFileSync(join(cwd, "leavers.txt"), Array.from({ length: count }, (_, n) => `u${n + 2}\n`).join(""));
}

/** Gives the work such an app on SQLite in WAL mode, with a list of everybody but the administrator. */
export async function onCompany(accounts, more, work) {
  const folder = tempFolder("company");
  const path = join(folder, "app.db");
  const database = new Database(path, { timeout: 0 });
  try {
    database.exec(`pragma cache_size = -500000; ${companySql(accounts)}; ${more}; pragma journal_mode = wal`);
    await settleDisk(folder);
    const site = configured({ apps: { app: companyApp(`sqlite:${path}`) } });
    writeLeavers(site.cwd, accounts - 1);
    const count = (from) => database.prepare(`select count(*) from ${from}`).pluck().get();
    return await work({ ...site, database, count }).finally(() => removeFolder(site.cwd));
  } finally {
    database.close();
    await removeFolder(folder);
  }
}
