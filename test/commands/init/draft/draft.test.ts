import { expect, test } from "vitest";
import { draftMapping } from "../../../../src/commands/init/draft/draft.ts";
import { Site } from "../../../../src/sources/site.ts";
import { sqliteFile } from "../../../support/sqlite-file.ts";

const users = (columns = "") => `create table users (id integer primary key, username text, password text ${columns});
  insert into users (id, username) values (2, 'alice'), (21, 'malice');`;

/** The guesses by subject, as `sure` values and `doubted` ones. */
async function draft(schema: string, { withSessions = false } = {}) {
  const site = new Site("test", ".", sqliteFile(schema), Date.now);
  const { accounts, guesses } = await draftMapping(site, {
    sessions: withSessions ? undefined : false,
    expanded: (address) => address,
  });
  await site.close();
  const values = (isSure: boolean) =>
    Object.fromEntries(
      guesses.filter(({ doubt }) => !doubt === isSure).map(({ subject, write }) => [subject, write?.value]),
    );
  const { "users.password": _, ...sure } = values(true);
  return { accounts, sure, doubted: values(false) };
}

test("tables that merely have an owner are left alone", async () => {
  const tables = ["orders", "comments", "login_history", "user_preferences", "user_former_groups", "token_events"];
  const found = await draft(
    users() + tables.map((name) => `create table ${name} (user_id references users);`).join(""),
  );
  expect([found.sure, found.doubted]).toEqual([{}, {}]);
});

test("an id wins over a unique name, and a unique name is a login", async () => {
  const { accounts } = await draft(
    "create table Users (id integer, Name text not null unique, Email text, Password text)",
  );
  expect(accounts).toMatchObject({ id: "id", names: ["Name", "Email"] });
});

test("a display name is not a login", async () => {
  const { accounts } = await draft("create table users (id integer primary key, name text, email text, password text)");
  expect(accounts.names).toEqual(["email"]);
});

const flagged = (column, alice, malice) =>
  draft(`${users(`, ${column} text`)} update users set ${column} = iif(id = 2, '${alice}', '${malice}')`);

test.each([
  ["enabled", "on", "", ""],
  ["active", "Y", "Y", "N"],
  ["disabled", "no", "no", "yes"],
  ["is_active", "true", "false", "false"],
])("a flag in words: %s with %j and %j is set to %j", async (column, alice, malice, off) => {
  expect((await flagged(column, alice, malice)).sure[`users.${column}`]).toEqual({ [column]: off });
});

test.each([
  ["yes", "new"],
  ["on", "on"],
])("a flag with %j and %j is doubted", async (alice, malice) => {
  expect(Object.keys((await flagged("active", alice, malice)).doubted)).toEqual(["users.active"]);
});

test("a postal state is no flag, and a question about the password is no secret", async () => {
  const found = await draft(users(", city text, state text, must_change_password text"));
  expect([found.sure, found.doubted]).toEqual([{}, {}]);
});

test("temporary passwords and reset tokens are found", async () => {
  const { sure, doubted } = await draft(
    `${users(", user_newpassword text, resetpass_token text")} create table tmp_password (user_id, password text)`,
  );
  expect(Object.keys(sure)).toEqual(["users.resetpass_token", "tmp_password"]);
  expect(Object.keys(doubted)).toEqual(["users.user_newpassword"]);
});

test("an owner column is taken, and a member or principal is asked about", async () => {
  const { sure, doubted } = await draft(`${users()}
    create table AuthTokens (id integer primary key, Creator integer, Owner integer, Token text);
    create table GroupMembers (GroupId integer, MemberId integer);
    create table ACL (PrincipalId integer, RightName text, primary key (PrincipalId, RightName));`);
  expect(sure).toMatchObject({ AuthTokens: { kind: "token", owner: "Owner" } });
  expect(doubted).toMatchObject({ GroupMembers: { owner: "MemberId" }, ACL: { kind: "grant", owner: "PrincipalId" } });
});

test("nothing is suggested for passwords that the app uses elsewhere", async () => {
  const { doubted } = await draft(`${users()} create table mail_servers (host text, username text, password text)`);
  expect(doubted).toStrictEqual({ mail_servers: undefined });
});

test.each([
  "sessions (id integer primary key, user_id, started_at)",
  "sessions (id text primary key, user_id, title text)",
  "user_sessions (id text primary key, user_id, room_id)",
  "passwords (user_id, site text, password text)",
  "credentials (user_id, api_key text)",
  "user_tokens (user_id, token text, balance integer)",
  "application_links (id integer primary key, user_id, target text)",
])("business data with a credential's name is asked about: %s", async (table) => {
  const { sure, doubted } = await draft(`${users()} create table ${table}`, { withSessions: true });
  expect(sure).toEqual({});
  expect(doubted).toHaveProperty(table.split(" ")[0]);
});

test("a session table with no id of its own is known by its other columns", async () => {
  const { sure } = await draft(`${users()} create table sessions (id integer primary key, user_id, user_agent)`, {
    withSessions: true,
  });
  expect(sure.sessions).toMatchObject({ kind: "session", owner: "user_id" });
});

test("passkeys and provider links are no tokens, which revoke would take from everybody", async () => {
  const { sure, doubted } = await draft(`${users()}
    create table webauthn_credentials (user_id, public_key text);
    create table identities (user_id, provider text, uid text);`);
  expect([sure.webauthn_credentials.kind, doubted.identities.kind]).toEqual(["password", "password"]);
});

test("home-made ways to stay signed in are not passed over", async () => {
  const { doubted } = await draft(`${users(", RememberHash text, ResetCode text, cookie_key text")}
    create table AutoLogin (user_id, selector text, validator text);
    create table logins (user_id, cookie text);
    create table ssh_public_keys (user_id, public_key text);`);
  expect(Object.keys(doubted)).toHaveLength(6);
});

test("beside a second table of people, an owner must say which one it means", async () => {
  const { accounts, sure, doubted } = await draft(`
    create table customers (id integer primary key, email text, password text);
    create table staff (id integer primary key, email text, password text);
    create table api_tokens (user_id, token text);
    create table auth_tokens (customer_id, token text);
    create table reset_tokens (user_id references customers, token text);`);
  expect(accounts.table).toBe("customers");
  expect(Object.keys(doubted)).toEqual(["api_tokens", "staff"]);
  expect(Object.keys(sure)).toEqual(expect.arrayContaining(["auth_tokens", "reset_tokens"]));
});

const signedIn = (...bodies: object[]) =>
  draft(
    `${users()} create table sessions (id text primary key, data text);
    ${bodies.map((body, id) => `insert into sessions values (${id}, '${JSON.stringify(body)}');`).join("")}`,
    { withSessions: true },
  );

test("a company's id in a session is not taken for its owner", async () => {
  const { sure } = await signedIn({ account_id: 21, user: { name: "alice" } });
  expect(sure.sessions.owner).toEqual({ field: "data.user.name", is: "name" });
  expect((await signedIn({ account_id: 21 })).doubted).toHaveProperty("sessions");
});

test("a second way to be signed in is asked about", async () => {
  expect((await signedIn({ user_id: 21 }, { admin_id: 2 })).doubted).toHaveProperty("sessions");
  expect((await signedIn({ user_id: 21, is_admin: 2 })).sure.sessions.owner).toBe("data.user_id");
});

test("a flag in a column with no type is disabled with a number, since the text 0 is true to many apps", async () => {
  expect((await draft(users(", active default 1"))).sure).toEqual({ "users.active": { active: 0 } });
});
