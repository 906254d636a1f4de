import { expect } from "vitest";

/** The true offset lies within the stated uncertainty, give or take the rounding of the figures. */
export function expectOffset({ offsetMs, uncertaintyMs, clock }, trueOffset) {
  expect(Math.abs(offsetMs - trueOffset), clock).toBeLessThanOrEqual(uncertaintyMs + 20);
}
