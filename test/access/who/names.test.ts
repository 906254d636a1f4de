// Who is meant, on apps and a journal in memory.
import { describe, expect, test } from "vitest";
import { linkOf } from "../../../src/access/who/links.ts";
import { answered, planAll } from "../../../src/access/who/plan.ts";
import { secondRound } from "../../../src/access/who/second-round.ts";
import { DAY } from "../../../src/model/time.ts";
import { memoryApp, memoryJob } from "../../support/memory.ts";

const NOW = Date.UTC(2026, 0, 1);
const user = (id, name, email?, more = {}) => ({
  id,
  names: name ? [name] : [],
  emails: email ? [email] : [],
  ...more,
});
const alice = user("2", "alice", "alice@corp.test");
const customer = user("7", "alice", "jones@customer.test");
const malice = user("21", "malice", "malice@corp.test");
const entry = (app, account, more = {}) => ({
  key: `${app}/${account.id}`,
  app,
  account,
  person: account.names[0],
  mode: "offboard",
  state: "closed",
  since: NOW - 10 * DAY,
  run: "first",
  ...more,
});

/** One word for each account that is matched or doubted, such as "wiki/2" or "shop/7 candidate". */
async function meant(
  person,
  estate,
  { ledger = [], links = [], restores = [], namesakes = "refuse", blind = {} } = {},
) {
  const env = memoryJob();
  await env.journal.write(async (journal) => {
    for (const each of ledger) await journal.entries.put(each.app, each.key, each);
    for (const [index, each] of links.entries()) await journal.links.put(each.app, `${index}`, each);
    for (const [app, account, startedAt] of restores) {
      await journal.runs.put("back", "back", { id: "back", command: "restore", startedAt });
      await journal.revocations.put(app, "back", { app, account, run: "back" });
    }
  });
  const handles = Object.entries(estate).map(([name, accounts]) => {
    const { app, handle } = memoryApp(name, [...accounts, malice]);
    app.accounts.searchesBy = blind[name];
    return handle;
  });
  const people = [typeof person === "string" ? { name: person } : person];
  const plans = await secondRound(env, answered(await planAll(env, handles, people, { namesakes })), people);
  return plans.flatMap(({ name, matches, refused, doubts = [], error }) => {
    if (error || refused.length > 0) return error ?? `${name} refused`;
    return [
      ...matches.map(({ subject }) => `${name}/${subject.id}${subject.deleted ? " deleted" : ""}`),
      ...doubts.map(({ kind, account, exposure }) => {
        return `${name}${account ? `/${account.id}` : ""} ${kind}${kind === "skipped" && exposure ? ", open" : ""}`;
      }),
    ];
  });
}

describe("in one app", () => {
  const dead = { ...alice, emails: ["offboarded-2@sessctl.invalid"] };
  const withId = (value) => ({ name: "alice", aliases: [{ app: "a", by: "id", value }] });
  test.each([
    ["a login name", "alice", [alice], [], ["a/2"]],
    ["an address in another case", "Alice@Corp.test", [alice], [], ["a/2"]],
    ["case in another script", "ЖАННА", [user("3", "жанна")], [], ["a/3"]],
    ["a part of a name", "lice", [alice], [], []],
    ["the exact spelling before another", "Bob", [user("3", "bob"), user("4", "Bob")], [], ["a/4"]],
    ["two other spellings", "BOB", [user("3", "bob"), user("4", "Bob")], [], ["a refused"]],
    ["one address on two accounts", "alice@corp.test", [alice, user("3", "al", "alice@corp.test")], [], ["a refused"]],
    ["a replaced address", "alice@corp.test", [dead], [entry("a", alice)], ["a/2"]],
    ["the address that replaced it", "offboarded-2@sessctl.invalid", [dead], [entry("a", alice)], []],
    ["a deleted account", "alice", [], [entry("a", alice)], ["a/2 deleted"]],
    ["an id that went to somebody else", "alice", [user("2", "zed")], [entry("a", alice)], []],
    ["a restored account's former name", "alice", [user("2", "zed")], [entry("a", alice, { state: "restored" })], []],
    ["a remembered --also", "al", [alice], [entry("a", alice, { person: "al", aliased: true })], ["a/2"]],
    ["--id", withId("7"), [alice, customer], [], ["a/7"]],
    ["a mistyped --id", withId("99"), [alice], [], ["a refused"]],
    ["a row that names two accounts", { name: "alice@corp.test", otherNames: ["malice"] }, [alice], [], ["a refused"]],
  ])("%s", async (_, person, accounts, ledger, expected) => {
    expect(await meant(person, { a: accounts }, { ledger })).toEqual(expected);
  });
});

