import { expect, test } from "vitest";
import { failing, scene } from "./scene.ts";

/** After each of the first revocations, the app writes one of these sessions. */
const writesBack =
  (...keys) =>
  ({ sessions }) => {
    const { revoke } = sessions;
    sessions.revoke = async (batch) => {
      await revoke(batch);
      if (keys.length > 0) sessions.add("2", keys.shift());
    };
  };
const many = ({ sessions }) => {
  for (let index = 1; index < 2500; index++) sessions.add("2", `more-${index}`);
};
const ignored = ({ sessions }) => Object.assign(sessions, { revoke: async () => undefined });
const unreadable = ({ sessions }) =>
  Object.assign(sessions, { scan: () => ({ [Symbol.asyncIterator]: () => ({ next: failing("down") }) }) });

test.each([
  ["nothing there", [({ sessions }) => sessions.held.delete("sessions-2")], [0, 0, 0, 0], "closed"],
  ["removed at once", [], [1, 1, 0, 0], "closed"],
  ["more than a result lists", [many], [2500, 2500, 0, 0], "closed"],
  ["written back once", [writesBack("sessions-2")], [1, 1, 0, 1], "closed"],
  ["another minted meanwhile", [writesBack("new")], [2, 2, 0, 1], "closed"],
  ["minted without end", [writesBack(..."abcdefgh")], [5, 4, 1, 4], "open"],
  ["an edit that has no effect", [ignored], [1, 0, 1, 4], "open"],
  ["an edit of many that has no effect", [many, ignored], [2500, 0, 2500, 10_000], "open"],
  [
    "an edit that fails",
    [({ sessions }) => Object.assign(sessions, { revoke: failing("no") })],
    [1, 0, null, 0],
    "unknown",
  ],
  ["a store that cannot be read", [unreadable], [0, 0, null, 0], "unknown"],
])("%s", async (_, changes, counts, verdict) => {
  const place = scene();
  for (const change of changes) change(place);
  const result = await place.offboard();
  const { found, removed, remaining, returned } = result.apps[0].targets[0].steps.at(-1);
  expect([[found, removed, remaining, returned], result.verdict]).toEqual([counts, verdict]);
  expect(result.apps[0].targets[0].holdings).toHaveLength(Math.min(remaining ?? 0, 1000));
});
