import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { working } from "../../../support/app.ts";
import { sessctl } from "../../../support/cli.ts";
import { startDemo } from "../../../support/demo.ts";
import { portAnswers, tempFolder } from "../../../support/process.ts";

const open = (attempts) => attempts.filter(({ getsIn }) => getsIn).map(({ way }) => way);

it("shows what outlives the naive way, and that offboard ends it for alice alone", async () => {
  const { status, json } = await sessctl(["demo", "--json"], { cwd: tempFolder() });
  expect(status).toBe(0);
  expect(json).toMatchObject({ schema: 1, command: "demo", verdict: "closed", offboard: { verdict: "closed" } });
  expect(open(json.switchedOff)).toEqual(["Session cookie", "Remember-me", "API token", "Reset link"]);
  expect(json.offboarded.map((attempt) => attempt.status)).toEqual([401, 401, 401, 401, 401]);
  expect(open(json.bystander)).toHaveLength(5);
  expect(await portAnswers(Number(new URL(json.url).port))).toBe(false);
});

it("prints no credential, reads no config of the operator's and leaves nothing behind", async () => {
  const [cwd, TMPDIR] = [tempFolder(), tempFolder()];
  writeFileSync(join(cwd, "sessctl.yaml"), "not: [a config");
  const { status, output } = await sessctl(["demo"], { cwd, env: { TMPDIR, SESSCTL_CONFIG: "sessctl.yaml" } });
  expect(status).toBe(0);
  expect(output).toContain("4 of 5 ways in still work.");
  expect(output).toContain("alice has 0 of 5 ways in left. malice has 5 of 5.");
  expect(output).not.toMatch(/[\da-f]{24}|Correct-horse/);
  expect([readdirSync(cwd), readdirSync(TMPDIR)]).toEqual([["sessctl.yaml"], []]);
});

it("--keep leaves stores and a config that the other commands and the app work on", async () => {
  const cwd = join(tempFolder(), "my portal");
  const { status, stdout } = await sessctl(["demo", "--keep", cwd]);
  expect(status).toBe(0);
  expect(stdout).toContain(`cd '${cwd}'`);
  expect((await sessctl(["inspect", "malice"], { cwd })).stdout).toContain("remember-me");
  expect((await sessctl(["verify", "--json"], { cwd })).json.verdict).toBe("closed");

  const app = await startDemo({ folder: cwd });
  onTestFinished(() => app.stop());
  const [bob, malice] = [await app.signIn("bob"), await app.signIn("malice")];
  expect((await sessctl(["offboard", "bob", "--yes", "--settle", "0s"], { cwd })).status).toBe(0);
  expect(await working(bob)).toEqual([]);
  expect(await working(malice)).toHaveLength(5);
});

it("--keep refuses a folder that has something in it, and a file", async () => {
  const folder = tempFolder();
  const file = join(folder, "sessctl.yaml");
  writeFileSync(file, "mine");
  for (const [path, cause] of [
    [folder, "is not empty"],
    [file, "cannot make the folder"],
  ]) {
    expect(await sessctl(["demo", "--keep", path])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  }
  expect([readdirSync(folder), readFileSync(file, "utf8")]).toEqual([["sessctl.yaml"], "mine"]);
});
