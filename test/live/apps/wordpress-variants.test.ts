import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { passwordOf, working } from "../../support/app.ts";
import { initConfig } from "../../support/init.ts";
import { freePort } from "../../support/process.ts";
import { exposureIds, holdingsIn } from "../../support/results.ts";
import { expectAllWork, offboard, proveOffboarding, run, signedIn } from "../support/prove.ts";
import { type RedisServer, type SqlServer, startMariadb, startRedis } from "../support/servers.ts";
import { cookieCredential, logIn, PREFIX, startWordPress, type WordPress } from "./wordpress.ts";

let mariadb: SqlServer;
let redis: RedisServer;
beforeAll(async () => {
  [mariadb, redis] = await Promise.all([startMariadb(), startRedis()]);
});
afterAll(() => Promise.all([mariadb?.stop(), redis?.stop()]));

describe("with a Redis object cache", () => {
  let site: WordPress;
  beforeAll(async () => {
    site = await startWordPress({ mariadb, redis });
  });
  afterAll(() => site?.stop());
  beforeEach(() => site.reset());
  const init = (...args) => initConfig([site.folder, "--name", "blog", ...args]);

  test("every credential ends", async () => {
    await proveOffboarding(site, await init());
  });

  test("a cache that was not cleared keeps her in, and is never called closed", async () => {
    const alice = await signedIn(site, "alice");
    // Asking for a reset link dropped her cached row. A request puts it back.
    await expectAllWork(alice.slice(0, 1));
    const other = await offboard(await init("--sessions", "", "--option", "objectCache=other"), "alice");
    expect([other.status, exposureIds(other.json)]).toEqual([1, ["blog/object-cache/2"]]);
    const misnamed = await offboard(await init("--option", "cachePrefix=shop:"), "alice");
    expect([misnamed.status, exposureIds(misnamed.json)]).toEqual([1, ["blog/object-cache-not-found"]]);
    const down = await offboard(await init("--sessions", `redis://127.0.0.1:${await freePort()}`), "alice");
    expect([down.status, down.json.verdict]).toEqual([3, "unknown"]);

    const config = await init();
    expect(exposureIds((await run(config, "inspect", "alice")).json)).toEqual(["blog/object-cache-stale/2"]);
    // These also write the cached password, address and sessions back to the database.
    expect(await working(alice)).toEqual(expect.arrayContaining(["session", "application password", "password"]));
    expect((await offboard(config, "alice")).json.verdict).toBe("closed");
    expect(await working(alice)).toEqual([]);
  });

  test("revoke, restore and purge reach the cached copy", async () => {
    const config = await init();
    const session = async (name) => cookieCredential(name, await logIn(site.url, name, passwordOf(name)));
    const cookies = [await session("alice"), await session("malice")];
    await expectAllWork(cookies);
    await run(config, "revoke", "--user", "alice", "--sessions", "--yes", "--settle", "0s");
    expect(await working(cookies)).toEqual(["malice"]);

    const role = () => site.php(`echo implode(get_userdata(2)->roles);`);
    await offboard(config, "alice");
    expect(await role()).toBe("");
    await run(config, "restore", "alice", "--yes", "--settle", "0s");
    expect(await role()).toBe("editor");

    const count = `echo count(get_user_meta(21, "session_tokens", true));`;
    const addExpired = `update_user_meta(21, "session_tokens", get_user_meta(21, "session_tokens", true) + ["old" => time() - 9000]);`;
    expect(await site.php(addExpired + count)).toBe("2");
    await run(config, "purge");
    expect(await site.php(count)).toBe("1");
    expect(await working(cookies)).toEqual(["malice"]);
  });
});

describe("a multisite, with the cache", () => {
  let site: WordPress;
  beforeAll(async () => {
    site = await startWordPress({ mariadb, redis, multisite: true });
  });
  afterAll(() => site?.stop());
  beforeEach(() => site.reset());
  const init = (...args) => initConfig([site.folder, "--name", "blog", ...args]);
  const rights = (id) =>
    site.php(`echo (int) is_super_admin(${id});
      foreach ([1, 2] as $blog) echo " ", implode((new WP_User(${id}, "", $blog))->roles);`);

  test("every credential ends", async () => {
    await site.php(`wpmu_signup_user("newcomer", "newcomer@example.test");`);
    await proveOffboarding(site, await init());
  });

  test("the roles on every site and the super admin's rights go, and come back", async () => {
    const config = await init();
    expect(await rights(2)).toBe("1 editor author");
    const doctor = await run(config, "doctor");
    expect(doctor.status, doctor.output).toBe(0);
    const roles = holdingsIn((await run(config, "inspect", "alice")).json, "roles").map(({ label }) => label);
    expect(roles.sort()).toEqual(["author on site 2", "editor"]);
    expect((await offboard(config, "alice")).json.verdict).toBe("closed");
    expect([(await rights(2)).trim(), await rights(21)]).toEqual(["0", "1 editor author"]);
    expect((await run(config, "restore", "alice", "--yes", "--settle", "0s")).status).toBe(0);
    expect(await rights(2)).toBe("1 editor author");
  });

  test("a sign-in plugin that only another site has activated is an exposure", async () => {
    const activate = (plugins) => site.php(`update_blog_option(2, "active_plugins", ${plugins});`);
    await activate('["simple-ldap-login/login.php"]');
    await rights(2);
    const result = await offboard(await init(), "alice");
    await activate("[]");
    expect(exposureIds(result.json)).toEqual(["blog/plugin/simple-ldap-login/2"]);
  });

  test("an account marked as spam still holds its credentials", async () => {
    const alice = await signedIn(site, "alice");
    await site.php(`$wpdb->update($wpdb->users, ["spam" => 1], ["ID" => 2]); clean_user_cache(2);`);
    expect(await working(alice)).toContain("application password");
    expect((await offboard(await init(), "alice")).json.verdict).toBe("closed");
    expect(await working(alice)).toEqual([]);
  });

  test("a super admin named in wp-config.php is an exposure, and the last one is refused", async () => {
    // An empty cache would be an exposure of its own.
    expect(await rights(2)).toMatch(/^1/);
    const named = await offboard(await init("--option", 'superAdmins=["admin","alice"]'), "alice");
    expect(exposureIds(named.json)).toEqual(["blog/super-admin-in-config/2"]);
    await site.db.query(`update ${PREFIX}sitemeta set meta_value = ? where meta_key = 'site_admins'`, [
      'a:1:{i:0;s:6:"malice";}',
    ]);
    expect((await offboard(await init(), "malice")).status).toBe(2);
  });
});
