import { expect, test } from "vitest";
import { PASSWORD, token } from "../../support/pveum/cluster.ts";
import { proxmoxSite } from "../../support/pveum/site.ts";
import { hashOf } from "../../support/pveum/state.js";

test("verify --fix leaves a restored user's new password, and a token made again under its name", async () => {
  const { node, change, stateOf } = proxmoxSite();
  const malice = stateOf("malice@pve");
  await change("contain", "alice");
  await change("restore", "alice", "--force");
  node.edit(({ users }) =>
    Object.assign(users["alice@pve"], { password: hashOf(PASSWORD), tokens: { backup: token() } }),
  );
  const alice = stateOf("alice@pve");
  const { json } = await change("verify", "--fix");
  expect(json.apps[0].targets.flatMap(({ exposures }) => exposures)).toMatchObject([
    { id: expect.stringContaining("/issued-again/"), summary: expect.stringContaining("backup") },
  ]);
  expect([stateOf("alice@pve"), stateOf("malice@pve")]).toEqual([alice, malice]);
});
