import { expect, it } from "vitest";
import { Refusal } from "../../src/model/errors.ts";
import { parseAddress } from "../../src/stores/address.ts";
import { isRedisUrl, openKeyspace } from "../../src/stores/redis/open.ts";
import { openDatabase } from "../../src/stores/sql/open.ts";

// Opening does not connect.
const open = (url) => (isRedisUrl(url) ? openKeyspace : openDatabase)(url, "/srv/app");

it.each([
  ["sqlite:data/app.db", "sqlite:/srv/app/data/app.db"],
  ["sqlite:///var/app.db", "sqlite:/var/app.db"],
  ["postgres://app:hunter2@db:5433/shop?sslmode=require&connection_limit=5", "postgres://db:5433/shop"],
  ["postgresql://app:hunter2@/shop?host=/run/pg&schema=auth", "postgresql:///shop?host=/run/pg&schema=auth"],
  ["mariadb://app:hunter2@[::1]/shop?charset=utf8mb4", "mariadb://[::1]/shop"],
  ["rediss://:hunter2@cache/1", "rediss://cache/1"],
  ["redis+sentinel://s1?master=main&node=s2:26379&sentinelPassword=hunter2", "redis+sentinel://s1?master=main"],
])("names %s without its password", (url, name) => {
  expect(open(url).name).toBe(name);
});

it.each(["p%40ss%3A%2F", "p@ss:%2F"])("reads the password %s", (password) => {
  expect(parseAddress(`mysql://app:${password}@db/shop`, [])).toMatchObject({ password: "p@ss:/", host: "db" });
});

it.each([
  ["postgres://app:12/hunter2@db/shop", "%2F"],
  ["postgres://app:12?hunter2@db/shop", "%3F"],
  ["postgres://app:#hunter2@db/shop", "%23"],
  ["postgres://app:100%hunter2@db/shop", "%25"],
  ["postgres://app:hunter2", "not of the form"],
  ["postgres://app:hunter2@db:99999/shop", "not of the form"],
  ["postgres://app:hunter2@db/shop?sslmod=require", "unknown option, sslmod;"],
  ["redis://cache/0?hunter2", "unknown option;"],
  ["redis://cache/0,password=hunter2", "not of the form"],
  ["mysql://db/shop;password=hunter2", "not of the form"],
  ["postgres:///shop?host=/run/pg password=hunter2", "not of the form"],
  ["sqlite:postgres://app:hunter2@db/shop", "some other URL"],
  ["postgres://app:hunter2@db/shop?sslmode=perhaps", "sslmode must be"],
  ["postgres://app:hunter2@db/shop?timeout=15", "with a unit"],
  ["mysql://app:hunter2@db", "names no database"],
  ["oracle://app:hunter2@db/shop", "begins with"],
  ["redis://:hunter2@cache/sessions", "must be a number"],
  ["redis+sentinel://:hunter2@s1", "master=NAME"],
  ["sqlite:", "path"],
])("refuses %s without quoting the password", (url, hint) => {
  expect(() => open(url)).toThrow(Refusal);
  expect(() => open(url)).toThrow(hint);
  expect(() => open(url)).not.toThrow("hunter2");
});

it.each([
  ["sslmode=require&channel_binding=require", { sslmode: "verify-full", channel_binding: "require" }],
  ["pgbouncer=true&connection_limit=1&supa=base-pooler.x", {}],
  ["ssl-mode=REQUIRED", { sslmode: "no-verify" }],
  ["ssl-mode=REQUIRED&ssl-ca=ca.pem", { sslmode: "verify-ca", ca: "ca.pem" }],
  ["sslMode=VERIFY_IDENTITY", { sslmode: "verify-full" }],
  ["sslaccept=strict&sslcert=ca.pem", { sslmode: "verify-full", ca: "ca.pem" }],
  ["sslmode=require&sslaccept=accept_invalid_certs", { sslmode: "no-verify" }],
  ['ssl={"rejectUnauthorized":true}', { sslmode: "verify-full" }],
  ["ssl=true&ssl_cert_reqs=CERT_NONE", { sslmode: "no-verify" }],
  ["sslrootcert=ca.pem&sslcert=me.pem&sslkey=me.key", { ca: "ca.pem", cert: "me.pem", key: "me.key" }],
])("reads the options %s as a provider means them", (query, expected) => {
  const { options } = parseAddress(`postgres://db/shop?${query}`, ["channel_binding"]);
  expect(Object.fromEntries(options)).toEqual(expected);
});
