// After a theft: what contain puts on record, and how restore hands the account back.
import { describe, expect, test } from "vitest";
import { sessctl } from "../../support/cli.ts";
import { fill, operator } from "../../support/mapped-app.ts";
import { tempFolder } from "../../support/process.ts";
import { sessctlOnTerminal } from "../../support/pty.ts";
import { sample } from "../../support/samples.ts";
import { createSqlite } from "../../support/servers/sqlite.ts";

const [OWNER, THIEF] = ["alice@example.test", "thief@evil.test"];

/** A mapped app in which a thief has changed alice's address, and added a factor, an address and a token. */
async function robbed(accounts = {}) {
  const db = await fill(createSqlite(`${tempFolder("robbed")}/app.db`));
  await db.query(`
    alter table users add email text; alter table users add backup_email text;
    alter table tokens add name text; alter table tokens add last_ip text; alter table tokens add made integer;
    create table otp (user_id int, device text, seed text);
    insert into users values (3, 'bob', 1, null, null);
    update users set email = name || '@example.test', backup_email = name || '@home.test';
    update users set email = '${THIEF}', backup_email = 'second@evil.test' where id = 2;
    insert into tokens values ('s3cret-t', 2, 'backdoor', '203.0.113.9', 1700000000);
    update tokens set last_ip = 's3cret-in-the-wrong-column', made = 1600000000 where token = 's3cret-a';
    insert into otp values (2, 'burner', 's3cret-seed'), (21, 'phone', 's3cret-seed-m');`);
  const app = {
    profile: "custom",
    database: db.url,
    accounts: { table: "users", id: "id", names: ["name", "email"], disable: { active: 0 }, ...accounts },
    sources: {
      roles: { kind: "grant", table: "roles", owner: "user_id" },
      tokens: {
        kind: "token",
        table: "tokens",
        owner: "user_id",
        label: "name",
        started: { field: "made", as: "seconds" },
      },
      otp: { kind: "factor", table: "otp", owner: "user_id", label: "device" },
      backup: { kind: "further-address", table: "users", owner: "id", column: "backup_email" },
    },
  };
  const stateOf = async (id: number) =>
    (
      await db.query(
        `select active, email, backup_email, (select count(*) from otp where user_id = id) otp from users where id = ${id}`,
      )
    )[0];
  return { ...operator({ apps: { app } }), db, stateOf };
}

const HANDED_BACK = { active: 1, email: OWNER, backup_email: null, otp: 0 };
const MALICE = { active: 1, email: "malice@example.test", backup_email: "malice@home.test", otp: 1 };

test("contain lists factors, and the report keeps what it took, with no secret", async () => {
  const { change, look, cwd } = await robbed();
  const { status, json } = await change("contain", "alice");
  expect([status, json.apps[0].targets[0].factors.map(({ label }) => label)]).toEqual([
    0,
    ["burner", "second@evil.test"],
  ]);
  const report = await look("report", "last");
  const { held } = report.json.people[0].accounts[0];
  expect(held.at(-1)).toMatchObject({
    kind: "token",
    label: "backdoor",
    client: "203.0.113.9",
    startedAt: "2023-11-14T22:13:20.000Z",
  });
  expect(held.filter(({ takenAt }) => !takenAt).map(({ source }) => source)).toEqual(["otp", "backup"]);
  for (const args of [
    ["log", "--json"],
    ...["table", "csv", "markdown", "html"].map((format) => ["report", "last", "--format", format]),
  ]) {
    const { stdout } = await sessctl(args, { cwd });
    for (const trace of ["backdoor", "203.0.113.9", "burner"])
      expect(stdout.replaceAll("\\", ""), args.join(" ")).toContain(trace);
    expect(stdout).not.toContain("s3cret");
  }
});

describe.each([
  ["left in place", {}],
  ["replaced", { address: "email" }],
])("where the address is %s", (_how, accounts) => {
  test("restore needs the address, and removes what the thief added", async () => {
    const { change, stateOf } = await robbed(accounts);
    await change("contain", "alice");
    const closed = await stateOf(2);
    for (const args of [[], ["--force"], ["--email", "nonsense"], ["--email", "malice@example.test"]]) {
      expect((await change("restore", "alice", ...args)).status, args.join(" ")).toBe(2);
    }
    expect((await change("restore", "alice", "--dry-run")).status).toBe(0);
    expect(await stateOf(2)).toEqual(closed);

    const { status, json } = await change("restore", "alice", "--email", OWNER);
    expect([status, json.accounts[0].factors.map((each) => each.status)]).toEqual([0, ["removed", "removed"]]);
    expect((await change("restore", "alice")).status).toBe(0);
    expect([await stateOf(2), await stateOf(21)]).toEqual([HANDED_BACK, MALICE]);
  });
});

test("--keep-factors keeps them, but not the thief's main address", async () => {
  const { change, stateOf } = await robbed();
  await change("contain", "alice");
  await change("restore", "alice", "--email", OWNER, "--keep-factors");
  expect(await stateOf(2)).toEqual({ active: 1, email: OWNER, backup_email: "second@evil.test", otp: 1 });
});

test.each(["contain offboard", "offboard contain"])("the doubt outlasts %s", async (commands) => {
  const { change, stateOf } = await robbed();
  for (const command of commands.split(" ")) await change(command, "alice");
  expect((await change("restore", "alice")).output).toContain(THIEF);
  await change("restore", "alice", "--email", OWNER);
  expect(await stateOf(2)).toEqual(HANDED_BACK);
  await change("offboard", "alice");
  expect((await change("restore", "alice")).status).toBe(0);
});

test("after offboard alone, the account comes back as it was", async () => {
  const { change, stateOf } = await robbed();
  await change("offboard", "malice");
  expect([(await change("restore", "malice")).status, await stateOf(21)]).toEqual([0, MALICE]);
});

