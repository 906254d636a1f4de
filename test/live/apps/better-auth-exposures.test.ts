import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { exposuresOf, initApp, targetOf } from "../../support/results.ts";
import { expectAllWork, offboard, proveOffboarding, run } from "../support/prove.ts";
import { startBetterAuth } from "./better-auth.ts";

const ALICE = "alice@example.test";

async function start(options) {
  const app = await startBetterAuth(options);
  onTestFinished(app.stop);
  return app;
}

test("a JWT outlives every edit, and its end is no later than the one reported", async () => {
  const app = await start({ jwt: true });
  const config = await initApp(app);
  const expected = { user: ALICE, verdict: "closing", survivors: ["JWT"] } as const;
  const { offboarded, alice, malice } = await proveOffboarding(app, config, expected);

  const jwt = alice.find(({ name }) => name === "JWT");
  const { exp } = JSON.parse(Buffer.from(jwt.secrets[0].split(".")[1], "base64url").toString());
  const { endsAt, remedy } = exposuresOf(offboarded).jwt;
  expect(offboarded.closesAt).toBe(endsAt);
  expect(Date.parse(endsAt)).toBeGreaterThanOrEqual(exp * 1000);
  expect(Date.parse(endsAt)).toBeLessThanOrEqual(Date.now() + 15 * 60_000);
  expect((await offboard(config, ALICE, "--tolerate", "15m")).status).toBe(0);

  const { json } = await offboard(await initApp(app, { jwtLifetime: "" }), ALICE);
  expect(json.verdict).toBe("open");
  expect(exposuresOf(json)["jwt-undeclared"].remedy).toContain("options.jwtLifetime");

  expect(remedy).toContain("empty the table jwks");
  await app.query("delete from jwks");
  expect(await jwt.works()).toBe(false);
  expect((await run(config, "verify", ALICE)).json.verdict).toBe("closed");
  await expectAllWork(malice.filter(({ name }) => name !== "JWT"));
});

test("a cached cookie is renewed past maxAge, and stops by the time reported", async () => {
  const app = await start({ cookieCache: true, shortSessions: true });
  const config = await initApp(app);
  const client = await app.logIn("alice");
  let lastWorked = 0;
  const renewing = (async () => {
    const giveUp = Date.now() + 60_000;
    for (let sent = Date.now(); sent < giveUp; sent = Date.now()) {
      if ((await app.call(client, "/update-user", { name: "alice" })).status !== 200) return;
      lastWorked = sent;
      await sleep(200);
    }
  })();

  const { json, output } = await offboard(config, ALICE);
  const { revokedAt } = targetOf(json).steps.find(({ source }) => source === "sessions");
  await renewing;
  expect(json.verdict, output).toBe("closing");
  expect(exposuresOf(json)["cookie-cache"].remedy).toContain("session.cookieCache.version");
  expect(lastWorked, "longer than maxAge").toBeGreaterThan(Date.parse(revokedAt) + 2000);
  expect(lastWorked).toBeLessThanOrEqual(Date.parse(json.closesAt));

  await sleep(Date.parse(json.closesAt) - Date.now());
  expect((await run(config, "verify", ALICE)).json.verdict).toBe("closed");
  expect(await app.isSignedIn("malice", await app.logIn("malice"))).toBe(true);
});

test("a cached cookie counts even when its row went earlier, and verify finds what it has made since", async () => {
  const app = await start({ cookieCache: true });
  const client = await app.logIn("alice");
  const config = await initApp(app);
  const [{ expiresAt }] = await app.query("delete from session returning expiresAt");
  const undeclared = (await offboard(await initApp(app, { sessionLifetime: "" }), ALICE)).json;
  expect(undeclared.verdict, "no row is left to show how long sessions last").toBe("open");
  expect(exposuresOf(undeclared)["session-lifetime-undeclared"].remedy).toContain("options.sessionLifetime");
  const { json } = await offboard(config, ALICE);
  expect(json.verdict).toBe("closing");
  expect(Date.parse(json.closesAt)).toBeGreaterThanOrEqual(Date.parse(expiresAt));

  await app.must(client, "/organization/create", { name: "Hideout", slug: "hideout" });
  const verified = await run(config, "verify", ALICE);
  expect(verified.json.verdict).toBe("open");
  expect(targetOf(verified.json).holdings.map(({ label }) => label)).toContain("owner of Hideout");
});
