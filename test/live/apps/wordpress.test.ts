import { createHash } from "node:crypto";
import mysql from "mysql2/promise";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { passwordOf, working } from "../../support/app.ts";
import { HttpClient } from "../../support/http.ts";
import { initConfig } from "../../support/init.ts";
import { waitFor } from "../../support/process.ts";
import { exposureIds, holdingsIn, notesOf } from "../../support/results.ts";
import { expectAllWork, offboard, proveOffboarding, run, signedIn, writeConfig } from "../support/prove.ts";
import { type SqlServer, startMariadb } from "../support/servers.ts";
import { cookieCredential, logIn, PREFIX, startWordPress, type WordPress } from "./wordpress.ts";

let mariadb: SqlServer;
let site: WordPress;
let config: string;
beforeAll(async () => {
  mariadb = await startMariadb();
  site = await startWordPress({ mariadb });
});
afterAll(async () => {
  await site?.stop();
  await mariadb?.stop();
});
beforeEach(async () => {
  await site.reset();
  config = await initConfig([site.folder, "--name", "blog"]);
});

const [users, usermeta] = [`${PREFIX}users`, `${PREFIX}usermeta`];
const session = async (name) => cookieCredential("session", await logIn(site.url, name, passwordOf(name)));
const meta = async (id, key) =>
  (await site.db.query(`select meta_value from ${usermeta} where user_id = ? and meta_key = ?`, [id, key])).map(
    (row) => row.meta_value,
  );
const addMeta = (id, key, value) =>
  site.db.query(`insert into ${usermeta} (user_id, meta_key, meta_value) values (?, ?, ?)`, [id, key, value]);
const rowsOf = async (id) => [
  await site.db.query(`select * from ${users} where ID = ${id}`),
  await site.db.query(`select * from ${usermeta} where user_id = ${id} order by umeta_id`),
];
const canEdit = async (id) => (await site.php(`echo (int) user_can(${id}, "edit_others_posts");`)) === "1";

async function expectClosed(name = "alice") {
  const result = await offboard(config, name);
  expect(result.json.verdict, result.output).toBe("closed");
  return result;
}

