import { appendFileSync, existsSync } from "node:fs";
import { expect, it } from "vitest";
import { fillArguments, refuseShellWords } from "../../../../src/commands/checklist/variables.ts";
import { mark, portal } from "../../../commands/checklist/support.ts";

const FIRST = "- sessctl: [offboard, alice]\n";

it.each([
  ["- sessctl: [ofboard, bob]", "list.yaml:2: 1: expected a sessctl command first"],
  ["- sessctl: [offboard, bob, --forse]", "unknown option '--forse'"],
  ["- sessctl: [verify, --tolerate, soon]", "'soon' is invalid"],
  ["- sessctl: [verify, --app, shop]", 'has no app "shop"'],
  ["- sessctl: [checklist, leaver]", "expected a sessctl command first"],
  ["- sessctl: offboard bob", "list.yaml:2: 1.sessctl: expected a list of arguments"],
  ["- sessctl: [offboard, {{user}}]", "starts with {{ in quotes"],
  ['- sessctl: [offboard, "{{user}}"]', "needs --var user=VALUE"],
  ["- { sessctl: [verify], expect: shut }", "1.expect: expected closed"],
  ["- { run: [date], manual: Look }", "exactly one of sessctl, run and manual"],
  ["- { run: [date], timeout: 0s }", "a timeout above 0"],
  ["- { manual: Look, stopOnFail: true }", "1.stopOnFail: unknown key"],
  ["- { id: a, manual: Look }\n- { id: a, manual: Again }", "list.yaml:3: 2: an earlier step has the id a"],
  ["- id: a\n  name:\u00a0Look\n  manual: Look", "list.yaml:3: not valid YAML (replace the no-break space"],
  ["```\n", "list.yaml:2: not valid YAML (remove the ``` lines)"],
  ["- manual: Look\n".repeat(200), "at most 200 steps"],
])("runs nothing of a file with a later mistake (%#)", async (rest, message) => {
  const { write, checklist, isActive } = await portal();
  write(FIRST + rest);
  const { status, stderr } = await checklist();
  expect([status, isActive("alice")]).toEqual([2, true]);
  expect(stderr).toContain(message);
  expect(stderr).toMatch(/^sessctl: /);
});

it.each([
  [["--var", "user=bob", "--var", "usr=bob"], 'has no variable "usr"'],
  [["--var", "user=bob", "--var", "user=malice"], "only once"],
  [["--var", "user= "], "needs --var user=VALUE"],
  [["--var", "user=--force"], "would be read as a flag"],
  [["--var", "user=bob", "--confirm", "call"], '"call" is not a manual step'],
  [["--var", "user=bob", "--junit", "portal.db/junit.xml"], "--junit: cannot write"],
])("runs nothing with %j", async (args, message) => {
  const { write, checklist, isActive } = await portal();
  write(`${FIRST}- sessctl: [offboard, "{{user}}"]`);
  expect(await checklist(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(isActive("alice")).toBe(true);
});

it("keeps every step within --app", async () => {
  const { app, write, checklist, isActive } = await portal();
  const accounts = "{ table: users, id: id, names: [username], disable: { active: 0 } }";
  appendFileSync(app.config, `  other: { profile: custom, database: "sqlite:missing.db", accounts: ${accounts} }\n`);
  write("- sessctl: [offboard, alice, --app, portal]");
  expect((await checklist("--app", "other")).stderr).toContain("the app portal, which --app leaves out");
  expect(isActive("alice")).toBe(true);
  write(FIRST);
  expect([(await checklist("--app", "portal")).status, isActive("alice")]).toEqual([0, false]);
});

it("passes a value on as one argument, whatever is in it", async () => {
  const { write, checklist, marks, path, isActive } = await portal();
  const value = "alice --force; touch hit $(touch hit) `touch hit` * {{other}} $& 'é\"\n$HOME";
  const fromEnvironment = `node -e 'fs.appendFileSync("marks.txt", JSON.stringify(process.argv[1]))' "$SESSCTL_VAR_USER"`;
  write({
    vars: { other: "-x" },
    steps: [
      mark("{{user}}", "--as={{ other }}"),
      { run: ["sh", "-c", fromEnvironment] },
      { sessctl: ["offboard", "{{user}}"], expect: 2 },
    ],
  });
  expect((await checklist("--var", `user=${value}`)).status).toBe(0);
  expect(marks()).toEqual([[value, "--as=-x"], value]);
  expect([existsSync(path("hit")), isActive("alice")]).toEqual([false, true]);
});

it.each([
  [["{{x}}"], "date", "cannot name the command"],
  [["tool", "{{x}}"], "-", "read as a flag"],
  [["tool", "--{{x}}"], "force", "read as a flag"],
  [["tool", "-u{{x}}"], "alice", "read as a flag"],
  [["tool", "{{x}}=1"], "--level", "read as a flag"],
  [["sh", "-c", "echo {{x}}"], "a;b", "SESSCTL_VAR_X"],
  [["sudo", "/bin/bash", "-c", "echo {{x}}"], "$(b)", "SESSCTL_VAR_X"],
  [["ssh", "host", "lock", "{{x}}"], "a b", "SESSCTL_VAR_X"],
])("refuses %j with the value %s", (words, value, message) => {
  const variables = new Map([["x", value]]);
  expect(() => [fillArguments(words, variables), refuseShellWords(words, variables)]).toThrow(message);
});
