// Each shipped profile passes `profile test` on its sample.
import { expect, test } from "vitest";
import { sessctl } from "../support/cli.ts";
import { SAMPLES } from "../support/samples.ts";

test.each(Object.keys(SAMPLES))("%s", async (profile) => {
  const { status, output } = await sessctl(["profile", "test", profile]);
  expect(status, output).toBe(0);
});
