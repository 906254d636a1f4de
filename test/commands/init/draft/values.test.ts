// The draft goes by columns and values, and offers no value or owner that the database does not show.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { draftMapping } from "../../../../src/commands/init/draft/draft.ts";
import { jwtGuesses } from "../../../../src/commands/init/draft/jwt.ts";
import { Site } from "../../../../src/sources/site.ts";
import { sessctl } from "../../../support/cli.ts";
import { tempFolder } from "../../../support/process.ts";
import { sqliteFile } from "../../../support/sqlite-file.ts";

const users = (columns = "") => `create table users (id integer primary key, username text, password text ${columns});
  insert into users (id, username) values (2, 'alice'), (21, 'malice');`;

/** The first guess about each subject, with the accounts' mapping. */
async function draft(schema: string) {
  const site = new Site("test", ".", sqliteFile(schema), Date.now);
  const { accounts, guesses } = await draftMapping(site, { sessions: undefined, expanded: (address) => address });
  await site.close();
  const bySubject = guesses.reverse().map(({ subject, write, doubt }) => [subject, { value: write?.value, doubt }]);
  return { accounts, ...Object.fromEntries(bySubject) };
}

test.each([
  ["status text default 'active'", undefined],
  ["status integer default 1", undefined],
  ["status text default 'active' check (status in ('active', 'suspended'))", { status: "suspended" }],
  ["role text not null default 'admin'", undefined],
  ["role text not null default 'member'", expect.objectContaining({ revoke: { set: { role: "member" } } })],
])("only a value that a row or constraint has is offered: %s", async (column, value) => {
  expect((await draft(users(`, ${column}`)))[`users.${column.split(" ")[0]}`]).toEqual({
    value,
    doubt: expect.any(String),
  });
});

test("a secret is found by its values", async () => {
  const secret = "'9f86d081884c7d659a2feaa0c55ad015a3bf4f1b'";
  const found = await draft(`${users(`, zugang text default ${secret}, avatar text default ${secret}`)}
    create table kiosks (user_id, k text); insert into kiosks values (2, ${secret})`);
  expect([found["users.zugang"].value.column, found.kiosks.value.column, found["users.avatar"]]).toEqual([
    "zugang",
    "k",
    undefined,
  ]);
});

test("every expiry is mapped, and none where a refresh token has no end of its own", async () => {
  const found = await draft(`${users()}
    create table oauth_tokens (user_id, access_token text, refresh_token text, access_token_expires_at datetime, refresh_token_expires_at datetime);
    create table api_tokens (user_id, access_token text, refresh_token text, expires_at datetime);
    create table refresh_tokens (user_id, refresh_token text, expires_at datetime);`);
  expect(found.oauth_tokens.value.expires.map(({ field }) => field)).toEqual([
    "access_token_expires_at",
    "refresh_token_expires_at",
  ]);
  expect([found.api_tokens.value.expires, found.refresh_tokens.value.expires.field]).toEqual([undefined, "expires_at"]);
});

test.each(["api_keys (user_id, encrypted_key text)", "oauth_tokens (user_id, provider text, access_token text)"])(
  "secrets for another service are doubtful: %s",
  async (table) => {
    expect((await draft(`${users()} create table ${table}`))[table.split(" ")[0]].doubt).toMatch(/another service/);
  },
);

test("a column that holds no account ids is not offered as the owner", async () => {
  const found = await draft(`${users()}
    create table members (id integer primary key, user_id, project_id); insert into members values (2, 21, 1);
    create table member_roles (id integer primary key, member_id, role_id); insert into member_roles values (1, 2, 3);
    create table api_tokens (user_id, token text); insert into api_tokens values (900, 'a'), (901, 'b');`);
  expect([found.member_roles?.value, found.api_tokens]).toEqual([
    undefined,
    { value: undefined, doubt: expect.any(String) },
  ]);
});

test("groups among the users are left out, and a membership that bars is kept", async () => {
  const found = await draft(`${users(", type text default 'User'")} insert into users (id, type) values (3, 'Group');
    create table usrgrp (usrgrpid integer primary key, name text); insert into usrgrp values (7, 'Staff'), (9, 'Disabled');
    create table users_groups (usrgrpid references usrgrp (usrgrpid), userid references users (id));`);
  expect([found.accounts.where, found.users_groups.value.except]).toEqual([{ type: ["User"] }, { usrgrpid: [9] }]);
});

test.each([
  ["package.json", '{"dependencies": {"jsonwebtoken": "9"}}', "jsonwebtoken"],
  ["requirements.txt", "flask\nPyJWT==2.8", "PyJWT"],
  [".env", "A=1\nJWT_SECRET=hunter2", "JWT_SECRET"],
  [".env", "PASSWORD=myjwt", undefined],
])("a JWT library or setting is noticed in %s: %j", (file, text, name) => {
  const folder = tempFolder("app");
  writeFileSync(join(folder, file), text);
  expect(jwtGuesses(folder).map(({ doubt }) => / names (\S+),/.exec(doubt)[1])).toEqual(name ? [name] : []);
});

