import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";
import { initConfig } from "../../support/init.ts";
import {
  expectAllWork,
  offboard,
  proveIssuedAgain,
  proveOffboarding,
  proveReadings,
  run,
  signedIn,
} from "../support/prove.ts";
import { type LiveSuperset, startSuperset } from "./superset.ts";

const TOKENS = ["access token", "refresh token"];

describe.each([
  { setup: "SQLite with signed cookies", isStock: true },
  { setup: "PostgreSQL with sessions in Redis", isStock: false },
])("Superset on $setup", ({ isStock }) => {
  const signed = isStock ? ["session", ...TOKENS] : TOKENS;
  let superset: LiveSuperset;
  let config: string;
  const change = (...args: string[]) => run(config, ...args, "--yes", "--settle", "0s");
  beforeAll(async () => {
    superset = await startSuperset(isStock);
    config = await initConfig([superset.folder]);
  });
  afterAll(() => superset?.stop());

  test("init knows its database, and whose gives a hint for what is only signed", async () => {
    expect(readFileSync(await initConfig(["--database", superset.database]), "utf8")).toContain("profile: superset");
    const credentials = (await signedIn(superset, "alice")).filter(({ name }) => signed.includes(name));
    await proveReadings(config, "admin");
    const input = credentials.map(({ secrets }) => secrets[0]).join("\n");
    const { json, output } = await sessctl(["whose", "--json", "--config", config], { input });
    expect(
      json.strings.map(({ hints }) => hints[0]?.owner.name),
      output,
    ).toEqual(signed.map(() => "alice"));
  });

  test("purge takes nothing live, and revoke says what it cannot end", async () => {
    const alice = await signedIn(superset, "alice");
    expect((await run(config, "purge")).status).toBe(0);
    await expectAllWork(alice);
    const revoked = await change("revoke", "--user", "alice", "--sessions", "--tokens");
    expect(revoked.json.verdict, revoked.output).toBe(isStock ? "open" : "closing");
    expect(await working(alice)).toEqual([...signed, "password"]);
  });

  test("offboard holds back what is signed, and restore refuses to revive it", async () => {
    const browser = await superset.login("alice");
    const { alice, malice } = await proveOffboarding(superset, config, { survivorsOnceEnabled: signed });
    expect((await change("verify", "--fix")).json.verdict).toBe("closed");

    if (isStock) {
      // The signature holds the time in seconds.
      const cookie = browser.cookie("session");
      await sleep(1100);
      await browser.get("/dashboard/list/");
      expect(browser.cookie("session"), "a refused cookie is signed anew").not.toBe(cookie);
    }
    const refused = await change("restore", "alice");
    expect([refused.status, refused.output]).toEqual([
      2,
      expect.stringContaining(isStock ? "Waiting does not end it" : "Wait until"),
    ]);
    expect(await working(alice)).toEqual([]);

    const restored = await change("restore", "alice", "--force");
    expect(restored.status, restored.output).toBe(0);
    expect(await working(alice)).toEqual(signed);
    if (isStock) expect((await browser.get("/api/v1/me/")).status).toBe(200);
    await superset.givePassword("alice");
    await proveIssuedAgain(superset, config, "alice");
    await expectAllWork(malice);
  });

  test("an active report is named as left behind", async () => {
    await superset.sql(`insert into report_schedule (id, type, name, active, crontab, timezone, extra_json, created_by_fk)
      values (1, 'Report', 'Weekly sales', true, '0 8 * * 1', 'UTC', '{}', 2)`);
    const { json, output } = await offboard(config, "alice");
    expect([json.verdict, output]).toEqual(["open", expect.stringContaining("Weekly sales")]);
  });
});
