import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { askNtp } from "../../../../src/commands/clock/ntp.ts";
import { startDatedApp } from "../../../commands/clock/dated-app.ts";
import { startNtp } from "../../../commands/clock/ntp-server.ts";
import { expectOffset } from "../../../commands/clock/offset.ts";
import { ago, DAY, HOUR, MINUTE, site } from "../../../commands/purge/site.ts";
import { freePort, tempFolder } from "../../../support/process.ts";

/** A PATH with these shell scripts and nothing else, so that this machine's own time service plays no part. */
function programs(scripts = {}) {
  const folder = tempFolder("bin");
  for (const [name, body] of Object.entries(scripts))
    writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return { PATH: folder };
}

const files = {
  kind: "session",
  folder: "s",
  format: "json",
  owner: "uid",
  started: { field: "at", as: "milliseconds" },
};

test("clocks that agree pass, and the session folder is left as it was", async () => {
  const app = await site({ files }, { app: { url: await startDatedApp(0) }, top: { ntp: await startNtp(0) } });
  app.write("s/a", { uid: 2, at: ago(HOUR) });
  const { status, json } = await app.run(["clock", "--json"], programs());
  expect([status, json.readings.length, app.list("s")]).toEqual([0, 3, ["a"]]);
  for (const reading of json.readings) expectOffset(reading, 0);
});

test("skew is signed, explained, judged by --max-skew, and does not stop an offboarding", async () => {
  const app = await site({}, { app: { url: await startDatedApp(-5 * MINUTE) } });
  const flags = ["clock", "--ntp", await startNtp(2 * HOUR)];
  const { status, json } = await app.run([...flags, "--json"], programs());
  expect(status).toBe(1);
  expectOffset(json.readings[0], 2 * HOUR);
  expectOffset(json.readings[1], -5 * MINUTE);
  expect((await app.run(flags, programs())).stdout).toMatch(
    /\+2h.*±[\s\S]*the password is accepted and the session drops at once/,
  );
  expect((await app.run([...flags, "--max-skew", "3h"], programs())).status).toBe(0);
  expect((await app.run(["offboard", "alice", "--yes", "--settle", "0s"])).status).toBe(0);
});

test("a cached page is not a slow clock", async () => {
  const app = await site({}, { app: { url: await startDatedApp(-HOUR, { age: "3600" }) } });
  expect((await app.run(["clock"], programs())).status).toBe(0);
});

test("credentials dated in the future are a finding", async () => {
  const app = await site({ files });
  app.write("s/secret-id", { uid: 2, at: ago(-HOUR) });
  app.write("s/b", { uid: 21, at: ago(-1000) });
  const { status, output } = await app.run(["clock"], programs());
  expect([status, output]).toEqual([1, expect.stringContaining("files has 1 entry dated in the future")]);
  expect(output).not.toContain("secret-id");
});

test("a clock that cannot be read is not a pass", async () => {
  const closed = `127.0.0.1:${await freePort()}`;
  const app = await site({}, { app: { url: `http://${closed}` }, top: { ntp: closed } });
  const { status, json } = await app.run(["clock", "--json"], programs());
  expect([status, json.errors.length]).toEqual([3, 2]);
});

describe("this host's time service", () => {
  // Printed by chronyc 4.3, before and after it reached a server that was 90 seconds ahead.
  const lost =
    "00000000,,0,0.000000000,0.000000000,0.000000000,0.000000000,0.000,0.000,0.000,1.000000000,1.000000000,0.0,Not synchronised";
  const slow =
    "7F000001,127.0.0.1,3,1798261210.464901906,89.999481201,-0.000046625,0.000191268,9.772,-2.889,132.758,0.000976593,0.001160939,0.3,Normal";
  const timesync = "Root distance: 335us (max: 5s)\n       Offset: -1min 30.002s\n        Delay: 8ms";

  test.each([
    [{ chronyc: `echo "${slow}"` }, 1, [{ offsetMs: 89_999, uncertaintyMs: 2 }], "is synchronised"],
    [{ chronyc: `echo "${lost}"` }, 0, [], "is not synchronised"],
    [
      { chronyc: "exit 1", timedatectl: `[ $1 = show ] && echo yes || echo "${timesync}"` },
      1,
      [{ offsetMs: -90_002, uncertaintyMs: 5 }],
      "timedatectl",
    ],
    [{ timedatectl: "[ $1 = show ] && echo no" }, 0, [], "is not synchronised"],
    [{}, 0, [], "Neither"],
  ])("is reported (%#)", async (scripts, status, readings, note) => {
    const run = await (await site({})).run(["clock", "--json"], programs(scripts));
    expect(run).toMatchObject({ status, json: { readings, notes: [expect.stringContaining(note)] } });
  });
});

describe("NTP", () => {
  test("is read across the wrap of 2036", async () => {
    const { offset } = await askNtp(await startNtp(7000 * DAY), Date.now);
    expect(Math.round(offset / DAY)).toBe(7000);
  });

  test("passes over packets that do not answer the request", async () => {
    const strays = (reply) => [Buffer.from("short"), Buffer.from(reply).fill(7, 24), reply];
    expect(Math.round((await askNtp(await startNtp(HOUR, strays), Date.now)).offset / HOUR)).toBe(1);
  });

  test.each([
    ["a refusal", (reply) => reply.fill(0, 1, 2)],
    ["an unset clock", (reply) => reply.fill(0xe4, 0, 1)],
  ])("does not take %s for a time", async (_what, edit) => {
    await expect(askNtp(await startNtp(0, edit), Date.now)).rejects.toThrow("not synchronised");
  });
});
