// The administrators that a leaver made in a real WordPress, and WooCommerce's tables beside it.
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { passwordOf } from "../../support/app.ts";
import { initConfig } from "../../support/init.ts";
import { exposureIds } from "../../support/results.ts";
import { offboard, run } from "../support/prove.ts";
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

test("an administrator whom she made is named for as long as he can sign in", async () => {
  const id = await site.php(`(new WP_User(2))->set_role("administrator");
    echo wp_insert_user(["user_login" => "puppet", "user_email" => "puppet@example.test", "user_pass" => "Strings-77", "role" => "administrator"]);`);
  const puppet = cookieCredential("session", await logIn(site.url, "puppet", "Strings-77"));
  const malice = cookieCredential("session", await logIn(site.url, "malice", passwordOf("malice")));
  const named = [`blog/new-administrator/${id}/2`];
  const result = await offboard(config, "alice");
  expect([result.status, exposureIds(result.json), await puppet.works()]).toEqual([1, named, true]);
  expect(exposureIds((await run(config, "verify", "alice")).json)).toEqual(named);

  await run(config, "contain", "puppet", "--yes", "--settle", "0s");
  expect([(await run(config, "verify")).status, await puppet.works(), await malice.works()]).toEqual([0, false, true]);
});

test("WooCommerce's API keys go, its carts and saved cards stay, and her webhook is named", async () => {
  const [keys, carts, cards, hooks] = [
    "woocommerce_api_keys",
    "woocommerce_sessions",
    "woocommerce_payment_tokens",
    "wc_webhooks",
  ].map((name) => `${PREFIX}${name}`);
  for (const statement of [
    `create table ${keys} (key_id bigint primary key, user_id bigint, description text, permissions text, consumer_key char(64), consumer_secret char(43), last_access datetime)`,
    `create table ${carts} (session_id bigint primary key, session_key char(32), session_value text, session_expiry bigint)`,
    `create table ${cards} (token_id bigint primary key, token text, user_id bigint)`,
    `create table ${hooks} (webhook_id bigint primary key, status text, user_id bigint, delivery_url text, secret text, date_created_gmt datetime)`,
    `insert into ${keys} values (1, 2, 'ERP', 'read_write', 'hash-a', 'cs_a', null), (2, 21, 'ERP', 'read', 'hash-m', 'cs_m', null)`,
    `insert into ${carts} values (1, '2', 'a:0:{}', 4000000000)`,
    `insert into ${cards} values (1, 'pm_1', 2)`,
    `insert into ${hooks} values (1, 'active', 21, 'https://erp.example.test/in', 's', now())`,
  ]) {
    await site.db.query(statement);
  }
  const result = await offboard(config, "alice");
  expect(result.json.verdict, result.output).toBe("closed");
  const left = `select user_id from ${keys} union all select session_key from ${carts} union all select user_id from ${cards}`;
  expect((await site.db.query(left)).map(({ user_id }) => Number(user_id))).toEqual([21, 2, 2]);

  await site.db.query(`update ${hooks} set user_id = 2`);
  expect(exposureIds((await run(config, "verify", "alice")).json)).toEqual(["blog/woocommerce-webhook/1/2"]);
});
