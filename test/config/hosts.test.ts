// An entry with `hosts`. Nothing here opens an app, so no host is reached.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { configuredApps } from "../../src/config/apps.ts";
import { loadConfig } from "../../src/config/config.ts";
import { tempFolder } from "../support/process.ts";

const fleet = { profile: "linux", hosts: ["a.invalid", "b.invalid", "a.invalid"], via: ["ssh", "root@%h"] };

async function viaOf(apps, wanted = []) {
  const file = join(tempFolder(), "sessctl.yaml");
  writeFileSync(file, stringify({ version: 1, apps }));
  return (await configuredApps(loadConfig(file), wanted, Date.now)).map(({ name, config }) => [name, config.via[1]]);
}

test("each host is an app, and the entry's name means all of them", async () => {
  const both = [
    ["web.a.invalid", "root@a.invalid"],
    ["web.b.invalid", "root@b.invalid"],
  ];
  expect(await viaOf({ web: fleet })).toEqual(both);
  expect(await viaOf({ web: fleet, other: fleet }, ["web"])).toEqual(both);
  expect(await viaOf({ web: fleet }, ["web.b.invalid"])).toEqual([both[1]]);
});

test.each([
  [{ web: { ...fleet, via: undefined } }, "via needs %h"],
  [{ web: { ...fleet, via: ["ssh", "one.invalid"] } }, "via needs %h"],
  [{ web: { ...fleet, hosts: ["-oProxyCommand=x"] } }, "expected a host name"],
  [{ web: { ...fleet, hosts: [] } }, "apps.web.hosts"],
  [{ web: fleet, "web.a.invalid": { profile: "proxmox" } }, "two apps would be named web.a.invalid"],
])("%j is refused", async (apps, message) => {
  await expect(viaOf(apps)).rejects.toThrow(message);
});
