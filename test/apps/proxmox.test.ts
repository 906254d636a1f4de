// One offboarding on the stand-in for pveum, which starts a process for each call. The rest is in test/slow/proxmox.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { working } from "../support/app.ts";
import { proxmoxSite, targetOf } from "../support/pveum/site.ts";

const ALL = ["ticket", "password", "token backup", "token full"];

test("offboard ends every credential and right, and only a ticket revives with the account", async () => {
  const { node, run, change, stateOf } = proxmoxSite();
  const [alice, malice] = [node.signIn("alice@pve"), stateOf("malice@pve")];
  expect(await working(alice)).toEqual(ALL);
  const inspected = await run("inspect", "alice@example.test");
  expect(targetOf(inspected).holdings.map(({ label }) => label)).toEqual(
    expect.arrayContaining(["ops", "PVEAdmin on /storage", "password", "backup"]),
  );

  const offboarded = await change("offboard", "alice");
  expect([offboarded.status, offboarded.json.verdict], offboarded.output).toEqual([0, "closed"]);
  expect(targetOf(offboarded).notes.join()).toMatch(/within 2h 5m revives/);
  expect(stateOf("alice@pve")).toMatchObject({ enable: 0, groups: [], acls: [] });
  expect(node.permissions("alice@pve")).toEqual({});
  expect(await working(alice)).toEqual([]);
  expect((await run("verify")).status).toBe(0);

  node.reEnable("alice@pve");
  expect(await working(alice)).toEqual(["ticket"]);
  expect((await run("verify")).status).toBe(1);
  expect((await change("verify", "--fix")).status).toBe(0);
  expect(await working(alice)).toEqual([]);
  expect(stateOf("malice@pve")).toEqual(malice);

  const journal = readFileSync(join(node.folder, ".sessctl/journal.db"), "latin1");
  const seen = [inspected.output, offboarded.output, journal, ...node.calls().flat()].join();
  expect(alice.flatMap(({ secrets }) => secrets).filter((secret) => seen.includes(secret))).toEqual([]);
});
