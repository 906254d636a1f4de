import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { startNtp } from "../../commands/clock/ntp-server.ts";
import { expectOffset } from "../../commands/clock/offset.ts";
import { DAY, MINUTE, manySessions, sessions, site } from "../../commands/purge/site.ts";
import { bin } from "../../support/cli.ts";
import { startMariadb, startPostgres, startRedis } from "../support/servers.ts";

/** This machine's own time service plays no part. */
const env = { PATH: "/nonexistent" };

test.each([
  ["PostgreSQL", startPostgres, "-10m", -10 * MINUTE],
  ["MariaDB", startMariadb, "+10m", 10 * MINUTE],
])("a skewed %s is measured and not purged, and offboarding goes ahead", async (_name, start, shift, offset) => {
  const server = await start({ prefix: ["faketime", "-f", shift], timeZone: "Asia/Tokyo" });
  onTestFinished(server.stop);
  const app = await site({ sessions }, { database: await server.createDatabase() });
  await app.db.query(`${manySessions(10)}; update sessions set user_id = 21 where id = 's0'`);

  const { status, json, output } = await app.run(["clock", "--json"], env);
  expect([status, json.readings.length]).toEqual([1, 1]);
  expectOffset(json.readings[0], offset);
  expect(output).not.toContain(server.password);
  expect([(await app.run(["purge"])).status, (await app.ids("sessions")).length]).toEqual([2, 10]);
  expect((await app.run(["offboard", "alice", "--yes", "--settle", "0s"])).status).toBe(0);
  expect(await app.ids("sessions")).toEqual(["s0"]);
});

test("a host that is a day ahead sees every clock behind, and purges no live session", async () => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  const common = { kind: "session", format: "json", owner: "uid" };
  const files = { ...common, folder: "s", lastUsed: { field: "$mtime", as: "seconds", limit: "1h" } };
  const app = await site(
    { files, keys: { ...common, redis: redis.url, prefix: "" } },
    { top: { ntp: await startNtp(0) } },
  );
  app.write("s/live", { uid: 2 });
  // Files keep their true dates, as they would on a file server.
  const options = { cwd: app.folder, env: { ...env, NO_FAKE_STAT: "1", DONT_FAKE_MONOTONIC: "1" }, reject: false };
  const ahead = (...args) => execa("/usr/bin/faketime", ["-f", "+1d", process.execPath, bin, ...args], options);

  const { exitCode, stdout } = await ahead("clock", "--json");
  const { readings } = JSON.parse(stdout);
  expect([exitCode, readings.length]).toEqual([1, 3]);
  for (const reading of readings) expectOffset(reading, -DAY);
  expect([(await ahead("purge")).exitCode, app.list("s")]).toEqual([2, ["live"]]);
});
