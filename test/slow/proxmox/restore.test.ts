import { expect, test } from "vitest";
import { PASSWORD } from "../../support/pveum/cluster.ts";
import { proxmoxSite } from "../../support/pveum/site.ts";
import { hashOf } from "../../support/pveum/state.js";

const workingAt = async (credentials, now) =>
  (await Promise.all(credentials.map(async ({ name, works }) => ((await works(now)) ? [name] : [])))).flat();

test("restore is refused while a ticket could revive, then returns the rights and no credential", async () => {
  const { node, change, wait, stateOf } = proxmoxSite();
  node.edit(({ users }) => Object.assign(users["alice@pve"], { comment: "on call" }));
  const [rights, malice] = [node.permissions("alice@pve"), stateOf("malice@pve")];
  // From a node whose clock is ahead by nearly as much as Proxmox allows.
  const alice = node.signIn("alice@pve", Date.now() + 299_000);
  await change("offboard", "alice");

  wait(121);
  const refused = await change("restore", "alice");
  expect([refused.status, refused.output]).toEqual([2, expect.stringMatching(/would revive.*Wait until 2/)]);
  expect(stateOf("alice@pve")).toMatchObject({ enable: 0, groups: [], acls: [] });

  node.edit(({ users }) => Object.assign(users["alice@pve"], { password: hashOf(PASSWORD) }));
  const now = wait(4);
  const restored = await change("restore", "alice");
  expect(restored.status, restored.output).toBe(0);
  expect(stateOf("alice@pve")).toMatchObject({ enable: 1, comment: "on call", groups: ["auditors", "ops"] });
  expect(node.permissions("alice@pve")).toEqual(rights);
  expect(await workingAt(alice, now)).toEqual([]);
  expect(stateOf("malice@pve")).toEqual(malice);
});

test("the wait starts again when the user was enabled meanwhile", async () => {
  const { node, change, wait } = proxmoxSite();
  await change("contain", "alice");
  wait(120);
  node.reEnable("alice@pve");
  expect((await change("verify", "--fix")).status).toBe(0);
  wait(120);
  expect((await change("restore", "alice")).status).toBe(2);
  await change("contain", "alice");
  wait(6);
  expect((await change("restore", "alice")).status).toBe(0);
});

test("the wait starts when the user is really disabled, not at an attempt that failed", async () => {
  const { node, change, wait } = proxmoxSite();
  node.edit((state) => Object.assign(state, { quorum: false }));
  await change("contain", "alice");
  wait(120);
  node.edit((state) => Object.assign(state, { quorum: true }));
  await change("contain", "alice");
  wait(10);
  expect((await change("restore", "alice")).status).toBe(2);
});

test("--force does not wait, and --no-rights gives back the account alone", async () => {
  const { node, change } = proxmoxSite();
  const alice = node.signIn("alice@pve");
  await change("offboard", "alice");
  expect((await change("restore", "alice", "--force", "--no-rights")).status).toBe(0);
  expect(await workingAt(alice, Date.now())).toEqual(["ticket"]);
  expect(node.permissions("alice@pve")).toEqual({});
});

test("a group that has gone is reported, and the rest comes back", async () => {
  const { node, change, stateOf } = proxmoxSite();
  await change("offboard", "alice");
  node.edit((state) => Object.assign(state, { groups: ["admins", "ops"] }));
  const { items } = (await change("restore", "alice", "--force")).json.accounts[0];
  expect(items.filter(({ status }) => status !== "restored")).toMatchObject([
    { label: "auditors", cause: expect.stringContaining("no such group") },
  ]);
  expect(stateOf("alice@pve")).toMatchObject({ enable: 1, groups: ["ops"] });
});

test("the user stays disabled until a NoAccess that could not be put back is there", async () => {
  const { node, change, stateOf } = proxmoxSite();
  const rights = node.permissions("alice@pve");
  await change("offboard", "alice");
  node.edit((state) => Object.assign(state, { failing: "NoAccess" }));
  expect((await change("restore", "alice", "--force")).status).not.toBe(0);
  expect(stateOf("alice@pve").enable).toBe(0);
  node.edit((state) => delete state.failing);
  expect((await change("restore", "alice")).status).toBe(0);
  expect([stateOf("alice@pve").enable, node.permissions("alice@pve")]).toEqual([1, rights]);
});
