import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { estate, isClosed } from "../../support/portal.ts";

const CACHE = { lasts: "1h", outlives: "session", summary: "It is cached.", remedy: "Restart it." };
const CLEAR = ["sh", "-c", "test ! -e broken && { cat; echo ran; } >>calls"];

function cached(after?: object, cache: object = CACHE) {
  const place = estate(["portal"], (config) => Object.assign(config.apps.portal, { exposures: { cache }, after }));
  const file = join(place.root, "calls");
  const calls = () => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []);
  const verdictOf = async (...args: string[]) => (await place.change(...args)).json.verdict;
  return { ...place, calls, verdictOf };
}

test("a command ends only the exposure that it is named after", async () => {
  const { verdictOf, calls } = cached({ other: CLEAR });
  expect([await verdictOf("offboard", "alice"), calls()]).toEqual(["closing", ["alice", "ran"]]);
});

test("it runs once for a run's accounts, and again only after another edit", async () => {
  const { verdictOf, calls, change, run, portal } = cached({ cache: CLEAR });
  const malice = portal.stateOf(21);
  await change("offboard", "alice", "--dry-run");
  expect(await verdictOf("offboard", "alice", "bob")).toBe("closed");
  expect([(await run("verify")).json.verdict, await verdictOf("verify", "--fix")]).toEqual(["closed", "closed"]);
  expect(calls()).toEqual(["alice", "bob", "ran"]);

  portal.addToken(2);
  expect(await verdictOf("verify", "--fix")).toBe("closed");
  await change("restore", "alice");
  expect(calls().slice(3)).toEqual(["alice", "ran"]);
  expect(portal.stateOf(21)).toEqual(malice);
});

test("a failure leaves the edits made and the command owed", async () => {
  const { verdictOf, calls, run, root, portal } = cached({ cache: CLEAR });
  writeFileSync(join(root, "broken"), "");
  expect([await verdictOf("offboard", "alice"), isClosed(portal, 2)]).toEqual(["unknown", true]);
  expect((await run("verify")).json.verdict).toBe("open");
  rmSync(join(root, "broken"));
  expect([await verdictOf("verify", "--fix"), calls()]).toEqual(["closed", ["alice", "ran"]]);
});

test("revoke runs it too, and a later check does not", async () => {
  const { verdictOf, calls } = cached({ cache: CLEAR });
  expect(await verdictOf("revoke", "--user", "alice", "--sessions")).toBe("closed");
  expect([await verdictOf("verify", "--fix"), calls()]).toEqual(["closed", ["alice", "ran"]]);
});

test.each([
  [undefined, 2],
  [{ cache: CLEAR }, 0],
])("restore waits for what is only held back, unless a command has ended it: %j", async (after, status) => {
  const { change } = cached(after, { ...CACHE, whileDisabled: "refused" });
  await change("offboard", "alice");
  expect((await change("restore", "alice")).status).toBe(status);
});

test("a declared exposure for a provider is settled by the app that is that provider", async () => {
  const exposures = { "sso/directory": { summary: "It signs in there.", remedy: "Disable it there." } };
  const { change } = estate(["portal", "staff"], (config) =>
    Object.assign(config.apps.portal, { exposures, providers: { directory: "staff" } }),
  );
  expect((await change("offboard", "alice", "--app", "portal")).json.verdict).toBe("open");
  expect((await change("offboard", "alice")).json.verdict).toBe("closed");
});
