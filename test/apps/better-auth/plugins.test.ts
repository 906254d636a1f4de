// Older releases' codes, and whom Better Auth's left-behind things concern.
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { exposuresOf } from "../../support/results.ts";
import { sample } from "../../support/samples.ts";

const ALICE = "alice@example.test";

test("the codes of releases up to 1.7.1 go", async () => {
  const codes = (id, number) => [
    [`code-of-${id}`, JSON.stringify({ clientId: "c", userId: id })],
    [number, "111222:0"],
    [`${number}-request-password-reset`, "333444:0"],
    [createHash("sha256").update(number).digest("base64url"), "555666:0"],
  ];
  const [hers, malices] = [codes("2", "+15550100"), codes("21", "+155501001")];
  const { change, db } = sample("better-auth", {
    sql: `alter table user add phoneNumber text; delete from verification;
      update user set phoneNumber = case id when '2' then '+15550100' when '21' then '+155501001' end`,
  });
  const insert = db.prepare("insert into verification values (?, ?, ?, '2099-01-01T00:00:00.000Z', datetime())");
  for (const [identifier, value] of [...hers, ...malices]) insert.run(identifier, identifier, value);
  expect((await change("offboard", ALICE)).json.verdict).toBe("closed");
  expect(db.prepare("select identifier, value from verification order by rowid").raw().all()).toEqual(malices);
});

test.each([
  ["nobody else", "member", "open"],
  ["a member with several roles", "sales,owner", "closed"],
])("an organization that she owns with %s", async (_name, role, verdict) => {
  const { change, look } = sample("better-auth", {
    sql: `update member set role = case userId when '2' then 'owner,billing' when '21' then '${role}' else 'admin' end`,
  });
  expect((await change("offboard", ALICE)).json.verdict).toBe(verdict);
  expect((await look("verify", ALICE)).json.verdict).toBe(verdict);
});

test.each([
  ["a user's key", "", {}, /key "cli" of malice/],
  ["an administrator's, where that is allowed", "", { impersonatesAdmins: true }, /"cli" of admin/],
  ["no key from before her time", "update user set createdAt = '2021-01-01T00:00:00.000Z' where id = '2'", {}, /^$/],
  ["no expired key", "update apikey set expiresAt = '2020-06-01T00:00:00.000Z'", {}, /^$/],
])("a leaving administrator could have made %s", async (_name, sql, options, expected) => {
  const { change } = sample("better-auth", {
    sql: `update user set role = 'admin' where id = '2'; ${sql}`,
    entry: { options },
  });
  const { json } = await change("offboard", ALICE);
  expect(exposuresOf(json)["impersonation-keys"]?.summary ?? "").toMatch(expected);
});