describe("offboard", () => {
  test("ends every credential, and giving the role back revives none", async () => {
    const { inspected } = await proveOffboarding(site, config);
    const labels = holdingsIn(inspected, "application-passwords").map(({ label }) => label);
    expect(labels).toEqual([expect.stringMatching(/^Büro script/)]);
    expect(holdingsIn(inspected, "roles")).toMatchObject([{ label: "editor" }]);
  });

  test("writes what the user screen writes, keeps her posts, and changes no byte of anybody else", async () => {
    await site.php(`wp_insert_post(["post_title" => "Hers", "post_author" => 2]);
      update_user_meta(2, "_new_email", ["hash" => "abc", "newemail" => "home@example.test"]);`);
    await session("malice");
    const before = await rowsOf(21);
    await expectClosed("ALICE@example.test");
    expect(await meta(2, `${PREFIX}capabilities`)).toEqual(["a:0:{}"]);
    expect(await meta(2, `${PREFIX}user_level`)).toEqual(["0"]);
    expect(await meta(2, "_new_email")).toEqual([]);
    expect(await site.db.query(`select post_title from ${PREFIX}posts where post_author = 2`)).toHaveLength(1);
    expect(await rowsOf(21)).toEqual(before);
  });

  test("leaves no cookie for the old hash to revive, even in a second row of sessions", async () => {
    const cookie = await session("alice");
    await addMeta(2, "session_tokens", (await meta(2, "session_tokens"))[0]);
    const [[{ user_pass }]] = await rowsOf(2);
    await expectClosed();
    await site.db.query(`update ${users} set user_pass = ? where ID = 2`, [user_pass]);
    expect(await cookie.works()).toBe(false);

    expect((await run(config, "verify")).json.verdict).toBe("open");
    expect((await run(config, "verify", "--fix", "--yes", "--settle", "0s")).json.verdict).toBe("closed");
    expect(await logIn(site.url, "alice", passwordOf("alice"))).toBeUndefined();
  });

  test.each([
    ["an MD5 hash", createHash("md5").update(passwordOf("alice")).digest("hex")],
    ["a hash of WordPress 6.8", `$wp$2y$10$${"a".repeat(53)}`],
  ])("replaces %s with a value that is no hash", async (_name, hash) => {
    await site.db.query(`update ${users} set user_pass = ? where ID = 2`, [hash]);
    await expectClosed();
    const [[{ user_pass }]] = await rowsOf(2);
    expect(user_pass).toMatch(/^!sessctl:/);
    for (const password of [passwordOf("alice"), user_pass]) {
      expect(await logIn(site.url, "alice", password)).toBeUndefined();
    }
  });

  test("does not take no role, a new password or user_status for closed", async () => {
    const alice = await signedIn(site, "alice");
    await site.php(`(new WP_User(2))->set_role(""); wp_set_password("another one", 2);
      $wpdb->update($wpdb->users, ["user_status" => 1], ["ID" => 2]);`);
    expect(await working(alice)).toEqual(["application password", "forgot password"]);
    const inspected = await run(config, "inspect", "alice");
    expect(inspected.json.apps[0].targets[0].account.enabled).toBe(true);
    expect(holdingsIn(inspected.json, "application-passwords")).toHaveLength(1);
    await expectClosed();
    expect(await working(alice)).toEqual([]);
  });

  test("stays closed when a stranger has a reset key mailed to the dead address", async () => {
    await expectClosed();
    await new HttpClient(site.url).post("/wp-login.php?action=lostpassword", { form: { user_login: "alice" } });
    expect((await rowsOf(2))[0][0].user_activation_key).not.toBe("");
    expect((await run(config, "verify", "alice")).json.verdict).toBe("closed");
  });

  test("deletes her row of sessions that does not parse, and leaves somebody else's", async () => {
    for (const id of [2, 21]) await addMeta(id, "session_tokens", 'a:1:{s:64:"cut short');
    await expectClosed();
    expect(await meta(2, "session_tokens")).toEqual([]);
    expect(await meta(21, "session_tokens")).toHaveLength(1);
  });

  test("refuses an address that two accounts have, and the last administrator", async () => {
    await site.db.query(`update ${users} set user_email = 'alice@example.test' where ID = 21`);
    const before = await site.db.query(`select * from ${users}`);
    const ambiguous = await offboard(config, "alice@example.test");
    expect([ambiguous.status, ambiguous.output]).toEqual([2, expect.stringContaining("malice")]);
    const admin = await offboard(config, "admin");
    expect([admin.status, admin.output]).toEqual([2, expect.stringMatching(/last.*administrator/)]);
    expect(await site.db.query(`select * from ${users}`)).toEqual(before);
  });

  test("names the providers, the sign-in plugins and the administration address", async () => {
    await site.php(`update_user_meta(2, "openid-connect-generic-subject-identity", "u-17");
      update_user_meta(21, "authLDAP", 1);
      update_user_meta(2, "other_capabilities", ["editor" => true]);
      update_option("active_plugins", ["akismet/akismet.php", "simple-ldap-login/Simple-LDAP-Login.php"]);
      update_option("admin_email", "Alice@example.test");
      update_option("users_can_register", 1);`);
    const result = await offboard(config, "alice");
    const ids = ["blog/admin-email/2", "blog/plugin/simple-ldap-login/2", "blog/sso/openid-connect/2"];
    expect([result.status, exposureIds(result.json)]).toEqual([1, ids]);
    expect(notesOf(result.json)).toMatch(/Anybody can register.*other_capabilities/s);
    expect(await meta(2, "other_capabilities")).toEqual(['a:1:{s:6:"editor";b:1;}']);

    expect(exposureIds((await run(config, "verify", "alice")).json)).toEqual(ids);
    for (const id of ids) await run(config, "accept", id, "--reason", "done by hand");
    expect((await run(config, "verify", "alice")).status).toBe(0);
  });

  test("doubts an object cache that the config does not rule out", async () => {
    const fromDatabase = await initConfig(["--database", site.database, "--name", "blog"]);
    expect(exposureIds((await offboard(fromDatabase, "alice")).json)).toEqual(["blog/object-cache-undeclared"]);
    await site.php(`update_option("active_plugins", ["redis-cache/redis-cache.php"]);`);
    expect(exposureIds((await offboard(config, "alice")).json)).toEqual(["blog/object-cache-undeclared"]);
  });

  test("needs only the documented rights", async () => {
    const name = new URL(site.database).pathname.slice(1);
    await site.db.query(`create user least@'127.0.0.1' identified by 'few-rights';
      grant select on ${name}.* to least@'127.0.0.1';
      grant update on ${users} to least@'127.0.0.1';
      grant update, delete on ${usermeta} to least@'127.0.0.1'`);
    const database = `mysql://least:few-rights@127.0.0.1:${mariadb.port}/${name}`;
    config = writeConfig({
      blog: { profile: "wordpress", database, options: { prefix: PREFIX, objectCache: "none" } },
    });
    const cookie = await session("alice");
    await expectClosed();
    expect(await cookie.works()).toBe(false);
    const restored = await run(config, "restore", "alice@example.test", "--yes", "--settle", "0s");
    expect(restored.status, restored.output).toBe(0);
  });
});

