import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { sessctl } from "../../support/cli.ts";
import { tempFolder } from "../../support/process.ts";
import { createSqlite } from "../../support/servers/sqlite.ts";

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
export const ago = (ms) => Date.now() - ms;
export const seconds = (time) => Math.floor(time / 1000);
/** What a clock in that zone shows, with no offset. */
export const wall = (time, timeZone = "UTC") => new Date(time).toLocaleString("sv-SE", { timeZone });

/** A `custom` app with the accounts alice and malice, in SQLite unless a database is given. */
export async function site(sources, { database, app = {}, top = {} } = {}) {
  const folder = tempFolder("purge");
  const db = database ?? createSqlite(join(folder, "app.db"));
  await db.query(`create table users (id integer primary key, name varchar(20), active integer);
    insert into users values (2, 'alice', 1), (21, 'malice', 1)`);
  const accounts = { table: "users", id: "id", names: ["name"], disable: { active: 0 } };
  const config = { profile: "custom", database: db.url, accounts, sources, ...app };
  const configure = (apps) => writeFileSync(join(folder, "sessctl.yaml"), stringify({ version: 1, ...top, apps }));
  configure({ shop: config });
  return {
    folder,
    db,
    config,
    configure,
    run: (args, env) => sessctl(args, { cwd: folder, env }),
    ids: async (table) => (await db.query(`select id from ${table}`)).map(({ id }) => String(id)).sort(),
    write(name, content, modifiedAt = Date.now()) {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
      utimesSync(path, modifiedAt / 1000, modifiedAt / 1000);
    },
    list: (name) => readdirSync(join(folder, name), { recursive: true }).sort(),
  };
}

/** `rows` maps each id to the row's other values. */
export function insert(table, rows) {
  const literal = (value) => (typeof value === "string" ? `'${value}'` : String(value));
  const values = Object.entries(rows).map(([id, rest]) => `(${[id, ...rest].map(literal)})`);
  return `insert into ${table} values ${values}`;
}

/** A table of sessions `s0`, `s1`… of which the even ones have expired. */
export function manySessions(count) {
  const [past, future] = [seconds(ago(DAY)), seconds(ago(-DAY))];
  const rows = Array.from({ length: count }, (_, n) => [`s${n}`, [2, n % 2 ? future : past]]);
  return `create table sessions (id varchar(40) primary key, user_id integer, ends bigint);
    ${insert("sessions", Object.fromEntries(rows))}`;
}

export const sessions = {
  kind: "session",
  table: "sessions",
  owner: "user_id",
  expires: { field: "ends", as: "seconds" },
};

/** The files under the folder that hold this text. */
export function filesWith(text, folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(text)).map(({ name }) => name);
}
