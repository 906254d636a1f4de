import { expect, it } from "vitest";
import { mark, portal } from "../../../commands/checklist/support.ts";
import { working } from "../../../support/app.ts";
import { sessctlOnTerminal } from "../../../support/pty.ts";

const OFFBOARD = { sessctl: ["offboard", "alice"] };

async function start(steps: object[], args: string[] = [], env = {}) {
  const site = await portal();
  site.write(steps);
  const people = { alice: await site.app.signIn("alice"), malice: await site.app.signIn("malice") };
  const options = { cwd: site.app.folder, env: { GITHUB_STEP_SUMMARY: "", ...env } };
  const terminal = sessctlOnTerminal(["checklist", "list.yaml", "--settle", "0s", ...args], options);
  async function answer(question: string, keys: string) {
    await terminal.see(question);
    terminal.type(keys);
  }
  return { ...site, ...people, answer, end: terminal.end };
}

it("shows a step's own plan, and asks about each manual step", async () => {
  const { alice, malice, answer, end } = await start([OFFBOARD, { manual: "Take the badge" }, { manual: "Call HR" }]);
  await answer("Offboard alice?", "y\r");
  await answer("? Take the badge", "y\r");
  await answer("? Call HR", "\r");
  const { status, screen } = await end();
  expect(status).toBe(1);
  expect(screen).toMatch(/Take the badge +passed +confirmed on the terminal/);
  expect(screen).toMatch(/Call HR +failed +not done/);
  expect(screen).toContain("To go on: sessctl checklist list.yaml --resume ");
  expect(await working(alice)).toEqual([]);
  expect(await working(malice)).toHaveLength(5);
});

it("asks about a manual step even with --yes, and stops at Ctrl-C", async () => {
  const { answer, end, isActive } = await start([{ manual: "Call HR" }, OFFBOARD], ["--yes"]);
  await answer("Has this been done?", "\x03");
  expect(await end()).toMatchObject({ status: 1, screen: expect.stringContaining("step 1 stopped the run") });
  expect(isActive("alice")).toBe(true);
});

it("runs no later step once the operator has said no to a plan", async () => {
  const { answer, end, marks, isActive } = await start([OFFBOARD, mark()]);
  await answer("Run these steps?", "y\r");
  await answer("Offboard alice?", "n\r");
  expect([(await end()).status, marks(), isActive("alice")]).toEqual([1, [], true]);
});

it("does not wait at a CI runner's terminal", async () => {
  const { end } = await start([{ manual: "Call HR" }], [], { CI: "true" });
  expect(await end()).toMatchObject({ status: 1, screen: expect.stringContaining("then --confirm 1") });
});