test("contain keeps the role; restore gives back role and address, and no credential", async () => {
  const alice = await signedIn(site, "alice");
  const contained = await run(config, "contain", "alice", "--yes", "--settle", "0s");
  expect(contained.json.verdict, contained.output).toBe("closed");
  expect([await working(alice), await canEdit(2)]).toEqual([[], true]);
  await expectClosed();
  expect([await canEdit(2), await canEdit(21)]).toEqual([false, true]);

  const restored = await run(config, "restore", "alice@example.test", "--yes", "--settle", "0s");
  expect(restored.status, restored.output).toBe(0);
  expect([await working(alice), await canEdit(2)]).toEqual([["forgot password"], true]);
});

test("revoke takes one entry out of a row, or everybody's sessions", async () => {
  const [alice, malice] = [await signedIn(site, "alice"), await session("malice")];
  const [{ fingerprint }] = holdingsIn((await run(config, "inspect", "alice")).json, "sessions");
  const one = await run(config, "revoke", "--fingerprint", fingerprint, "--yes", "--settle", "0s");
  expect(one.status, one.output).toBe(0);
  expect(await working(alice.slice(0, 3))).toHaveLength(2);

  const all = await run(config, "revoke", "--all", "--sessions", "--except", "malice", "--yes", "--settle", "0s");
  expect(all.status, all.output).toBe(0);
  expect(await working(alice)).toEqual(["application password", "reset link", "password", "forgot password"]);
  await expectAllWork([malice]);
});

describe("purge", () => {
  const now = () => Math.floor(Date.now() / 1000);
  const entry = (letter, expiration) =>
    `s:64:"${letter.repeat(64)}";a:2:{s:10:"expiration";i:${expiration};s:2:"ua";s:5:"Büro";}`;

  test("drops the expired entries of a row and keeps the others byte for byte", async () => {
    const cookie = await session("alice");
    const live = (await meta(2, "session_tokens"))[0].slice("a:1:{".length, -1);
    const inGrace = entry("c", now() - 30);
    const endless = `s:64:"${"d".repeat(64)}";a:0:{}`;
    const bare = `s:64:"${"b".repeat(64)}";i:${now() - 9000};`;
    await site.db.query(`update ${usermeta} set meta_value = ? where meta_key = 'session_tokens'`, [
      `a:5:{${entry("a", now() - 9000)}${live}${bare}${inGrace}${endless}}`,
    ]);
    await addMeta(21, "session_tokens", `a:1:{${entry("e", now() - 9000)}}`);
    await addMeta(1, "session_tokens", "a:1:{cut short");

    const counted = await run(config, "purge", "--dry-run");
    expect(counted.json.apps[0].sources).toMatchObject([{ source: "sessions", removed: 0, left: 3 }]);
    const purged = await run(config, "purge");
    expect(purged.json.apps[0].sources, purged.output).toMatchObject([{ removed: 3, left: 0 }]);
    expect(await meta(2, "session_tokens")).toEqual([`a:3:{${live}${inGrace}${endless}}`]);
    expect(await meta(21, "session_tokens")).toEqual([]);
    expect(await meta(1, "session_tokens")).toEqual(["a:1:{cut short"]);
    await expectAllWork([cookie]);
  });

  test("keeps a session that is written while it waits for the row", async () => {
    const expired = entry("a", now() - 9000);
    const fresh = entry("f", now() + 9000);
    await addMeta(2, "session_tokens", `a:1:{${expired}}`);
    const login = await mysql.createConnection(site.database);
    onTestFinished(() => login.end());
    await login.beginTransaction();
    await login.query(`update ${usermeta} set meta_value = ? where meta_key = 'session_tokens'`, [
      `a:2:{${expired}${fresh}}`,
    ]);
    const purging = run(config, "purge");
    const waiting = "select 1 from information_schema.processlist where info like 'select meta_value%for update%'";
    await waitFor(async () => (await site.db.query(waiting)).length > 0, "purge to wait for the row");
    await login.commit();
    expect((await purging).status).toBe(0);
    expect(await meta(2, "session_tokens")).toEqual([`a:1:{${fresh}}`]);
  });
});