test("Spring's stock tables end closed, and the result says that the mapping was drafted", async () => {
  const database = sqliteFile(`
    create table users (username varchar(50) primary key, password varchar(500), enabled boolean);
    create table authorities (username varchar(50) references users (username), authority varchar(50));
    create table persistent_logins (username varchar(64), series varchar(64) primary key, token varchar(64), last_used timestamp);
    create table SPRING_SESSION (PRIMARY_ID char(36) primary key, SESSION_ID char(36), EXPIRY_TIME bigint, PRINCIPAL_NAME varchar(100));
    create table SPRING_SESSION_ATTRIBUTES (SESSION_PRIMARY_ID char(36) references SPRING_SESSION (PRIMARY_ID) on delete cascade,
      ATTRIBUTE_NAME varchar(200), ATTRIBUTE_BYTES blob, primary key (SESSION_PRIMARY_ID, ATTRIBUTE_NAME));
    insert into users values ('alice', 'x', 1), ('malice', 'x', 1);
    insert into authorities select username, 'ROLE_ADMIN' from users;
    insert into persistent_logins select username, 's' || username, 't', null from users;
    insert into SPRING_SESSION select 'p' || username, 's' || username, 4102444800000, username from users;
    insert into SPRING_SESSION_ATTRIBUTES select PRIMARY_ID, 'SPRING_SECURITY_CONTEXT', x'aced' from SPRING_SESSION;`);
  const run = (...args) => sessctl([...args, "--yes"], { cwd });
  const cwd = tempFolder("config");
  expect((await run("init", "--database", database, "--json")).json.unsure).toEqual([]);
  const closed = await run("offboard", "alice", "--settle", "0s");
  expect([closed.status, closed.stdout], closed.output).toEqual([0, expect.stringMatching(/drafted/)]);
  const site = new Site("test", ".", database, Date.now);
  for (const name of ["authorities", "persistent_logins", "SPRING_SESSION", "SPRING_SESSION_ATTRIBUTES"]) {
    const table = await site.database.table(name);
    const rows = [];
    for await (const page of site.database.pages(table, table.columns)) rows.push(...page);
    expect(
      rows.map((row) => JSON.stringify(row)),
      name,
    ).toEqual([expect.stringContaining("malice")]);
  }
  await site.close();
});

test.each([
  ["cookie_id text not null", "session", true],
  ["SecurityStamp text", "session", true],
  ["remember_token text", "token", undefined],
])("only what sessions are checked against is rotated: %s", async (column, kind, rotate) => {
  const found = await draft(users(`, ${column} default '9f86d081884c7d659a2feaa0c55ad015'`));
  const { value, doubt } = found[`users.${column.split(" ")[0]}`];
  expect([value.kind, value.rotate, doubt]).toEqual([kind, rotate, undefined]);
});

test("a token that is kept only as a hash is not one for another service", async () => {
  const found = await draft(`${users()} create table api_tokens (user_id, service_id int, hashed text)`);
  expect(found.api_tokens).toEqual({ value: expect.objectContaining({ kind: "token" }), doubt: undefined });
});

test("addresses in a table of their own are found, but no postal ones", async () => {
  const found = await draft(`${users()}
    create table addresses (user_id, address text, is_default); insert into addresses values (2, '1 High St', 1);
    create table email_addresses (user_id, address text, is_default);
    insert into email_addresses values (2, 'alice@example.test', 1)`);
  expect([found.addresses, found.email_addresses.value]).toEqual([
    undefined,
    { table: "email_addresses", owner: "user_id", address: "address", primary: "is_default" },
  ]);
});

test.each([
  [5, { table: "ids", where: { table_name: "users_groups" }, last: "nextid" }],
  [6, undefined],
])("a disabling group is offered, with a counter only if it holds the last id: %s", async (count, nextId) => {
  const found = await draft(`${users()}
    create table groups (id integer primary key, name text); insert into groups values (7, 'Staff'), (9, 'Disabled');
    create table users_groups (id bigint primary key, group_id references groups (id), user_id references users (id));
    insert into users_groups values (5, 7, 2);
    create table ids (table_name text primary key, nextid bigint); insert into ids values ('users_groups', ${count})`);
  expect(found["users_groups.group_id"]).toEqual({
    value: { table: "users_groups", owner: "user_id", where: { group_id: [9] }, nextId },
    doubt: expect.any(String),
  });
});

test("a time written as 14 digits is a datetime", async () => {
  const found = await draft(users(", user_registration text default '20240229120000'"));
  expect(found["users.user_registration"].value).toEqual({ field: "user_registration", as: "datetime" });
});
