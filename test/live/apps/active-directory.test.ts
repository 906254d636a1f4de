// The ldap profile against Samba as a domain controller, with the rights of Account Operators.
import { beforeAll, expect, test } from "vitest";
import { operator } from "../../support/mapped-app.ts";
import { rightsIn } from "../../support/results.ts";
import { edit, fightBack } from "../support/servers/directory.ts";
import { DOMAIN, startSamba, USERS, unicodePwd } from "../support/servers/samba.ts";

const HOUR = 3_600_000;
/** A normal account whose password never expires. */
const FLAGS = 0x10200;

let samba: Awaited<ReturnType<typeof startSamba>>;
beforeAll(async () => {
  samba = await startSamba();
  return samba.stop;
});

const deskAt = (options = {}) => operator({ apps: { domain: samba.entry(options) } });
const targetOf = ({ json }) => json.apps[0].targets[0];
const exposuresOf = (result) => new Map(targetOf(result).exposures.map((each) => [each.id.split("/")[1], each]));
const ridOf = async (group) => (await samba.read(group, "primaryGroupToken"))[0];

function expectEmptied(result) {
  expect(result.json.apps[0].errors, result.output).toEqual([]);
  expect(targetOf(result).steps.filter(({ remaining }) => remaining !== 0)).toEqual([]);
}

