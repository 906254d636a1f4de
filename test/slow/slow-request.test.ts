import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { estate, isClosed } from "../support/portal.ts";

test("by default the lock comes at once, and a session that a 25 s request writes back is removed", {
  timeout: 120_000,
}, async () => {
  const { portal, run } = estate();
  const malice = portal.stateOf(21);
  const session = portal.addSession(2);
  const body = readFileSync(session);
  const offboarding = run("offboard", "alice", "--yes");
  await expect.poll(() => isClosed(portal, 2), { timeout: 20_000 }).toBe(true);
  await sleep(25_000);
  writeFileSync(session, body);
  const { status, json } = await offboarding;
  expect([status, json.apps[0].targets[0].steps.at(-1).returned]).toEqual([0, 1]);
  expect([isClosed(portal, 2), portal.stateOf(21)]).toEqual([true, malice]);
});