test("a terminal asks, and Enter alone is no answer", async () => {
  const { change, stateOf, cwd } = await robbed();
  await change("contain", "alice");
  const terminal = sessctlOnTerminal(["restore", "alice", "--settle", "0s"], { cwd });
  await terminal.see(THIEF);
  await terminal.see("Type the address");
  terminal.type("\r");
  await terminal.see("Expected one e-mail address");
  terminal.type(`${OWNER}\r`);
  await terminal.see("Restore alice?");
  terminal.type("y\r");
  expect([(await terminal.end()).status, await stateOf(2)]).toEqual([0, HANDED_BACK]);
});

test("several people each need their own address, and an address as USER is one", async () => {
  const { change, stateOf } = await robbed();
  await change("contain", "alice", "bob");
  expect((await change("restore", "alice", "bob", "--email", OWNER)).status).toBe(2);
  expect((await change("restore", "alice", "bob@example.test", "malice", "--email", `alice=${OWNER}`)).status).toBe(2);
  expect((await change("restore", "alice", "bob@example.test", "--email", `alice=${OWNER}`)).status).toBe(0);
  expect([await stateOf(2), await stateOf(3)]).toEqual([HANDED_BACK, { ...HANDED_BACK, email: "bob@example.test" }]);
});

test("--run does not trust an address that contain was given", async () => {
  const { change, stateOf } = await robbed();
  const { run } = (await change("contain", THIEF)).json;
  expect((await change("restore", "--run", run)).status).toBe(2);
  await change("restore", "--run", run, "--email", OWNER);
  expect(await stateOf(2)).toEqual(HANDED_BACK);
});

test("--run undoes that run, and neither an earlier nor a later decision", async () => {
  const { change, db } = await robbed();
  await change("offboard", "bob");
  const { run } = (await change("offboard", "alice", "bob", "malice")).json;
  await change("offboard", "malice");
  const { status, json } = await change("restore", "--run", run);
  expect([status, json.left.map(({ person, why }) => `${person} ${why}`)]).toEqual([
    1,
    ["bob closed-earlier", "malice closed-again"],
  ]);
  expect(await db.holders()).toEqual({ enabled: [2], roles: [2], tokens: [] });
});

test("with nothing to disable, a further address keeps the verdict open", async () => {
  const { change } = await robbed({ disable: undefined, address: "email" });
  const { json } = await change("offboard", "alice");
  expect(json.apps[0].targets[0].exposures.map(({ id }) => id)).toContain("app/further-addresses/2");
});

/** For each profile: tables as its plugins make them, with a factor for everybody, and a text that marks alice's. */
const FACTORS = {
  gitea: `create table if not exists two_factor (id integer primary key, uid integer, secret text, created_unix integer);
    insert into two_factor (id, uid, secret, created_unix) select id, id, 'mark-' || name, 1700000000 from user;
    insert into email_address select id + 100, id, 'mark-' || email, 'mark-' || email, 0, 0 from user where type = 0`,
  wordpress: `create table wp_wfls_2fa_secrets (id integer primary key, user_id integer, secret blob, ctime integer);
    insert into wp_wfls_2fa_secrets select ID, ID, 'mark-' || user_login, 1700000000 from wp_users;
    insert into wp_usermeta (user_id, meta_key, meta_value) select ID, column1, 'mark-' || user_login
      from wp_users, (values ('_two_factor_totp_key'), ('wp_2fa_enabled_methods'), ('tfa_priv_key_64'))`,
  django: `create table otp_static_staticdevice (id integer primary key, name text, confirmed bool, user_id integer references auth_user);
    create table otp_static_statictoken (id integer primary key, token text, device_id integer references otp_static_staticdevice);
    create table account_emailaddress (id integer primary key, email text, verified bool, "primary" bool, user_id integer references auth_user);
    create table account_emailconfirmation (id integer primary key, created datetime, key text, email_address_id integer references account_emailaddress);
    insert into otp_static_staticdevice select id + 7, 'mark-' || username, 1, id from auth_user;
    insert into otp_static_statictoken select id, 'mark-' || username, id + 7 from auth_user;
    insert into account_emailaddress select id + 7, 'mark-' || email, 0, 0, id from auth_user;
    insert into account_emailconfirmation select id, date_joined, 'mark-' || username, id + 7 from auth_user;
    insert into mfa_authenticator select id + 100, 'totp', 'mark-' || username, date_joined, null, id from auth_user`,
  laravel: `alter table users add two_factor_secret text; alter table users add two_factor_recovery_codes text;
    update users set two_factor_secret = 'mark-' || email, two_factor_recovery_codes = 'mark-' || email`,
  "better-auth": `create table twoFactor (id text primary key, secret text, backupCodes text, userId text references user);
    alter table user add twoFactorEnabled integer;
    insert into twoFactor select id, 'mark-' || email, 'codes', id from user; update user set twoFactorEnabled = 1`,
};

test.each(Object.keys(FACTORS))("%s: factors outlast contain, and go with restore", async (profile) => {
  const { change, rows, malicesRows } = sample(profile, { sql: FACTORS[profile] });
  const marks = () => rows().filter((row) => /mark-alice|"alice@.*"twoFactorEnabled":1/.test(row)).length;
  const [before, malice] = [marks(), malicesRows()];
  const contained = await change("contain", OWNER);
  expect([contained.status, marks()], contained.output).toEqual([0, before]);
  expect(contained.json.apps[0].targets[0].factors).toHaveLength(before);
  const restored = await change("restore", OWNER, "--force");
  expect([restored.status, marks(), malicesRows()], restored.output).toEqual([0, 0, malice]);
});
