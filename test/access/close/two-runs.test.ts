import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Refusal } from "../../../src/model/errors.ts";
import { scene } from "./scene.ts";

/** Runs `other` once, just after the next call of a method. */
function after(owner, method, other) {
  const original = owner[method];
  owner[method] = async (...args) => {
    owner[method] = original;
    const result = await original(...args);
    await other();
    return result;
  };
}

test.each(["offboard", "contain"])("a restore that waits at its question gives way to a later %s", async (command) => {
  const place = scene();
  await place.contain();
  await expect(place.restore({ confirm: () => place[command]() })).rejects.toThrow(Refusal);
  expect([(await place.entry()).state, place.enabled.of("2")]).toEqual(["closed", []]);
});

test("a restore that is sweeping gives way to a later offboard", async () => {
  const place = scene();
  await place.contain();
  place.sessions.add("2", "back");
  after(place.sessions, "revoke", place.offboard);
  expect((await place.restore()).errors).toMatchObject([{ message: expect.stringContaining("closed again") }]);
  expect([(await place.entry()).state, place.heldBy("2")]).toEqual(["closed", []]);
});

test("an offboard waits for a restore that is giving back, and then closes the account", async () => {
  const place = scene();
  await place.offboard();
  let second: Promise<{ verdict: string }>;
  after(place.roles, "restore", async () => {
    second = place.offboard();
    await sleep(20);
  });
  await place.restore();
  expect([(await second).verdict, place.heldBy("2")]).toEqual(["closed", []]);
  await place.restore();
  expect(place.heldBy("2")).toEqual(["enabled-2", "roles-2"]);
});

test("verify --fix leaves the new password of somebody who was restored after it read the ledger", async () => {
  const place = scene();
  await place.offboard();
  after(place.app.accounts, "withIds", async () => {
    await place.restore();
    place.password.add("2", "new");
  });
  expect((await place.fix()).verdict).toBe("closed");
  expect([(await place.entry()).state, place.heldBy("2")]).toEqual(["restored", ["enabled-2", "roles-2", "new"]]);
});

test("an offboard that is overtaken by a restore stops editing, and does not say closed", async () => {
  const place = scene();
  after(place.sessions, "revoke", async () => {
    await place.restore();
    place.password.add("2", "new");
  });
  const { verdict, apps } = await place.offboard();
  expect([verdict, apps[0].targets[0].exposures[0].id]).toEqual(["open", "app/restored-meanwhile/2"]);
  expect([(await place.entry()).state, place.heldBy("2")]).toEqual(["restored", ["enabled-2", "roles-2", "new"]]);
});

test("a contain that was planned earlier does not turn an offboarding into a containment", async () => {
  const place = scene();
  await place.contain({ confirm: () => place.offboard() });
  expect(await place.entry()).toMatchObject({ mode: "offboard", state: "closed" });
});
