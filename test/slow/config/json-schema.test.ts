import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { profiles } from "../../../src/apps/registry.ts";
import { initConfig } from "../../support/init.ts";
import { sqliteFile } from "../../support/sqlite-file.ts";

let written: string;
let problems: (config: unknown) => string;
beforeAll(async () => {
  const database = sqliteFile("create table users (id integer primary key, email text, password text, api_token text)");
  written = readFileSync(await initConfig(["--database", database]), "utf8");
  const [, path] = /^# yaml-language-server: \$schema=(.*)/.exec(written) ?? [];
  const validate = new Ajv({ allErrors: true, allowUnionTypes: true }).compile(JSON.parse(readFileSync(path, "utf8")));
  problems = (config) => (validate(config) ? "" : JSON.stringify(validate.errors));
});

const withApp = (shop: object) => ({ version: 1, apps: { shop } });
const django = { profile: "django", database: `\${SHOP_URL}` };

test("the schema that init refers to accepts what init writes, the demo's config, and references", () => {
  expect(problems(parse(written))).toBe("");
  expect(problems(parse(readFileSync("fixtures/demo/sessctl.yaml", "utf8")))).toBe("");
  expect(problems(withApp({ ...django, url: `\${PAGE}`, options: { cookieAge: `\${AGE}` } }))).toBe("");
});

test.each(Object.keys(profiles))("it knows the options of %s", (profile) => {
  const found = problems(withApp({ profile, options: { colour: "red" } }));
  expect(found).toContain("colour");
  expect(found).not.toContain("/apps/shop/profile");
});

test.each([
  [{ profile: "djangoo" }, "/apps/shop/profile"],
  [{ profile: "django" }, "database"],
  [{ ...django, options: { cookieAge: "soon" } }, "cookieAge"],
  [{ ...django, sources: { a: { kind: "cookie", table: "t", owner: "id" } } }, "sources/a/kind"],
  [{ ...django, probe: { url: "https://shop.example.com" } }, "signedIn"],
])("it refuses %j", (app, place) => {
  expect(problems(withApp(app))).toContain(place);
});
