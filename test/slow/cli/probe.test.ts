import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { CHECKS } from "../../../src/commands/probe/checks.ts";
import { withStatus } from "../../commands/probe/support.ts";
import { passwordOf, working } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";
import { startDemo } from "../../support/demo.ts";

async function portal(flaws: string[] = [], edit = (config: string) => config) {
  const app = await startDemo({ flaws });
  onTestFinished(() => app.stop());
  writeFileSync(app.config, edit(readFileSync(app.config, "utf8")));
  const run = (...args: string[]) => sessctl(args, { cwd: app.folder });
  return { app, run, probe: (...args: string[]) => run("probe", "portal", ...args) };
}

it("passes a sound app, removing only the session that it opened", async () => {
  const { app, probe } = await portal([], (config) => config.replaceAll("bob", "alice"));
  const [own, others] = [await app.signIn("alice"), await app.signIn("malice")];
  const before = readdirSync(app.sessions);

  const { status, json } = await probe("--json");
  expect(status).toBe(0);
  expect(json).toMatchObject({ schema: 1, command: "probe", verdict: "pass", app: "portal", user: "alice" });
  expect(withStatus(json.checks, "pass")).toEqual(Object.keys(CHECKS));
  expect(json.checks.at(-1)).toMatchObject({ id: "portal/probe/revocation", tookMs: expect.any(Number) });
  expect(readdirSync(app.sessions)).toEqual(before);
  expect([await working(own), await working(others)]).toMatchObject([{ length: 5 }, { length: 5 }]);
  expect((await sessctl(["verify"], { cwd: app.folder })).status).toBe(0);
});

it("fails on a finding until it is accepted, and shows no password or id", async () => {
  const { app, run, probe } = await portal(["logout-keeps-session"]);
  const { status, output } = await probe();
  expect(status).toBe(1);
  expect(output).toMatch(/Logout ends a copied cookie +7\.4\.1 +fail/);
  expect(output).toContain("Finding portal/probe/logout-ends-session: the copy still gets in");

  const journal = readdirSync(join(app.folder, ".sessctl")).map((file) =>
    readFileSync(join(app.folder, ".sessctl", file)),
  );
  const ids = readdirSync(app.sessions).map((file) => file.replace(".json", ""));
  expect(ids).not.toEqual([]);
  for (const secret of [passwordOf("bob"), ...ids]) expect(output + journal.join()).not.toContain(secret);

  await run("accept", "portal/probe/logout-ends-session", "--reason", "fixed in the next release");
  expect(await probe()).toMatchObject({ status: 0, stdout: expect.stringContaining("16 passed, 1 accepted.") });
});

it.each([
  [
    "the app keeps in memory",
    ["memory-cache"],
    ["logout: {", "timeout: 3s\n      logout: {"],
    "still gets in 3s after",
  ],
  ["the mapping misses", [], ["suffix: .json", "suffix: .other"], "in none of the mapped stores"],
])("fails the revocation of a session that %s", async (_, flaws, [from, to], detail) => {
  const { probe } = await portal(flaws, (config) => config.replace(from, to));
  const { status, json } = await probe("--json");
  expect([status, withStatus(json.checks, "fail")]).toEqual([1, ["revocation"]]);
  expect(json.checks.at(-1).detail).toContain(detail);
});

it("is unknown when the store cannot be read, and needs none with --no-revoke", async () => {
  const { app, probe } = await portal([], (config) => config.replace("portal.db", "missing.db"));
  const left = await probe("--no-revoke", "--json");
  expect([left.status, withStatus(left.json.checks, "skip")]).toEqual([0, ["revocation"]]);
  expect(existsSync(join(app.folder, ".sessctl/journal.db"))).toBe(false);

  const { status, json } = await probe("--json");
  expect([status, json.verdict, withStatus(json.checks, "unknown")]).toEqual([3, "unknown", ["revocation"]]);
});

it.each([
  [3, "could not sign in as bob", [passwordOf("bob"), "Wrong-password"]],
  [2, "has no probe: key", [/ {4}probe:\n( {6}.*\n)+/, ""]],
  [2, "sessctl.yaml:10: apps.portal.probe.login.path: expected a path", ["path: /login", "path: login"]],
])("exits %i with: %s", async (status, message, [from, to]) => {
  const { probe } = await portal([], (config) => config.replace(from, to as string));
  expect(await probe()).toMatchObject({ status, stderr: expect.stringContaining(message) });
});
