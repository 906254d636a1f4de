import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { sessctl } from "./cli.ts";
import { tempFolder } from "./process.ts";
import type { TestDatabase } from "./servers/common.ts";

export const UNTOUCHED = { enabled: [2, 21], roles: [2, 21], tokens: [2, 21] };
export const OFFBOARDED = { enabled: [21], roles: [21], tokens: [21] };

/** Gives alice (2) and malice (21) an account, a role and a token each. */
export async function fill(database: TestDatabase) {
  await database.query(`
    create table users (id int primary key, name varchar(20), active int);
    create table roles (user_id int, role varchar(20), primary key (user_id, role));
    create table tokens (token varchar(40) primary key, user_id int);
    insert into users values (2, 'alice', 1), (21, 'malice', 1);
    insert into roles values (2, 'editor'), (21, 'editor');
    insert into tokens values ('s3cret-a', 2), ('s3cret-m', 21);`);
  const ids = async (query) => (await database.query(`${query} order by 1`)).map((row) => Object.values(row)[0]);
  return {
    ...database,
    holders: async () => ({
      enabled: await ids("select id from users where active = 1"),
      roles: await ids("select user_id from roles"),
      tokens: await ids("select user_id from tokens"),
    }),
  };
}

/** The config of an app whose database was filled by `fill`. */
export function appAt(database: string, redis?: string) {
  return {
    profile: "custom",
    database,
    accounts: { table: "users", id: "id", names: ["name"], disable: { active: 0 } },
    sources: {
      roles: { kind: "grant", table: "roles", owner: "user_id" },
      tokens: { kind: "token", table: "tokens", owner: "user_id" },
      ...(redis && { sessions: { kind: "session", redis, prefix: "sess:", format: "json", owner: "user" } }),
    },
  };
}

/** Somebody with a folder and a config of their own. */
export function operator(config, env = {}) {
  const cwd = tempFolder("operator");
  const configure = (next) => writeFileSync(join(cwd, "sessctl.yaml"), stringify({ version: 1, ...next }));
  configure(config);
  const look = (...args: string[]) => sessctl([...args, "--json"], { cwd, env });
  return { cwd, configure, look, change: (...args: string[]) => look(...args, "--yes", "--settle", "0s") };
}
