// The search for what is not mapped, where PostgreSQL differs: other schemas and strict types.
import { afterAll, beforeAll, expect, test } from "vitest";
import { appAt, fill, OFFBOARDED, operator } from "../../support/mapped-app.ts";
import { type SqlServer, startPostgres } from "../support/servers.ts";

let server: SqlServer;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server.stop());

test("other schemas are searched, except another tenant's, with as many queries for two people as for one", async () => {
  const app = await fill(await server.createDatabase());
  await app.query(`
    alter table users add uuid uuid default gen_random_uuid(), add password text, add extras jsonb;
    update users set extras = '{"cli": {"token": "s3cret-j"}}' where id = 2;
    create schema auth; create table auth.refresh_tokens (user_id int references users, token text);
    create table auth.api_keys (user_id uuid, key text); create table auth.magic_links (user_id uuid, key text);
    insert into auth.refresh_tokens values (2, 's3cret-r');
    insert into auth.api_keys select uuid, 's3cret-k' from users where id = 2;
    create schema tenant; create table tenant.users (id int primary key, password text);
    create table tenant.api_tokens (user_id int, token text); insert into tenant.api_tokens values (2, 's3cret-t');`);
  const { change, look } = operator({ apps: { app: appAt(app.url) } });
  const { status, json, output } = await change("offboard", "alice");
  const ids = json.apps[0].targets[0].exposures.map(({ id }) => id).filter((id) => id.includes("/unmapped/"));
  expect([status, ids.sort()], output).toEqual([
    1,
    ["auth.api_keys", "auth.refresh_tokens", "users.extras.cli.token"].map((name) => `app/unmapped/${name}`),
  ]);
  expect([output.includes("s3cret"), await app.holders()]).toEqual([false, OFFBOARDED]);

  const queries = async () => (await look("verify", "--debug")).stderr.match(/from "auth"\./g).length;
  const forOne = await queries();
  await change("offboard", "malice");
  expect(await queries()).toBe(forOne);
});
