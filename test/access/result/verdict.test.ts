import { expect, test } from "vitest";
import { exitStatusOf, judge, judgeApp, judgeExposure, judgeStep } from "../../../src/access/result/verdict.ts";

const SOON = "2026-01-01T01:00:00.000Z";
const LATER = "2026-01-01T02:00:00.000Z";
const step = (remaining) => judgeStep({ remaining });
const exposure = (fields = {}) => judgeExposure(fields);

test.each([
  ["a clean read-back", [step(0)], ["closed"], undefined],
  ["something remains", [step(0), step(1)], ["open"], undefined],
  ["no read-back", [step(0), step(null)], ["unknown"], undefined],
  ["both", [step(1), step(null)], ["unknown", "open"], undefined],
  ["an exposure with no end", [step(0), exposure()], ["open"], undefined],
  ["an accepted exposure", [exposure({ accepted: {}, endsAt: SOON })], ["closed"], undefined],
  ["two that end", [exposure({ endsAt: LATER }), exposure({ endsAt: SOON })], ["closing"], LATER],
  ["one that ends, one that does not", [exposure({ endsAt: SOON }), exposure()], ["open", "closing"], SOON],
])("%s", (_, parts, verdicts, closesAt) => {
  expect(judge(parts)).toEqual({ verdict: verdicts[0], verdicts, closesAt });
});

test.each([
  [{}, "closed"],
  [{ errors: ["down"] }, "unknown"],
  [{ unreadable: [{ count: 2, accepted: 1 }] }, "unknown"],
  [{ unreadable: [{ count: 2, accepted: 2 }] }, "closed"],
  [{ untouched: [{ why: "no-match", exposures: [] }] }, "closed"],
  [{ untouched: [{ why: "no-match", exposures: [{}] }] }, "open"],
  [{ untouched: [{ why: "pending", exposures: [] }] }, "unknown"],
  [{ untouched: [{ why: "refused", exposures: [] }] }, "open"],
])("an app with %j is %s", (fields, verdict) => {
  const app = { app: "app", targets: [], untouched: [], unreadable: [], errors: [], notes: [], ...fields };
  expect(judgeApp(app).verdict).toBe(verdict);
});

test.each([
  ["closed", undefined, 0],
  ["open", 7_200_000, 1],
  ["unknown", 7_200_000, 3],
  ["closing", undefined, 1],
  ["closing", 3_599_999, 1],
  ["closing", 3_600_000, 0],
])("%s, tolerating %s ms, exits %i", (verdict, tolerate, status) => {
  expect(exitStatusOf({ verdict, closesAt: SOON }, Date.UTC(2026, 0, 1), tolerate)).toBe(status);
});