test("closes alice, names what outlives that with its end, leaves malice alone, and restores her", async () => {
  const alice = await samba.addPerson("alice", {
    userAccountControl: String(FLAGS),
    altSecurityIdentities: "X509:<I>CN=ca<S>CN=alice",
  });
  const malice = await samba.addPerson("malice");
  const team = await samba.addGroup("team", [alice.dn, malice.dn]);
  const [outer, primary] = [await samba.addGroup("outer", [team]), await samba.addGroup("primary", [alice.dn])];
  await edit(samba.admin, alice.dn, "replace", { primaryGroupID: await ridOf(primary), adminDescription: "Desk 4" });
  const { look, change } = deskAt();
  const doctor = await look("doctor");
  expect(
    doctor.json.apps[0].findings.map(({ id }) => id),
    doctor.output,
  ).toEqual(["domain/connections"]);

  expect((await samba.kerberos("alice", ["kinit", "alice"], alice.password)).exitCode).toBe(0);
  expect((await samba.kerberos("alice", ["kvno", "host/dc.example.test"])).exitCode).toBe(0);
  const connection = await samba.bind(alice.dn, alice.password);
  const fight = fightBack(
    () => edit(connection, alice.dn, "replace", { userAccountControl: String(FLAGS) }),
    () => edit(connection, alice.dn, "replace", { unicodePwd: unicodePwd("Fought-back-1") }),
    () => edit(connection, alice.dn, "replace", { adminDescription: "[sessctl: password 1 destroyed]" }),
  );
  const closed = await change("offboard", "alice");
  expect(await fight.stop()).toBe(0);
  expectEmptied(closed);
  expect([closed.status, [...exposuresOf(closed).keys()]]).toEqual([1, ["kerberos-tickets", "connections"]]);
  expect((await connection.search(malice.dn, { scope: "base" })).searchEntries).toHaveLength(1);

  const [, ends] = /(\S+ \S+) +host\/dc/.exec((await samba.kerberos("alice", ["klist"])).stdout);
  const margin = Date.parse(exposuresOf(closed).get("kerberos-tickets").endsAt) - Date.parse(`${ends} UTC`);
  expect(margin > 0 && margin < HOUR / 4, String(margin)).toBe(true);
  expect((await samba.kerberos("alice", ["kvno", "cifs/dc.example.test"])).exitCode).not.toBe(0);
  expect(await samba.canBind(alice.dn, alice.password)).toBe(false);
  const read = (attribute) => samba.read(alice.dn, attribute);
  expect(await read("userAccountControl")).toEqual([String(FLAGS | 2)]);
  expect(await read("primaryGroupID")).toEqual(["513"]);
  for (const gone of ["memberOf", "altSecurityIdentities", "userPassword"]) expect(await read(gone)).toEqual([]);
  expect(await read("adminDescription")).toEqual([expect.stringMatching(/^Desk 4 \[sessctl/)]);
  expect([await samba.read(team, "member"), await samba.read(outer, "member")]).toEqual([[malice.dn], [team]]);
  expect(await samba.canBind(malice.dn, malice.password)).toBe(true);

  expect((await look("accept", "domain/connections", "--reason", "restarted")).status).toBe(0);
  expect((await look("verify")).json.verdict).toBe("closing");
  const early = await change("restore", "alice");
  expect([early.status, early.stderr]).toEqual([2, expect.stringContaining("Ticket-granting tickets")]);
  const restored = await change("restore", "alice", "--force");
  expect(restored.status, restored.output).toBe(0);
  expect(await read("userAccountControl")).toEqual([String(FLAGS)]);
  expect(await read("primaryGroupID")).toEqual([await ridOf(primary)]);
  expect(await read("memberOf")).toContain(team);
  // After one reset, the old password would work for another hour.
  expect(await samba.canBind(alice.dn, alice.password)).toBe(false);
});

test("a password that is set while she is disabled shows, and an expired account is closed all the same", async () => {
  const bob = await samba.addPerson("bob", { accountExpires: "130000000000000000" });
  await samba.admin.add(`OU=Former,${DOMAIN}`, { objectClass: "organizationalUnit" });
  const { look, change } = deskAt({ moveTo: `OU=Former,${DOMAIN}` });
  const closed = await change("offboard", "bob@example.test");
  expectEmptied(closed);
  expect(targetOf(closed).account.enabled).toBe(false);
  await edit(samba.admin, `CN=bob,OU=Former,${DOMAIN}`, "replace", { unicodePwd: unicodePwd("Set-later-2") });
  expect(targetOf(await look("verify")).holdings.map(({ source }) => source)).toEqual(["password"]);
  expect((await change("restore", "bob", "--force")).status).toBe(0);
  await edit(samba.admin, bob.dn, "replace", { accountExpires: "0" });
  expect(await samba.canBind(bob.dn, "Set-later-2")).toBe(false);
});

test("an administrator's connection enables her again, which the verdict foretells and verify finds", async () => {
  const carol = await samba.addPerson("carol");
  await edit(samba.admin, `CN=Domain Admins,${USERS}`, "add", { member: await samba.addGroup("ops", [carol.dn]) });
  const connection = await samba.bind(carol.dn, carol.password);
  const { look, change } = deskAt();
  const enable = () =>
    edit(connection, carol.dn, "replace", { userAccountControl: "512", unicodePwd: unicodePwd("Fought-back-1") });
  const fight = fightBack(enable);
  const closed = await change("offboard", "carol");
  expect(await fight.stop()).toBeGreaterThan(0);
  expect([closed.status, targetOf(closed).account.admin], closed.output).toEqual([1, true]);
  expect([...exposuresOf(closed).keys()]).toContain("administrator-connections");

  await enable();
  await connection.unbind();
  expect(await samba.canBind(carol.dn, "Fought-back-1")).toBe(true);
  expect(targetOf(await look("verify")).holdings.map(({ source }) => source)).toEqual(["enabled", "password"]);
  const fixed = await change("verify", "--fix");
  expectEmptied(fixed);
  expect([...exposuresOf(fixed).keys()]).toContain("administrator-connections");
  expect(await samba.canBind(carol.dn, "Fought-back-1")).toBe(false);
});

test("its own login is never closed, and built-in accounts need --force", async () => {
  const { change } = deskAt();
  expect((await change("offboard", "sessctl", "--force")).stderr).toContain("sessctl itself signs in");
  for (const name of ["Administrator", "krbtgt"])
    expect((await change("offboard", name)).stderr).toContain("a built-in account");
});

test("with an ordinary login, doctor names the missing rights, and an offboarding is unknown", async () => {
  const [dave, erin] = [await samba.addPerson("dave"), await samba.addPerson("erin")];
  const { look, change } = deskAt({ bindDn: "EXAMPLE\\dave", bindPassword: dave.password });
  const ids = (await look("doctor")).json.apps[0].findings.map(({ id }) => id);
  expect(ids).toEqual(
    expect.arrayContaining(["enabled", "groups", "password"].map((source) => `domain/write/${source}`)),
  );
  expect((await change("offboard", "erin")).status).toBe(3);
  expect(await samba.canBind(erin.dn, erin.password)).toBe(true);
});

test("audit and review list the administrators, through groups inside groups too", async () => {
  const frank = await samba.addPerson("frank");
  await edit(samba.admin, `CN=Administrators,CN=Builtin,${DOMAIN}`, "add", {
    member: await samba.addGroup("inner", [frank.dn]),
  });
  const { json, output } = await deskAt().look("audit");
  expect(json.apps[0].errors, output).toEqual([]);
  expect(JSON.stringify(json.findings.find(({ code }) => code === "administrator"))).toMatch(/frank/);
  expect(rightsIn(await deskAt().look("review"), "frank").join()).toContain("inner");
});
