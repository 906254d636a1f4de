import { expect, test } from "vitest";
import { failing, scene } from "./scene.ts";

const ALL = ["enabled-2", "roles-2", "password-2", "tokens-2", "sessions-2"];
const RIGHTS = ["enabled-2", "roles-2"];

const events = {
  stuck: (place) => Object.assign(place.tokens, { mended: place.tokens.revoke, revoke: failing("locked") }),
  mended: (place) => Object.assign(place.tokens, { revoke: place.tokens.mended }),
  enabled: (place) => place.enabled.add("2", "enabled-2"),
};

test.each([
  ["offboard", "closed", "offboard", []],
  ["contain", "closed", "contain", ["roles-2"]],
  ["contain offboard", "closed", "offboard", []],
  ["offboard contain", "closed", "offboard", []],
  ["offboard restore", "restored", "offboard", RIGHTS],
  ["offboard restore restore", "restored", "offboard", RIGHTS],
  ["offboard restore fix", "restored", "offboard", RIGHTS],
  ["offboard restore contain", "closed", "contain", ["roles-2"]],
  ["offboard enabled verify", "closed", "offboard", ["enabled-2"]],
  ["offboard enabled fix", "closed", "offboard", []],
  ["stuck offboard", "started", "offboard", ["tokens-2"]],
  ["stuck offboard restore", "started", "offboard", ["tokens-2"]],
  ["stuck offboard mended verify", "started", "offboard", ["tokens-2"]],
  ["stuck offboard mended fix", "closed", "offboard", []],
  ["stuck offboard mended restore", "restored", "offboard", RIGHTS],
  ["revoke", undefined, undefined, ALL.slice(0, 3)],
])("%s leaves the entry %s", async (steps, state, mode, held) => {
  const place = scene();
  for (const step of steps.split(" ")) await (events[step] ? events[step](place) : place[step]());
  const entry = await place.entry();
  expect([entry?.state, entry?.mode, place.heldBy("2")]).toEqual([state, mode, held]);
});

test.each([
  ["started", [], "offboard", "revoke"],
  ["restoring", ["offboard"], "restore", "restore"],
])("the entry is %s before the first edit", async (state, before, command, edit) => {
  const place = scene();
  for (const step of before) await place[step]();
  const original = place.roles[edit];
  let seen: string;
  place.roles[edit] = async (...args) => {
    seen = (await place.entry()).state;
    await original(...args);
  };
  await place[command]();
  expect(seen).toBe(state);
});
