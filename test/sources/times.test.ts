import fc from "fast-check";
import { expect, test } from "vitest";
import { readTime } from "../../src/sources/times.ts";
import { fromWallTime, wallTimeBefore } from "../../src/sources/zone.ts";

const read = (value, as, zone?) => readTime(value, { as, zone })?.map((time) => new Date(time).toISOString());

test.each([
  [1_782_900_000, "seconds", undefined],
  ["1782900000000", "milliseconds", undefined],
  ["2026-07-01 10:00:00", "datetime", "UTC"],
  ["2026-07-01 12:00:00.000000", "datetime", "Europe/Berlin"],
  ["2026-07-01 15:45", "datetime", "Asia/Kathmandu"],
  ["20260701100000", "datetime", "UTC"],
  ["2026-07-01T10:00:00.000Z", "datetime", "Asia/Tokyo"],
  ["2026-07-01 06:00:00-04", "datetime", undefined],
  ["2026-07-01 15:30:00 +05:30", "datetime", "UTC"],
])("%s as %s in %s is ten o'clock UTC", (value, as, zone) => {
  expect(read(value, as, zone)).toEqual(["2026-07-01T10:00:00.000Z", "2026-07-01T10:00:00.000Z"]);
});

test.each([null, 0, -1, "", "0000-00-00 00:00:00", "infinity", "soon"])("%j is never", (value) => {
  expect([read(value, "seconds"), read(value, "datetime", "UTC")]).toEqual([undefined, undefined]);
});

test("a time that can mean several instants spans them all", () => {
  expect(read("2026-10-25 02:30", "datetime", "Europe/Berlin")).toEqual([
    "2026-10-25T00:30:00.000Z",
    "2026-10-25T01:30:00.000Z",
  ]);
  expect(read("2026-07-01 14:00", "datetime")).toEqual(["2026-07-01T00:00:00.000Z", "2026-07-02T02:00:00.000Z"]);
});

test("a clock reading below the cut-off has passed, around a change of offset too", () => {
  const zones = fc.constantFrom("Europe/Berlin", "Europe/London", "Australia/Lord_Howe", undefined);
  const days = fc.constantFrom(Date.UTC(2026, 2, 29), Date.UTC(2026, 9, 25), Date.UTC(2026, 3, 4, 12));
  const property = fc.property(zones, days, fc.nat(600), fc.nat(180), (zone, day, minutes, earlier) => {
    const time = day + (minutes - 240) * 60_000;
    expect(fromWallTime(wallTimeBefore(time, zone) - earlier * 60_000 - 1, zone)[1]).toBeLessThan(time);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
