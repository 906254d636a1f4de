import { expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { acl, PASSWORD, user } from "../../support/pveum/cluster.ts";
import { proxmoxSite, targetOf } from "../../support/pveum/site.ts";
import { hashOf } from "../../support/pveum/state.js";

const ALL = ["ticket", "password", "token backup", "token full"];

test("the user is disabled first, NoAccess goes after what it narrows, and a second run edits nothing", async () => {
  const { change, edits } = proxmoxSite();
  expect((await change("offboard", "alice@pve", "--dry-run")).status).toBe(0);
  expect(edits()).toEqual([]);
  await change("offboard", "alice@pve");
  expect((await change("offboard", "alice@pve")).status).toBe(0);
  expect(edits().map((words) => words.join(" "))).toEqual([
    "user modify alice@pve --enable 0",
    "user modify alice@pve --groups ",
    "acl delete /vms/100 --users alice@pve --roles PVEVMUser",
    "acl delete /storage --users alice@pve --roles PVEAdmin",
    "acl delete /vms/900 --users alice@pve --roles NoAccess",
    "passwd alice@pve",
    "user modify alice@pve --comment [sessctl: password destroyed]",
    "acl delete /vms --tokens alice@pve!backup --roles PVEAuditor",
    "user token remove alice@pve backup",
    "user token remove alice@pve full",
  ]);
});

test("a password that was set while the user was enabled again is destroyed too", async () => {
  const { node, change } = proxmoxSite();
  await change("contain", "alice");
  node.edit(({ users }) => Object.assign(users["alice@pve"], { enable: 1, password: hashOf(PASSWORD) }));
  const alice = node.signIn("alice@pve");
  expect(await working(alice)).toEqual(["ticket", "password"]);
  await change("contain", "alice");
  node.reEnable("alice@pve");
  expect(await working(alice)).toEqual(["ticket"]);
});

test("a user whose expiry date has passed is disabled all the same, since a date can be moved", async () => {
  const { node, change, stateOf } = proxmoxSite();
  node.edit(({ users }) => Object.assign(users["alice@pve"], { expire: 1_700_000_000 }));
  const malice = stateOf("malice@pve");
  expect((await change("contain", "alice")).status).toBe(0);
  expect(stateOf("alice@pve")).toMatchObject({ enable: 0, groups: ["auditors", "ops"] });
  expect(stateOf("malice@pve")).toEqual(malice);
});

test("revoke takes the tokens, and is open for sessions because tickets are not stored", async () => {
  const { node, change } = proxmoxSite();
  const [alice, malice] = [node.signIn("alice@pve"), node.signIn("malice@pve")];
  expect((await change("revoke", "--user", "alice", "--tokens")).json.verdict).toBe("closed");
  const sessions = await change("revoke", "--user", "alice", "--sessions");
  expect([sessions.status, sessions.output]).toEqual([1, expect.stringContaining("Proxmox stores no sessions")]);
  expect(await working(alice)).toEqual(["ticket", "password"]);
  expect(await working(malice)).toEqual(ALL);
});

test.each([
  ["carol", "carol@corp", "the realm corp (ldap)"],
  ["dave", "dave@sso", "the realm sso (openid)"],
  ["bob", "bob@pam", "The Linux account bob"],
])("%s of another realm is disabled, keeps the password, and stays open until accepted", async (name, id, provider) => {
  const { node, run, change, edits } = proxmoxSite();
  const credentials = node.signIn(id);
  const offboarded = await change("offboard", name);
  const { exposures } = targetOf(offboarded);
  expect([offboarded.status, exposures]).toMatchObject([1, [{ summary: expect.stringContaining(provider) }]]);
  expect(await working(credentials)).toEqual([]);
  expect(edits().flat()).not.toContain("passwd");
  await run("accept", exposures[0].id, "--reason", "locked there too");
  expect((await run("verify")).status).toBe(0);
});

test("a user that was deleted and came back through its realm is found by verify", async () => {
  const { node, run, change } = proxmoxSite();
  await change("offboard", "dave");
  node.edit(({ users }) => delete users["dave@sso"]);
  expect((await run("verify")).output).toContain("can create the user again");
  node.edit(({ users }) => Object.assign(users, { "dave@sso": user() }));
  expect(targetOf(await run("verify")).steps).toContainEqual(
    expect.objectContaining({ source: "enabled", remaining: 1 }),
  );
});

test("root@pam needs --force, and leaves the tickets that it can have obtained for others", async () => {
  const { change, edits } = proxmoxSite();
  expect([(await change("offboard", "root")).status, edits()]).toEqual([2, []]);
  const forced = await change("offboard", "root", "--force");
  expect([forced.status, forced.output]).toEqual([1, expect.stringContaining("tickets for other users")]);
});

test("the last administrator is refused, whether the role comes from a group or not", async () => {
  const { node, change } = proxmoxSite();
  node.edit(({ users }) => Object.assign(users["root@pam"], { enable: 0 }));
  expect((await change("offboard", "admin")).output).toContain("last administrator");
  node.edit(({ acls }) => acls.push(acl("/", "user", "malice@pve", "Administrator")));
  expect((await change("offboard", "admin")).status).toBe(0);
  expect((await change("offboard", "malice")).status).toBe(2);
});

test("a name that two realms share is refused with the candidates", async () => {
  const { node, change, edits } = proxmoxSite();
  node.edit(({ users }) => Object.assign(users, { "alice@corp": user() }));
  const refused = await change("offboard", "alice");
  expect([refused.status, refused.output, edits()]).toEqual([2, expect.stringMatching(/alice@corp.*alice@pve/s), []]);
});

test("without quorum the cause is named, and verify --fix finishes the job later", async () => {
  const { node, change } = proxmoxSite();
  const alice = node.signIn("alice@pve");
  node.edit((state) => Object.assign(state, { quorum: false }));
  const failed = await change("offboard", "alice");
  expect([failed.status, failed.output]).toEqual([3, expect.stringContaining("no quorum!")]);
  node.edit((state) => Object.assign(state, { quorum: true }));
  expect((await change("verify", "--fix")).status).toBe(0);
  expect(await working(alice)).toEqual([]);
});

test("NoAccess stays if the groups that it narrows could not be left", async () => {
  const { node, change } = proxmoxSite();
  node.edit((state) => Object.assign(state, { failing: "--groups" }));
  expect((await change("offboard", "alice")).status).toBe(3);
  expect(node.state().users["alice@pve"]).toMatchObject({ enable: 0 });
  expect(node.permissions("alice@pve")).not.toHaveProperty(["/vms/900"]);
});

test("her open console is an exposure until it has ended", async () => {
  const { node, change, run } = proxmoxSite();
  const task = (user, more) => ({
    upid: "UPID:pve1",
    node: "pve1",
    type: "vncproxy",
    id: 100,
    starttime: 7,
    user,
    ...more,
  });
  const others = [task("malice@pve", { id: 101 }), task("alice@pve", { type: "vzdump", id: 102 })];
  node.edit((state) => (state.tasks = [task("alice@pve"), ...others]));
  const { exposures } = targetOf(await change("offboard", "alice@pve"));
  expect(exposures).toMatchObject([{ summary: expect.stringContaining("guest 100 of node pve1") }]);
  node.edit((state) => (state.tasks = [task("alice@pve", { endtime: 9 }), ...others]));
  expect((await run("verify")).status).toBe(0);
});
