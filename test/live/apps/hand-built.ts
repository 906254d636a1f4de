import { readFileSync } from "node:fs";
import { accounts, type LiveApp } from "../../support/app.ts";
import { initConfig } from "../../support/init.ts";
import type { TestDatabase } from "../support/servers.ts";

type HandBuilt = LiveApp & Pick<TestDatabase, "query">;

const AUTO_ID: Record<string, string> = {
  "sqlite:": "integer primary key",
  "postgres:": "serial primary key",
  "mysql:": "integer auto_increment primary key",
};

/** The Express and PHP apps have the same `users` and `user_roles`. Creates a schema, and the accounts in it. */
export async function createSchema(database: TestDatabase, schema: URL, hash: (name: string) => Promise<string>) {
  const statements = [
    readFileSync(schema, "utf8").replaceAll("AUTO_ID", AUTO_ID[new URL(database.url).protocol] ?? ""),
  ];
  for (const { id, name, email } of accounts) {
    statements.push(
      `insert into users (id, username, email, password_hash) values (${id}, '${name}', '${email}', '${await hash(name)}');`,
      `insert into user_roles values (${id}, ${name === "admin" ? 1 : 2});`,
    );
  }
  await database.query(statements.join("\n"));
  return Object.fromEntries(accounts.map(({ name, id }) => [name, String(id)]));
}

export async function switchOn(database: TestDatabase, flag: string, name: string): Promise<void> {
  await database.query(`
    update users set ${flag} = 1 where username = '${name}';
    insert into user_roles select id, 2 from users where username = '${name}' and id not in (select user_id from user_roles)`);
}

/** From `init --yes` alone, which drafts the whole mapping. It learns the sessions' layout from one that is there. */
export async function draftedConfig(app: HandBuilt): Promise<string> {
  await app.signIn("admin");
  return initConfig(["--name", "shop", ...places(app)]);
}

/** From `init --yes`, with the sessions left to a profile. */
export async function profileConfig(
  app: HandBuilt,
  profile: string,
  options: Record<string, unknown>,
): Promise<string> {
  await app.signIn("admin");
  const flags = Object.entries(options).flatMap(([key, value]) => ["--option", `${key}=${JSON.stringify(value)}`]);
  return initConfig(["--name", "shop", "--profile", profile, ...flags, ...places(app)]);
}

function places({ database, sessions }: HandBuilt): string[] {
  return ["--database", database, ...(sessions ? ["--sessions", sessions] : [])];
}

/** Resolves to a function that gives alice her first password and her rights back, for another round. */
export async function resetter(app: HandBuilt): Promise<() => Promise<void>> {
  const [first] = await app.query("select password_hash from users where id = 2");
  return async () => {
    await app.query(`update users set password_hash = '${first?.password_hash}' where id = 2`);
    await app.reEnable("alice");
  };
}
