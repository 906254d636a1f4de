// The sieve may only drop what the ordinary reader would pass over.
import fc from "fast-check";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { Subjects } from "../../src/model/account.ts";
import { uuidSpellings } from "../../src/model/spelling.ts";
import { mapSource } from "../../src/sources/map.ts";
import { sqliteFile } from "../support/sqlite-file.ts";
import { openSite } from "./contract.ts";

const UUID = "11e8f3a0-9c4b-d2fe-8a77-00ffc0a8e1b2";
const PEOPLE = [
  { id: "2", spellings: ["002"], names: ["alice"], emails: ["Alice@example.test"], anyCase: true },
  { id: UUID, spellings: uuidSpellings(UUID), names: ["Οδυσσευς"], emails: [], anyCase: true },
  { id: "Bob", names: ["José"], emails: [], ignores: { id: ["case", "padding"], name: ["accents"] } },
];
const plain = fc.constantFrom(
  ...[2, "2", "002", "02", 21, 2.5, "", 0, true, false, null, "bob ", "Jose", "jose", "ALICE", "malice", "ΟΔΥΣΣΕΥΣ"],
  ...["alice@EXAMPLE.test", ...uuidSpellings(UUID)],
);
const value = fc.oneof({ weight: 4, arbitrary: plain }, fc.array(plain, { maxLength: 2 }), fc.record({ id: plain }));
const body = fc.oneof(
  { weight: 8, arbitrary: fc.record({ a: value, b: value }, { requiredKeys: [] }).map((each) => JSON.stringify(each)) },
  fc.constantFrom(null, "", "{", "2", "[2]"),
);
const owner = fc.record({
  field: fc.constantFrom("body.a", "body.b", "body.a.id", "body.b.*"),
  is: fc.constantFrom("id", "name", "email"),
});

test.each(["text", "integer"])("a scan finds the same with the sieve as without, under a key of %s", async (key) => {
  const site = openSite(sqliteFile(`create table sessions (id ${key} primary key, body)`));
  await site.database.execute(sql`pragma synchronous = off`);
  const agrees = async (bodies, owners, people) => {
    await site.database.execute(sql`delete from sessions`);
    // The rows lie far apart, so that each is judged in a group of its own. The last is never sifted.
    const rows = [...bodies, "{}"].map((text, at) => sql`(${at * 64 + 1}, ${at * 64 + 1}, ${text})`);
    await site.database.execute(sql`insert into sessions (rowid, id, body) values ${sql.join(rows)}`);
    const mapping = { kind: "session", table: "sessions", encoded: { body: "json" }, owner: owners };
    const found = async (hooks) => {
      const entries = [];
      for await (const entry of mapSource(site, "sessions", mapping, hooks).scan(Subjects.of(people))) {
        entries.push(JSON.stringify([entry.key.reveal(), entry.owners, entry.unreadable]));
      }
      return entries.sort();
    };
    // A `holds` hook switches the sieve off.
    expect(await found({})).toEqual(await found({ holds: () => true }));
  };
  const bodies = fc.array(body, { minLength: 1, maxLength: key === "text" ? 20 : 1 });
  const owners = fc.array(owner, { minLength: 1, maxLength: 2 });
  await fc.assert(fc.asyncProperty(bodies, owners, fc.subarray(PEOPLE, { minLength: 1 }), agrees), {
    seed: 12,
    numRuns: 200,
  });
});
