import { expect, test } from "vitest";
import { useFreshProcesses } from "../support/cli.ts";
import { estate, isClosed } from "../support/portal.ts";

useFreshProcesses();

test("--debug prints statements and timings on stderr, and no value", async () => {
  const { portal, change } = estate();
  const bystander = portal.stateOf(21);
  const { stderr, json } = await change("offboard", "alice", "--debug");
  expect([json.verdict, isClosed(portal, 2), portal.stateOf(21)]).toEqual(["closed", true, bystander]);
  expect(stderr).toMatch(/^debug +\d+ms .*app\.db: delete from "api_tokens" .*\?.* \([\d.]+ms\)$/m);
  for (const value of [...portal.secrets, "alice"]) expect(stderr).not.toContain(value);
});

test("--debug shows where in the source an error was thrown", async () => {
  const { portal, run } = estate();
  portal.sql("drop table api_tokens");
  expect((await run("inspect", "alice", "--debug")).stderr).toMatch(/thrown\n {4}at .*src\/\S+\.ts:\d+/);
  expect((await run("inspect", "alice")).stderr).not.toContain("thrown");
});