describe("across apps", () => {
  const row = { name: "alice@corp.test", otherNames: ["alice"] };
  const renamed = user("5", "asmith", "private@home.test");
  const hers = (app, account, person = "alice@corp.test") => linkOf(app, person, account, true);
  const notHers = (person) => linkOf("b", person, customer, false);
  const both = [entry("a", alice), entry("b", customer, { run: "second" })];
  test.each([
    ["one name and one address", "alice", [alice], {}, ["a/2", "b/2"]],
    ["one name, and no address to compare", "alice", [user("7", "alice")], {}, ["a/2", "b/7"]],
    ["her login name, found from her address", "alice@corp.test", [customer], {}, ["a/2", "b/7 candidate"]],
    ["her address, found from her name", "alice", [user("5", "as", "ALICE@corp.test")], {}, ["a/2", "b/5 candidate"]],
    ["namesakes", "alice", [customer], {}, ["a refused", "b refused"]],
    ["namesakes in an incident", "alice", [customer], { namesakes: "take-all" }, ["a/2", "b/7"]],
    ["namesakes, and a row's address", row, [customer], {}, ["a/2", "b/7 candidate"]],
    ["a namesake of somebody closed", "alice", [customer], { ledger: [both[0]] }, ["a/2", "b/7 candidate"]],
    [
      "restoring two leavers",
      "alice",
      [customer],
      { ledger: both, namesakes: "as-closed" },
      ["a refused", "b refused"],
    ],
    [
      "restoring what one run closed",
      "alice",
      [customer],
      { ledger: [both[0], entry("b", customer)], namesakes: "as-closed" },
      ["a/2", "b/7"],
    ],
    ["a namesake ruled out", "alice", [customer], { links: [notHers("ALICE")] }, ["a/2"]],
    [
      "a namesake ruled out under her address",
      "alice",
      [customer],
      { links: [hers("a", alice), notHers(row.name)] },
      ["a/2"],
    ],
    ["a link", "alice@corp.test", [renamed], { links: [hers("b", renamed)] }, ["a/2", "b/5"]],
    [
      "a link, from its other end",
      "asmith",
      [renamed],
      { links: [hers("a", alice), hers("b", renamed)] },
      ["a/2", "b/5"],
    ],
    [
      "a link whose id went to somebody else",
      "alice@corp.test",
      [user("5", "zed")],
      { links: [hers("b", renamed)] },
      ["a/2"],
    ],
    [
      "two linked people with one login name",
      "alice",
      [customer],
      { links: [hers("a", alice), hers("b", customer, "jones@customer.test")] },
      ["a refused", "b refused"],
    ],
    [
      "a row, and the links of a namesake",
      row,
      [customer],
      { links: [hers("b", customer, "alice")] },
      ["a/2", "b/7 candidate"],
    ],
    ["an app with no addresses", "alice@corp.test", [], { blind: { b: "name" } }, ["a/2", "b not-asked"]],
    ["an app with no addresses, and a row with both", row, [], { blind: { b: "name" } }, ["a/2"]],
    ["an app with only addresses", "alice", [], { blind: { b: "address" } }, ["a/2"]],
  ])("%s", async (_, person, others, options, expected) => {
    expect(await meant(person, { a: [alice], b: others }, options)).toEqual(expected);
  });
});

describe("a row of a list", () => {
  const left = (daysAgo) => ({ name: "alice", listed: true, leftAt: NOW - daysAgo * DAY });
  const undated = { name: "alice", listed: true };
  const heir = (daysAgo?) => ({ ...alice, id: "9", createdAt: daysAgo && NOW - daysAgo * DAY });
  const passedOn = { ledger: [entry("a", alice)] };
  const restored = { ledger: [entry("a", alice, { state: "restored" })], restores: [["a", alice, NOW - 5 * DAY]] };
  test.each([
    ["an older account", left(11), heir(50), {}, ["a/9"]],
    ["an account made after the date", left(11), heir(3), {}, ["a/9 skipped"]],
    ["a name that has passed on", left(11), heir(), passedOn, ["a/9 skipped"]],
    ["the next holder, who left too", left(1), heir(5), passedOn, ["a/9"]],
    ["the next holder, or a leaver closed early", left(1), heir(), passedOn, ["a/9 skipped, open"]],
    ["a name that has passed on, with no date", undated, heir(), passedOn, ["a/9 skipped, open"]],
    ["restored after the date", left(11), alice, restored, ["a/2 skipped"]],
    ["restored on the day", left(4.5), alice, restored, ["a/2 skipped"]],
    ["restored, and left again", left(1), alice, restored, ["a/2"]],
    ["restored, with no date", undated, alice, restored, ["a/2 skipped, open"]],
    ["restored, and named by hand", "alice", alice, restored, ["a/2"]],
    [
      "restored, then contained",
      left(11),
      alice,
      { ...restored, ledger: [entry("a", alice, { mode: "contain" })] },
      ["a/2 skipped, open"],
    ],
  ])("%s", async (_, person, account, options, expected) => {
    expect(await meant(person, { a: [account] }, options)).toEqual(expected);
  });

  test("a newcomer in one app is spared in an app that stores no creation time", async () => {
    expect(await meant(left(11), { a: [heir(3)], b: [heir()] })).toEqual(["a/9 skipped", "b/9 skipped, open"]);
  });
});
