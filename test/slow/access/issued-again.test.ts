import { expect, test } from "vitest";
import { estate, seconds } from "../../support/portal.ts";

/** alice is contained and restored, and then `again` gives her the same thing anew. */
async function issuedAgain(table, mapping, again = `insert into things ${table.values}`) {
  const place = estate(["portal"], (config) => {
    config.apps.portal.sources.things = { kind: "token", table: "things", owner: "user_id", ...mapping };
  });
  const { portal, change } = place;
  portal.sql(`create table things (${table.columns})`);
  portal.sql(`insert into things ${table.values}`);
  const malice = portal.stateOf(21);
  const { json: doctor } = await place.run("doctor");
  await change("contain", "alice");
  await change("restore", "alice@example.test");
  portal.sql(again);
  const fixed = await change("verify", "--fix");
  expect(portal.stateOf(21)).toEqual(malice);
  const isReported = doctor.apps[0].findings.some(({ id }) => id === "portal/keys/things");
  return { ...place, fixed, isReported, left: portal.sql("select * from things").length };
}

const LINK = {
  columns: "user_id int, provider text, subject text, primary key (provider, subject)",
  values: "values (2, 'google', '77')",
};
const SECRET = { columns: "id integer primary key, user_id int, token text", values: "values (1, 2, 's3cret')" };

test.each([
  ["a provider link", LINK, { kind: "password" }],
  ["a link told apart by its names", LINK, { secret: ["provider", "subject"] }],
  [
    "a token's name",
    { columns: "user_id int, token_name text, primary key (user_id, token_name)", values: "values (2, 'ci')" },
    {},
  ],
  ["a reused row id", { ...SECRET, values: "values (1, 2, null)" }, {}],
  ["a public key", { columns: "user_id int, key text primary key", values: "values (2, 'ssh-ed25519 AAAAC3Nz')" }, {}],
])("%s that is issued again stays, as a doubt that accept settles", async (_, table, mapping) => {
  const { fixed, left, isReported, run } = await issuedAgain(table, mapping);
  expect([left, fixed.status, isReported]).toEqual([1, 1, true]);
  const [{ id }] = fixed.json.apps[0].targets.flatMap(({ exposures }) => exposures);
  await run("accept", id, "--reason", "she linked it again");
  expect((await run("verify")).status).toBe(0);
});

test.each([
  ["a secret", SECRET, {}, 0],
  ["a key declared unique", LINK, { keys: "unique" }, 0],
  ["a key declared reusable", SECRET, { keys: "reusable" }, 1],
])("%s that is back", async (_, table, mapping, expected) => {
  const { fixed, left, isReported } = await issuedAgain(table, mapping);
  expect([left, fixed.status, isReported]).toEqual([expected, expected, false]);
});

test.each([
  ["before the revocation is removed", -3600, 0],
  ["after the revocation stays", 60, 1],
])("a reusable key that began %s", async (_, offset, expected) => {
  const table = {
    columns: "user_id int, name text primary key, at int",
    values: `values (2, 'ci', ${seconds(-3600)})`,
  };
  const mapping = { kind: "password", started: { field: "at", as: "seconds" } };
  const { fixed, left, isReported } = await issuedAgain(
    table,
    mapping,
    `insert into things values (2, 'ci', ${seconds(offset)})`,
  );
  expect([left, fixed.status, isReported]).toEqual([expected, 0, false]);
});

test("an unsalted password that is chosen again is not destroyed", async () => {
  const { portal, change } = estate();
  const choose = () => portal.sql("update users set password_hash = ? where id = 2", "5f".repeat(16));
  choose();
  await change("contain", "alice");
  await change("restore", "alice@example.test");
  choose();
  expect((await change("verify", "--fix")).status).toBe(1);
  expect(portal.stateOf(2).user.password_hash).toBe("5f".repeat(16));
});
