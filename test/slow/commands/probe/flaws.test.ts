import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { FLAWS } from "../../../../fixtures/demo/flaws.js";
import { CHECKS } from "../../../../src/commands/probe/checks.ts";
import { runProbe } from "../../../../src/commands/probe/probe.ts";
import { probeSchema } from "../../../../src/config/probe.ts";
import { demoProbe, withStatus } from "../../../commands/probe/support.ts";
import { startDemo } from "../../../support/demo.ts";

const FINDS = {
  "no-secure": ["secure", "host-prefix"],
  "no-http-only": ["http-only"],
  "no-same-site": ["same-site"],
  "same-site-none": ["secure", "same-site", "host-prefix"],
  "no-host-prefix": ["host-prefix"],
  domain: ["host-prefix", "domain"],
  "no-path": ["host-prefix", "path"],
  "readable-id": ["opaque"],
  "id-48-bits": ["id-64-bits", "id-128-bits"],
  "id-96-bits": ["id-128-bits"],
  "same-id": ["new-id", "old-id-dead"],
  "old-id-lives": ["old-id-dead"],
  "adopts-id": ["invented-id"],
  "logout-keeps-session": ["logout-ends-session"],
  "logout-wrong-path": ["logout-expires-cookie"],
  cacheable: ["no-store"],
  "no-hsts": ["hsts"],
  "memory-cache": ["revocation"],
};

async function probe(flaws: string[], settings: object = {}) {
  const app = await startDemo({ flaws });
  onTestFinished(() => app.stop());
  async function revoke(signIn) {
    const login = await signIn();
    rmSync(join(app.sessions, `${login.cookie.value}.json`));
    return { login };
  }
  // Each reading is 5 seconds on, so that nothing waits for the time-out.
  let time = 0;
  const now = () => (time += 5000);
  return { app, checks: await runProbe(probeSchema.parse(demoProbe(app.url, settings)), { now, revoke }) };
}

it.each([
  ["form", {}],
  ["JSON", { login: { path: "/login", as: "json" }, csrf: undefined }],
])("passes every check on the app without flaws, through its %s login", async (_, settings) => {
  const { app, checks } = await probe([], settings);
  expect(withStatus(checks, "pass")).toEqual(Object.keys(CHECKS));
  expect(checks.at(-1)).toMatchObject({ check: "revocation", tookMs: 5000 });
  expect(readdirSync(app.sessions)).toEqual([]);
});

it.each(Object.entries(FINDS))("with the flaw %s, fails exactly %j", async (flaw, failing) => {
  const { checks } = await probe([flaw]);
  expect(withStatus(checks, "fail")).toEqual(failing);
  expect(withStatus(checks, "pass")).toHaveLength(checks.length - failing.length);
});

it("finds an invented id that is signed in", async () => {
  const { checks } = await probe(["adopts-id", "same-id"]);
  expect(checks.find(({ check }) => check === "invented-id").detail).toBe("it gets in after the login");
});

it("has a flaw for every check, and a check for every flaw", () => {
  expect(Object.keys(FINDS)).toEqual(Object.keys(FLAWS));
  expect(new Set(Object.values(FINDS).flat())).toEqual(new Set(Object.keys(CHECKS)));
});
