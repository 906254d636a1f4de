import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crowd, NOTHING } from "../../support/crowd.ts";
import { estate, isClosed } from "../../support/portal.ts";

/** What --debug shows: across a network, each is a round trip. */
function statementsIn({ stderr }) {
  return [...stderr.matchAll(/^debug .*\/(app|journal)\.db: +(.*)/gm)].map(([, store, text]) => ({ store, text }));
}

test("a list of 1,000 takes under 300 statements, disables everybody first, and journals outside the app's transactions", async () => {
  const place = crowd(1000);
  const malice = place.portal.stateOf(21);
  const run = await place.text(...place.offboard, "--quiet", "--debug");
  expect([run.status, place.held(), place.portal.stateOf(21)]).toEqual([0, NOTHING, malice]);
  expect(place.portal.sql("select distinct password_hash from users")).toHaveLength(1004);

  const statements = statementsIn(run);
  expect(statements.length).toBeLessThan(300);
  const edits = statements.filter(({ store, text }) => store === "app" && /^(update|delete)(?!.*authz)/.test(text));
  expect(edits.map(({ text }) => text.includes('set "active"')).lastIndexOf(true)).toBe(1);
  let isOpen = false;
  for (const { store, text } of statements) {
    if (store === "app" && /^(begin|commit)/.test(text)) isOpen = text.startsWith("begin");
    else if (isOpen) expect(store, text).toBe("app");
  }
  expect(statementsIn(await place.text("verify", "--quiet", "--debug")).length).toBeLessThan(150);
});

test("the last administrator at the end of a long list is refused before anybody is edited", async () => {
  const place = crowd(501);
  const before = place.held();
  appendFileSync(join(place.root, "leavers.txt"), "\nadmin");
  expect([(await place.text(...place.offboard)).status, place.held()]).toEqual([2, before]);

  place.portal.sql("insert into user_roles values (3, 'admin')");
  const { json } = await place.run(...place.offboard);
  expect([place.held(), isClosed(place.portal, 1), isClosed(place.portal, 21)]).toEqual([NOTHING, true, false]);
  const steps = json.apps[0].targets.flatMap(({ steps }) => steps);
  expect(steps.filter(({ found, removed, returned }) => found !== removed || returned > 0)).toEqual([]);
});

test("more tokens than one transaction takes all go, and count once", async () => {
  const { portal, change } = estate();
  const malice = portal.stateOf(21);
  portal.sql(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 4499)
    insert into api_tokens (user_id, token) select 2, hex(randomblob(16)) from n`);
  const { json } = await change("offboard", "alice");
  expect([json.verdict, isClosed(portal, 2), portal.stateOf(21)]).toEqual(["closed", true, malice]);
  const tokens = json.apps[0].targets[0].steps.find(({ source }) => source === "tokens");
  expect(tokens).toMatchObject({ found: 4500, removed: 4500, returned: 0, remaining: 0 });
});

test("a dozen apps share the journal's commits, and print nothing with --quiet", async () => {
  const place = estate(Array.from({ length: 12 }, (_, n) => `app${n}`));
  const offboard = (name, ...flags) => place.text("offboard", name, "--yes", "--settle", "1s", "--quiet", ...flags);
  expect(await offboard("alice")).toMatchObject({ status: 0, stdout: "", stderr: "" });
  const commits = statementsIn(await offboard("bob", "--debug")).filter(
    ({ store, text }) => store === "journal" && text.startsWith("commit"),
  );
  // Alone, each app would take five.
  expect(commits.length).toBeLessThan(5 * 12);
  for (const app of Object.values(place.apps))
    expect([2, 3, 21].map((id) => isClosed(app, id))).toEqual([true, true, false]);
});
