import { writeFileSync } from "node:fs";
import { execa } from "execa";
import { expect, it } from "vitest";
import { mark, portal, QUICKLY, statuses } from "../../commands/checklist/support.ts";
import { working } from "../../support/app.ts";
import { bin } from "../../support/cli.ts";
import { freePort, portAnswers, waitFor } from "../../support/process.ts";

const node = (script: string) => [process.execPath, "-e", script];
const OFFBOARD = { sessctl: ["offboard", "{{user}}"] };
const ALICE = ["--var", "user=alice"];

it("still revokes after steps of every kind have failed", async () => {
  const { app, write, checklist } = await portal();
  const [alice, malice] = [await app.signIn("alice"), await app.signIn("malice")];
  write([
    { run: node("process.exit(7)") },
    { run: ["./no-such-program"] },
    { id: "call", manual: "Call HR" },
    { sessctl: ["offboard", "nobody"] },
    OFFBOARD,
  ]);
  const { status, json } = await checklist(...ALICE);
  expect([status, json.verdict]).toEqual([1, "fail"]);
  expect(json.steps).toMatchObject([
    { status: "failed", detail: "exit status 7" },
    { status: "failed", detail: "ENOENT" },
    { status: "failed", detail: "needs a person, then --confirm call" },
    { status: "failed", detail: expect.stringContaining("nobody") },
    { status: "passed", verdict: "closed" },
  ]);
  expect(await working(alice)).toEqual([]);
  expect(await working(malice)).toHaveLength(5);
});

it("stops after a failed step that is marked so", async () => {
  const { write, checklist, isActive } = await portal();
  write([{ ...mark(), stopOnFailure: true }, { manual: "Get approval", stopOnFailure: true }, OFFBOARD]);
  expect(statuses(await checklist(...ALICE))).toEqual(["passed", "failed", "skipped"]);
  expect(isActive("alice")).toBe(true);
});

it("judges a sessctl step by the verdict or exit status that it expects", async () => {
  const { write, checklist } = await portal();
  write([
    { sessctl: ["offboard", "alice"], expect: ["closing", "closed"] },
    { sessctl: ["verify", "malice"], expect: "open" },
    { sessctl: ["verify", "malice"], expect: "closed" },
    { sessctl: ["verify", "malice"] },
    { sessctl: ["inspect", "nobody"], expect: 2 },
    { sessctl: ["log", "verify"], expect: "pass" },
  ]);
  const result = await checklist();
  expect(statuses(result)).toEqual(["passed", "passed", "failed", "failed", "passed", "passed"]);
  expect(result.json.steps[2].detail).toBe("open; expected closed");
});

it("is unknown when a step could not look", async () => {
  const { app, read, write, checklist } = await portal();
  writeFileSync(app.config, read("sessctl.yaml").replace("portal.db", "missing.db"));
  write([OFFBOARD, { manual: "Call HR" }]);
  const result = await checklist(...ALICE);
  expect([result.status, result.json.verdict, statuses(result)]).toEqual([3, "unknown", ["unknown", "failed"]]);
});

it("ends a program at its time-out, with whatever it started", async () => {
  const { read, write, checklist } = await portal();
  const port = await freePort();
  const listen = `net.createServer().listen(${port}, "127.0.0.1", () => fs.writeFileSync("up", "yes"))`;
  write([{ run: node(`child_process.spawn(process.execPath, ["-e", ${JSON.stringify(listen)}])`), timeout: "5s" }]);
  expect((await checklist()).json.steps[0]).toMatchObject({ status: "failed", detail: "it did not finish within 5s" });
  expect(read("up")).toBe("yes");
  await waitFor(async () => !(await portAnswers(port)), "the grandchild to end", 10_000);
});

it("changes nothing in a dry run, or with neither a terminal nor --yes", async () => {
  const { write, run, read, marks, isActive } = await portal();
  write([mark(), OFFBOARD, { manual: "Call HR" }]);
  const dry = await run(["checklist", "list.yaml", ...ALICE, "--dry-run", "--json"]);
  expect([dry.status, statuses(dry)]).toEqual([0, ["planned", "planned", "planned"]]);
  expect(dry.json.steps[1].output).toContain("alice (id 2, ");
  const unasked = await run(["checklist", "list.yaml", ...ALICE]);
  expect(unasked).toMatchObject({ status: 2, stderr: expect.stringContaining("Add --yes") });
  expect([marks(), isActive("alice"), read(".sessctl/journal.db")]).toEqual([[], true, ""]);
});

