import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";
import { AWKWARD_USER, user } from "../../support/pveum/cluster.ts";
import { proxmoxSite } from "../../support/pveum/site.ts";

const via = ["ssh", "-p", "2222", "root@node.invalid"];

test("behind ssh, a user id and a comment full of shell syntax arrive as they are", async () => {
  const { node, change, stateOf } = proxmoxSite({ via });
  const comment = 'it\'s $HOME; echo >pwned \\ "x" ~ é\nsecond line';
  node.edit(({ users }) => Object.assign(users[AWKWARD_USER], { comment }));
  const [before, malice, credentials] = [stateOf(AWKWARD_USER), stateOf("malice@pve"), node.signIn(AWKWARD_USER)];

  const offboarded = await change("offboard", AWKWARD_USER);
  expect(offboarded.status, offboarded.output).toBe(0);
  expect(stateOf(AWKWARD_USER)).toMatchObject({ enable: 0, groups: [], acls: [] });
  expect((await change("restore", AWKWARD_USER, "--force")).status).toBe(0);
  expect(stateOf(AWKWARD_USER)).toEqual({ ...before, tokens: {}, password: expect.any(String) });
  expect(await working(credentials)).toEqual(["ticket"]);

  expect(existsSync(join(node.folder, "pwned"))).toBe(false);
  expect(stateOf("malice@pve")).toEqual(malice);
  const overSsh = node.calls("ssh").filter((words) => words[3] !== "pvesh");
  expect(overSsh.map((words) => words.slice(0, 4))).toEqual(node.calls().map(() => [...via.slice(1), "pveum"]));
});

test("doctor, audit and purge work on a cluster, and edit nothing", async () => {
  const { run, edits } = proxmoxSite();
  for (const command of ["doctor", "purge"]) {
    const { status, output } = await run(command);
    expect(status, output).toBe(0);
  }
  expect((await run("audit")).output).toContain("pve/token-never-expires/alice@pve");
  expect(edits()).toEqual([]);
});

test("a user id that begins like an option is not read as one", async () => {
  const { node, change, stateOf } = proxmoxSite();
  node.edit(({ users }) => Object.assign(users, { "--enable@pve": user({ email: "dash@example.test" }) }));
  expect((await change("offboard", "dash@example.test")).status).toBe(0);
  expect(stateOf("--enable@pve")).toMatchObject({ enable: 0 });
});

test("an unreachable node is unknown, and the person stays pending for verify --fix", async () => {
  const { node, change, stateOf } = proxmoxSite({ via });
  node.edit((state) => Object.assign(state, { reachable: false }));
  const failed = await change("offboard", "alice");
  expect([failed.status, failed.output]).toEqual([3, expect.stringMatching(/pveum over ssh.*Connection refused/)]);
  node.edit((state) => Object.assign(state, { reachable: true }));
  expect((await change("verify", "--fix")).status).toBe(0);
  expect([stateOf("alice@pve").enable, stateOf("malice@pve").enable]).toEqual([0, 1]);
});

test("a via that is not ssh gets the words unquoted", async () => {
  const { change, stateOf } = proxmoxSite({ via: ["env"] });
  expect((await change("offboard", AWKWARD_USER)).status).toBe(0);
  expect([stateOf(AWKWARD_USER).enable, stateOf("malice@pve").enable]).toEqual([0, 1]);
});

test("a missing pveum is named, with what to do", async () => {
  const { node, config } = proxmoxSite();
  const { status, output } = await sessctl(["inspect", "alice", "--config", config], { env: { PATH: node.folder } });
  expect([status, output]).toEqual([3, expect.stringContaining("pveum is not installed here")]);
});

test.each([
  ["Welcome! keys=0xSECRET", "something other than JSON"],
  ['[{"userid":"alice@pve","enable":"maybe","keys":"0xSECRET"}]', "an unexpected enable"],
])("output such as %s is unknown, and is not repeated", async (printed, cause) => {
  const { node, run } = proxmoxSite();
  writeFileSync(join(node.folder, "bin/pveum"), `#!/bin/sh\necho '${printed}'\n`);
  const { status, output } = await run("inspect", "alice");
  expect([status, output]).toEqual([3, expect.stringContaining(cause)]);
  expect(output).not.toContain("SECRET");
});
