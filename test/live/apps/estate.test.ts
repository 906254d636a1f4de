import { readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { initConfig } from "../../support/init.ts";
import { expectAllWork, expectNoSecrets, offboard, proveOffboarding, run, signedIn } from "../support/prove.ts";
import { startRelay } from "../support/relay.ts";
import { type RedisServer, type SqlServer, startMariadb, startPostgres, startRedis } from "../support/servers.ts";
import { type DjangoApp, startDjango } from "./django.ts";
import { type ExpressApp, startExpress } from "./express.ts";
import { resetter } from "./hand-built.ts";
import { type PhpApp, startPhp } from "./php.ts";

let postgres: SqlServer, mariadb: SqlServer, redis: RedisServer;
let django: DjangoApp, express: ExpressApp, php: PhpApp;
let resets: (() => Promise<void>)[];
beforeAll(async () => {
  [postgres, mariadb, redis] = await Promise.all([startPostgres(), startMariadb(), startRedis()]);
  [django, express, php] = await Promise.all([
    startDjango({ database: await postgres.createDatabase() }),
    startExpress({ store: "connect-redis", redis: redis.url }),
    startPhp({ database: await mariadb.createDatabase() }),
  ]);
  resets = [django.reset, await resetter(express), await resetter(php)];
  await Promise.all([express.signIn("admin"), php.signIn("admin")]);
});
afterAll(() => Promise.all([django, express, php, postgres, mariadb, redis].map((each) => each?.stop())));

/** Three runs of `init` on one config. `addresses` replace the apps' own. */
async function configure(addresses = {}) {
  for (const reset of resets) await reset();
  const { shop = django.database, cache = express.sessions, wiki = php.database } = addresses;
  const config = await initConfig([django.folder, "--name", "shop", "--database", shop]);
  await initConfig(["--name", "portal", "--database", express.database, "--sessions", cache], config);
  return initConfig(["--name", "wiki", "--database", wiki, "--sessions", php.sessions], config);
}

const verdicts = ({ apps }) => Object.fromEntries(apps.map(({ app, verdict }) => [app, verdict]));

test("one command closes three apps, with sessions in PostgreSQL, Redis and files", async () => {
  const { offboarded } = await proveOffboarding([django, express, php], await configure());
  expect(verdicts(offboarded)).toEqual({ shop: "closed", portal: "closed", wiki: "closed" });
  expect(offboarded.people).toMatchObject([{ person: "alice", accounts: 3 }]);
});

test("with Redis silent, the other apps close, and verify --fix finishes later", async () => {
  const relay = await startRelay(redis.url);
  const config = await configure({ cache: relay.url });
  const [inPortal, elsewhere, malice] = [await signedIn(express, "alice"), [], []];
  for (const app of [django, php]) elsewhere.push(...(await signedIn(app, "alice")));
  for (const app of [django, express, php]) malice.push(...(await signedIn(app, "malice")));

  relay.silence();
  const { status, json, output } = await offboard(config, "alice");
  expect([status, verdicts(json)]).toEqual([3, { shop: "closed", portal: "unknown", wiki: "closed" }]);
  expect(await working([...elsewhere, ...inPortal])).toEqual(["session"]);
  expectNoSecrets(config, [...inPortal, ...elsewhere], [output]);

  writeFileSync(config, readFileSync(config, "utf8").replace(`:${new URL(relay.url).port}`, `:${redis.port}`));
  const fixed = await run(config, "verify", "--fix", "--yes", "--settle", "0s");
  expect(fixed.status, fixed.output).toBe(0);
  expect(await working(inPortal)).toEqual([]);
  await expectAllWork(malice);
});

test("the least rights in the docs are enough to offboard, restore and purge", async () => {
  const password = `password '${postgres.password}'`;
  await django.query(`
    create role sessctl login ${password};
    grant select, update on auth_user to sessctl;
    grant select, update, delete, insert on auth_user_groups, auth_user_user_permissions to sessctl;
    grant select, update, delete on django_session, authtoken_token, oauth2_provider_grant,
      oauth2_provider_accesstoken, oauth2_provider_refreshtoken, oauth2_provider_idtoken to sessctl;
    grant select on oauth2_provider_application to sessctl`);
  const user = "sessctl@'127.0.0.1'";
  const tokens = ["user_remember_tokens", "user_api_tokens", "password_resets"];
  await php.query(`
    grant select on * to ${user} identified by '${mariadb.password}';
    grant update on users to ${user};
    grant delete, insert on user_roles to ${user};
    ${tokens.map((table) => `grant delete on ${table} to ${user}`).join(";")}`);
  await redis.call(
    "acl",
    "setuser",
    "sessctl",
    "on",
    `>${redis.password}`,
    "~sess:*",
    "+scan",
    "+get",
    "+pttl",
    "+del",
    "+time",
  );
  const limited = (url) => url.replace(/\/\/\w*:/, "//sessctl:");
  const config = await configure({
    shop: limited(django.database),
    cache: limited(redis.url),
    wiki: limited(php.database),
  });

  const checked = await run(config, "doctor");
  expect(checked.status, checked.output).toBe(0);
  await proveOffboarding([django, express, php], config);
  await django.query("update django_session set expire_date = now() - interval '1 day'");
  await php.query("update password_resets set expires_at = '2024-01-01'");
  for (const command of [["restore", "alice", "--yes", "--settle", "0s"], ["purge"]]) {
    const { status, output } = await run(config, ...command);
    expect(status, output).toBe(0);
  }
  expect(await django.query("select user_id from auth_user_user_permissions where user_id = 2")).toHaveLength(1);
  expect([
    ...(await django.query("select 1 from django_session")),
    ...(await php.query("select 1 from password_resets")),
  ]).toEqual([]);
});