it("resumes with what is left, under the same variables and ticket", async () => {
  const { write, checklist, run, marks } = await portal();
  write([mark("once"), { manual: "Get approval", stopOnFailure: true }, OFFBOARD]);
  const first = (await checklist(...ALICE, "--ticket", "HR-7")).json.run;
  const second = await checklist("--resume", first, "--confirm", "2");
  expect([second.status, second.json.resumed, marks()]).toEqual([0, first, [["once"]]]);
  expect((await run(["log", "--run", second.json.steps[2].run, "--json"])).stdout).toContain("HR-7");
  expect((await run(["log", "--run", second.json.run])).stdout).toContain("step 2 passed: confirmed with --confirm");

  write([mark("edited"), { manual: "Get approval" }, OFFBOARD]);
  expect((await checklist("--resume", second.json.run)).status).toBe(0);
  expect(marks()).toEqual([["once"], ["edited"]]);

  for (const [args, message] of [
    [["--resume", first, "--var", "user=malice"], "had user=alice"],
    [["--resume", first, "--app", "portal"], "was for all apps"],
    [["--resume", second.json.steps[2].run], "has no checklist run"],
  ] as const) {
    expect(await checklist(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
});

it("reads the stores back again when it resumes, instead of trusting the earlier run", async () => {
  const { app, write, checklist } = await portal();
  write([OFFBOARD, { manual: "Call HR" }, { sessctl: ["verify", "{{user}}"] }]);
  const first = await checklist(...ALICE);
  expect(statuses(first)).toEqual(["passed", "failed", "passed"]);
  await app.reEnable("alice");
  expect(statuses(await checklist("--resume", first.json.run, "--confirm", "2"))).toEqual([
    "passed",
    "passed",
    "failed",
  ]);
});

it("stops at SIGTERM, and still reports", async () => {
  const { app, write, read, isActive } = await portal();
  write([{ run: node('fs.writeFileSync("up", "yes"); setInterval(() => {}, 1000)') }, OFFBOARD]);
  const args = [bin, "checklist", "list.yaml", ...ALICE, ...QUICKLY, "--json"];
  const child = execa(process.execPath, args, { cwd: app.folder, env: { GITHUB_STEP_SUMMARY: "" }, reject: false });
  await waitFor(() => read("up"), "the first step");
  process.kill(child.pid, "SIGTERM");
  const { exitCode, stdout } = await child;
  expect([exitCode, statuses({ json: JSON.parse(stdout) }), isActive("alice")]).toEqual([
    3,
    ["failed", "skipped"],
    true,
  ]);
});

it("writes JUnit and GitHub's summary, in which names stay text and no program's output is kept", async () => {
  const { write, run, read, path } = await portal();
  write({
    name: "exit",
    steps: [
      { name: "{{note}}", run: node('console.log("s3" + "cret")') },
      { manual: "Approve" },
      { sessctl: ["offboard", "alice"] },
      { manual: "Wait", stopOnFailure: true },
      mark(),
    ],
  });
  writeFileSync(path("summary.md"), "earlier\n");
  const args = ["list.yaml", ...QUICKLY, "--var", 'note=<b a="1">|[x](y)&\x1b', "--junit", "out/junit.xml"];
  const { stderr } = await run(["checklist", ...args], { GITHUB_STEP_SUMMARY: "summary.md", FORCE_COLOR: "1" });
  const [junit, summary] = [read("out/junit.xml"), read("summary.md")];

  expect(junit).toContain('<testsuite name="exit" tests="5" failures="2" errors="0" skipped="1"');
  expect(junit).toContain('name="1: &#60;b a=&#34;1&#34;&#62;|[x](y)&#38;\\u001b"');
  expect(junit).toContain('<failure message="needs a person, then --confirm 2">');
  expect(junit).toContain("\nCLOSED: every store");
  expect(summary).toMatch(/^earlier\n\n### exit: fail\n/);
  expect(summary).toContain('| 1 | \\<b a="1"\\>\\|\\[x\\](y)\\&\\\\u001b | passed |');
  expect(stderr).toContain("s3cret");
  expect(junit + summary + read(".sessctl/journal.db") + read(".sessctl/journal.db-wal")).not.toContain("s3cret");
});
