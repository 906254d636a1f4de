import { expect, test } from "vitest";
import { revokeSlow } from "../../../src/access/close/edit.ts";
import { writeBackEnd } from "../../../src/access/close/sweep.ts";
import { accountTarget } from "../../../src/access/who/ledger.ts";
import { startRun } from "../../../src/model/env.ts";
import { memorySource } from "../../support/memory.ts";
import { failing, scene } from "./scene.ts";

test("a right in a second store is taken before the password and the tokens", async () => {
  const place = scene();
  const elsewhere = memorySource("elsewhere", "grant");
  elsewhere.add("2", "owner");
  place.app.sources = [...place.app.sources, elsewhere];
  const order = [];
  for (const source of place.app.sources) {
    const { revoke } = source;
    source.revoke = (batch) => order.push(source.name) && revoke(batch);
  }
  await place.offboard();
  expect(order).toEqual(["enabled", "roles", "elsewhere", "password", "tokens", "sessions"]);
});

test.each([
  ["is no longer found by its id", ({ app }) => Object.assign(app.accounts, { withIds: async () => [] })],
  ["is missed by the query for its flag", ({ enabled }) => Object.assign(enabled, { async *scan() {} })],
  ["cannot be read back", ({ app }) => Object.assign(app.accounts, { withIds: failing("gone") })],
])("an account that %s is never closed", async (_, change) => {
  const place = scene();
  change(place);
  const verdicts = [await place.offboard(), await place.fix(), await place.verify()].map(({ verdict }) => verdict);
  expect([verdicts, (await place.entry()).state]).toEqual([["unknown", "unknown", "unknown"], "started"]);
});

test("a creation time that moves with each edit does not lose the account", async () => {
  const place = scene();
  const alice = Object.assign(place.users[1], { createdAt: 1000 });
  const { revoke } = place.enabled;
  place.enabled.revoke = (batch) => Object.assign(alice, { createdAt: place.env.now() }) && revoke(batch);
  await place.offboard();
  place.enabled.add("2", "enabled-2");
  alice.createdAt += 7000;
  expect((await place.verify()).verdict).toBe("open");
  expect([(await place.fix()).verdict, place.heldBy("2")]).toEqual(["closed", []]);
});

test.each([
  ["after verify --fix", true],
  ["straight away", false],
])("restore %s gives back no right that only a backup had", async (_, fixes) => {
  const place = scene();
  await place.offboard();
  place.roles.add("2", "admin");
  if (fixes) await place.fix();
  const { accounts } = await place.restore();
  expect(place.heldBy("2")).toEqual(["enabled-2", "roles-2"]);
  expect(accounts[0].items).toContainEqual(expect.objectContaining({ label: "admin", status: "withheld" }));
});

test("a right that only the rerun could take is given back", async () => {
  const place = scene();
  const { scan } = place.roles;
  place.roles.scan = () => ({ [Symbol.asyncIterator]: () => ({ next: failing("locked") }) });
  await place.offboard();
  place.roles.scan = scan;
  await place.offboard();
  await place.restore();
  expect(place.heldBy("2")).toEqual(["enabled-2", "roles-2"]);
});

test("a ticket that ends during the read-back still counts, and the next read-back closes it", async () => {
  const place = scene();
  const endsAt = place.env.now() + 60_000;
  place.app.exposures = [async () => [{ code: "ticket", summary: "", remedy: "", endsAt }]];
  await place.offboard();
  const { scan } = place.sessions;
  place.sessions.scan = (query) => Object.assign(place.env.clock, { now: endsAt + 1 }) && scan(query);
  expect([(await place.verify()).verdict, (await place.verify()).verdict]).toEqual(["closing", "closed"]);
});

test("a closed account's hashed code is found although everybody's tokens are read", async () => {
  const place = scene();
  await place.revoke();
  await place.offboard();
  const { scan } = place.tokens;
  place.tokens.scan = async function* (query) {
    for await (const holding of scan(query)) yield query === "everyone" ? { ...holding, owners: [] } : holding;
  };
  place.tokens.add("2", "code");
  expect((await place.verify()).verdict).toBe("open");
});

test.each([
  ["a live session", {}, {}, "close", 30_000],
  ["an expired session", { expiresAt: 1 }, {}, "close", undefined],
  ["a session that cannot be written back", {}, { neverWrittenBack: ["sessions"] }, "close", undefined],
  ["a session that the app refuses while disabled", {}, { blockedWhenDisabled: ["sessions"] }, "close", undefined],
  ["the same, before a restore", {}, { blockedWhenDisabled: ["sessions"] }, "reopen", 30_000],
])("the wait for a slow request after removing %s", async (_, times, traits, intent, expected) => {
  const place = scene();
  await place.offboard();
  place.sessions.add("2", "again", times);
  const app = { ...place.app, ...traits };
  const match = { subject: place.users[1], entry: await place.entry(), person: "alice" };
  const run = { app, targets: [{ ...accountTarget(app, match, "offboard"), intent }], passes: [] };
  const pass = await revokeSlow(await startRun(place.env, "offboard"), run, [place.sessions]);
  expect(place.sessions.of("2")).toEqual([]);
  expect(writeBackEnd({ ...run, passes: [pass] })).toBe(expected ? place.env.now() + expected : 0);
});

test("a journal that fails before the first edit refuses, and one that fails later still gives the result", async () => {
  for (const writes of [0, 1, 2, 4]) {
    const place = scene();
    const { journal } = place.env;
    const { write } = journal;
    let left = writes;
    journal.write = (work) => (left-- > 0 ? write(work) : failing("disk full")());
    const outcome = await place.offboard().catch((error) => error);
    if (writes < 4) expect([outcome.constructor.name, place.heldBy("2").length]).toEqual(["Refusal", 5]);
    else expect([outcome.verdict, outcome.apps[0].targets[0].steps[0].removed]).toEqual(["unknown", 1]);
  }
});
