// What is not mapped: whom it concerns, when it counts, and that the printed line settles it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { sample } from "../../../support/samples.ts";

const ALICE = "alice@example.test";
const HEX = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b";
const exposuresOf = ({ json }) => json.apps[0].targets.flatMap(({ exposures }) => exposures);
const idsOf = (run) =>
  exposuresOf(run)
    .map(({ id }) => id.replace(/^app\//, ""))
    .sort();
const offboarded = async (profile, sql, entry = {}) =>
  idsOf(await sample(profile, { sql, entry }).change("offboard", ALICE));

test("the printed lines close an app's own flag, rights and tokens, and nobody else's", async () => {
  const { change, configure, app, db, malicesRows } = sample("laravel", {
    sql: `alter table users add activated tinyint(1) default 1; alter table users add is_admin integer default 1;
      alter table users add permissions text default '{"superuser":"1"}'; alter table users add api_key text default 'k';
      create table users_groups (user_id references users (id), group_id); insert into users_groups values (2, 1), (21, 1);
      create table cli_tokens (email text, token text); insert into cli_tokens values ('${ALICE}', 'a'), ('m${ALICE}', 'm');
      create table user_meta (user_id, key text, value text); insert into user_meta values (2, 'x_token', 'a'), (2, 'b', 'c');`,
  });
  const before = malicesRows();
  const first = await change("offboard", ALICE);
  const lines = exposuresOf(first).map(({ remedy }) => /sources: (.*\})/.exec(remedy)[1]);
  expect([first.status, lines.length]).toEqual([1, 7]);
  configure({ apps: { app: { ...app, sources: parse(lines.join("\n")) } } });
  const second = await change("offboard", ALICE);
  expect(second.status, second.output).toBe(0);
  expect(db.prepare("select activated, is_admin, permissions, api_key from users where id = 2").raw().get()).toEqual([
    0,
    0,
    null,
    null,
  ]);
  expect(db.prepare("select key from user_meta").pluck().all()).toEqual(["b"]);
  expect(malicesRows()).toEqual(before);
});

test("contain leaves rights, mapped or not, and revoke asks only about this account's credentials", async () => {
  const { change } = sample("laravel", {
    sql: `create table site_admins (user_id); insert into site_admins values (2);
      create table cli_tokens (user_id, token); insert into cli_tokens values (21, 'm');`,
  });
  expect(idsOf(await change("revoke", "--user", ALICE, "--sessions"))).toEqual([]);
  expect(idsOf(await change("contain", ALICE))).toEqual([]);
  expect(idsOf(await change("offboard", ALICE))).toEqual(["unmapped/site_admins"]);
  expect(idsOf(await change("revoke", "--user", `m${ALICE}`, "--sessions"))).toEqual(["unmapped/cli_tokens"]);
});

test.each([
  ["has expired", "cli_tokens (user_id, token, expires_at)", "2, 'a', '2020-01-01 00:00:00'", false],
  ["can be refreshed", "cli_tokens (user_id, token, refresh_token, expires_at)", "2, 'a', 'r', '2020-01-01'", true],
  ["is revoked", "cli_tokens (user_id, token, revoked)", "2, 'a', 1", false],
  ["is a team's", "cli_tokens (tokenable_id, tokenable_type, token)", "2, 'App\\Team', 'a'", false],
  ["is a user's", "cli_tokens (tokenable_id, tokenable_type, token)", "2, 'App\\User', 'a'", true],
  ["names nobody that is known", "cli_tokens (user_id, token)", "'u-77', 'a'", true],
  ["has no owner column", "cli_tokens (token)", "'a'", true],
  ["hangs on her device", "cli_tokens (device_id, token)", "1, 'a'", true],
  ["hangs on another's device", "cli_tokens (device_id, token)", "2, 'a'", false],
])("a token that %s", async (_what, table, row, isExposure) => {
  const sql = `create table devices (id integer primary key, user_id); insert into devices values (1, 2), (2, 21);
    create table ${table}; insert into cli_tokens values (${row})`;
  expect(await offboarded("laravel", sql)).toEqual(isExposure ? ["unmapped/cli_tokens"] : []);
});

test("rows outside a source's where are not mapped", async () => {
  const sql =
    "create table cli_tokens (user_id, type, token); insert into cli_tokens values (2, 'a', 'x'), (2, null, 'y')";
  const sources = { cli: { kind: "token", table: "cli_tokens", owner: "user_id", where: { type: "a" } } };
  expect(await offboarded("laravel", sql, { sources })).toEqual(["unmapped/cli_tokens"]);
});

test("another installation's tables in the same database concern nobody here", async () => {
  const sql = `create table shop_users (id, password); create table shop_tokens (user_id, token);
    insert into shop_tokens values (2, 'a')`;
  expect(await offboarded("laravel", sql)).toEqual([]);
});

test("WordPress plugins that sign in without the password are named, and a key that is a secret is masked", async () => {
  const sql = `insert into wp_usermeta (user_id, meta_key, meta_value) values (2, 'wpcom_user_id', '42'),
      (2, '_wtlwp_token', 'abc'), (2, 'login_token_${HEX}', '1700000000'), (2, 'admin_color', 'fresh'), (21, 'okta_id', '1');
    create table wp_social_users (social_users_id integer primary key, ID integer, type text, identifier text);
    insert into wp_social_users values (1, 2, 'google', '1099'), (2, 21, 'apple', '7');`;
  const ids = [
    "sso/google/2",
    "sso/wordpress-com/2",
    "unmapped/wp_usermeta._wtlwp_token",
    "unmapped/wp_usermeta.login_token_*",
  ];
  expect(await offboarded("wordpress", sql)).toEqual(ids);
  const ignore = ["wp_social_users", "wp_usermeta.wpcom_user_id", "wp_usermeta.*token*"];
  expect(await offboarded("wordpress", sql, { ignore })).toEqual([]);
});

test("a credential with no owner is left behind by an administrator, and by nobody else", async () => {
  const { change, app } = sample("express-session", {
    sql: `create table robot_tokens (id integer primary key, user_id integer, name text, token text);
      insert into robot_tokens values (7, null, 'ci', '${HEX}');`,
    entry: {
      accounts: {
        table: "users",
        id: "id",
        names: ["email"],
        disable: { active: 0 },
        password: "password_hash",
        admins: { where: { id: [1, 2] } },
      },
    },
  });
  const run = await change("offboard", ALICE, "--force");
  expect([idsOf(run), run.output.includes(HEX)], app.profile).toEqual([
    [expect.stringContaining("ownerless/robot_tokens/7")],
    false,
  ]);
  expect(idsOf(await change("offboard", `m${ALICE}`, "--force"))).toEqual([]);
});

const django = (body) => `${Buffer.from(JSON.stringify(body)).toString("base64url")}:1vAAAA:${"A".repeat(43)}`;

test.each([
  [{ impersonator: { id: 2 } }, true],
  [{ _su_stack: ["2"] }, true],
  [{ support_agent_id: 2 }, true],
  [{ opened_for_debugging: ALICE }, true],
  [{ logged_in_as_from: "alice" }, true],
  [{ impersonator: 22 }, false],
  [{ is_admin: 2 }, false],
  [{ cart: { user: 2 }, step: 2, last_viewed_user: 2 }, false],
])("another account's session with %j", async (body, isExposure) => {
  const sql = `insert into django_session values ('${"z".repeat(32)}', '${django({ _auth_user_id: "21", ...body })}', '2999-01-01 00:00:00')`;
  expect(await offboarded("django", sql)).toEqual(isExposure ? [expect.stringMatching(/^impersonation\//)] : []);
});

test("an impersonator is found in a file, and the printed command ends the session", async () => {
  const { cwd, change } = sample("php");
  writeFileSync(join(cwd, "sessions", "sess_other"), "user_id|i:21;real_uid|i:2;");
  const [{ remedy }] = exposuresOf(await change("offboard", ALICE));
  const ended = await change(.../sessctl (.*) If the/.exec(remedy)[1].split(" "));
  expect(ended.status, ended.output).toBe(0);
  expect((await change("offboard", ALICE)).status).toBe(0);
});

test("an impersonator is found beside a plain owner column, and in a key-value table", async () => {
  const sql = `create table logins (id text primary key, user_id, impersonated_by, data text);
    insert into logins values ('a', 21, 2, '{}'), ('b', 21, null, '{"originalUser":2}');`;
  const sources = { logins: { kind: "session", table: "logins", owner: "user_id" } };
  expect(await offboarded("laravel", sql, { sources })).toEqual([
    "impersonation/logins.data.originalUser/21/2",
    "impersonation/logins.impersonated_by/21/2",
  ]);
  const switched = `a:1:{s:40:"${HEX}";a:2:{s:10:"expiration";i:4102444800;s:16:"switched_from_id";i:2;}}`;
  const update = `update wp_usermeta set meta_value = '${switched}' where user_id = 21 and meta_key = 'session_tokens'`;
  expect(await offboarded("wordpress", update)).toEqual([
    "impersonation/wp_usermeta.session_tokens.*.switched_from_id/21/2",
  ]);
});
