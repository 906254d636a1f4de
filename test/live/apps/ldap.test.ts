// The ldap profile against real OpenLDAP, with and without its overlays.
import { chmodSync, readFileSync, statSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Control } from "ldapts";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { LdapServer } from "../../../src/stores/ldap/server.ts";
import { sessctl } from "../../support/cli.ts";
import { operator } from "../../support/mapped-app.ts";
import { freePort, tempFolder } from "../../support/process.ts";
import { rightsIn } from "../../support/results.ts";
import { JOURNAL_KEY, sample } from "../../support/samples.ts";
import { password } from "../../support/servers/common.ts";
import { edit, fightBack } from "../support/servers/directory.ts";
import { BASE, FORMER, GROUPS, PEOPLE, POLICY, SERVICE, startSlapd } from "../support/servers/slapd.ts";

function deskAt(entry) {
  const desk = operator({ apps: { directory: entry } });
  chmodSync(join(desk.cwd, "sessctl.yaml"), 0o600);
  return desk;
}

const targetOf = ({ json }) => json.apps[0].targets[0];
const codesOf = (result) => targetOf(result).exposures.map(({ id }) => id.split("/")[1]);
const moved = ({ name }) => `uid=${name},${FORMER}`;

function expectVerdict(result, verdict: string) {
  const status = { closed: 0, open: 1, unknown: 3 }[verdict];
  expect([result.status, result.stdout && result.json.verdict], result.output).toEqual([status, verdict]);
}

async function ownServer(options) {
  const slapd = await startSlapd(options);
  onTestFinished(slapd.stop);
  return slapd;
}

/** What she tries over a connection that she bound before, under both of the DNs that her entry can have. */
const movesOf = (connection, person) =>
  [person.dn, moved(person)].flatMap((dn) => [
    () => edit(connection, dn, "replace", { userPassword: "Fought-back-1" }),
    () => edit(connection, dn, "add", { sshPublicKey: `ssh-ed25519 AAAA${Math.random()} planted` }),
    () => edit(connection, dn, "delete", { pwdEndTime: [] }),
  ]);

describe.each([
  ["with ppolicy and memberof", true],
  ["without overlays", false],
])("%s", (_, overlays) => {
  let slapd: Awaited<ReturnType<typeof startSlapd>>;
  beforeAll(async () => {
    slapd = await startSlapd({ overlays });
    return slapd.stop;
  });

  test("closes alice while her connection fights back, leaves malice alone, and restores her", async () => {
    const malice = await slapd.addPerson("malice");
    // An administrator who is no older than she is could be her work, and the directory keeps whole seconds.
    await sleep(1100);
    const alice = await slapd.addPerson("Alice");
    const both = [alice.dn, malice.dn];
    const groups = [
      [await slapd.addGroup("admins", { member: both }), "member"],
      [await slapd.addGroup("solo", { member: alice.dn.toUpperCase() }), "member"],
      [await slapd.addGroup("unique", { objectClass: "groupOfUniqueNames", uniqueMember: alice.dn }), "uniqueMember"],
      [await slapd.addGroup("role", { objectClass: "organizationalRole", roleOccupant: both }), "roleOccupant"],
      [
        await slapd.addGroup("unix", { objectClass: "posixGroup", gidNumber: "50", memberUid: ["Alice", "malice"] }),
        "memberUid",
      ],
    ];
    const members = () =>
      Promise.all(
        groups.map(async ([dn, type]) => (await slapd.read(dn, type)).map((each) => each.toLowerCase()).sort()),
      );
    const before = await members();
    const { look, change, cwd } = deskAt(slapd.entry());
    const doctor = await look("doctor");
    expect(doctor.status, doctor.output).toBe(0);
    expect((await look("inspect", "alice")).json.verdict).toBe("open");
    expect(await members()).toEqual(before);

    const connection = await slapd.bind(alice.dn, alice.password);
    const fight = fightBack(...movesOf(connection, alice));
    const closed = await change("offboard", "alice");
    expect(await fight.stop()).toBeGreaterThan(0);
    expectVerdict(closed, "closed");
    expect(targetOf(closed).notes.join()).toMatch(/connection \d+ from 127.* is still open/);

    for (const move of movesOf(connection, alice)) await expect(move()).rejects.toThrow();
    await expect(edit(connection, groups[0][0], "add", { member: alice.dn })).rejects.toThrow();
    for (const tried of [alice.password, "Fought-back-1", "!"]) {
      for (const dn of [alice.dn, moved(alice)]) expect(await slapd.canBind(dn, tried)).toBe(false);
    }
    expect(await slapd.read(moved(alice), "sshPublicKey")).toEqual([]);
    expect(await members()).toEqual([[malice.dn], [""], [""], [malice.dn], ["malice"]]);
    expect(await slapd.canBind(malice.dn, malice.password)).toBe(true);
    expect(await slapd.read(malice.dn, "sshPublicKey")).toEqual([malice.key]);
    expectVerdict(await look("verify"), "closed");
    const kept = readFileSync(join(cwd, ".sessctl/journal.db"), "latin1") + closed.output;
    for (const secret of [alice.password, "Fought-back-1", password]) expect(kept).not.toContain(secret);

    const early = await change("restore", "alice");
    expect([early.status, early.stderr]).toEqual([2, expect.stringContaining("would revive a way in")]);
    await connection.unbind();
    const restored = await change("restore", "alice");
    expect(restored.status, restored.output).toBe(0);
    expect(await members()).toEqual(before);
    if (overlays) expect(await slapd.read(alice.dn, "memberOf")).toHaveLength(2);
    expect(await slapd.canBind(alice.dn, alice.password)).toBe(false);
    await edit(slapd.admin, alice.dn, "replace", { userPassword: "Given-anew-2" });
    expect(await slapd.canBind(alice.dn, "Given-anew-2")).toBe(true);
  });

  test("without moveTo, a bound connection is an exposure, and what it puts back is found", async () => {
    const bob = await slapd.addPerson("bob", overlays ? {} : { userPassword: ["Secret-of-bob", "A-second-one"] });
    const connection = await slapd.bind(bob.dn, bob.password);
    const { look, change } = deskAt(slapd.entry({ moveTo: undefined }));
    const first = await change("offboard", "bob");
    expectVerdict(first, "open");
    expect(codesOf(first)).toEqual(["connection"]);
    for (const old of [bob.password, "A-second-one"]) expect(await slapd.canBind(bob.dn, old)).toBe(false);

    await edit(connection, bob.dn, "replace", { userPassword: "Fought-back-1", sshPublicKey: bob.key });
    // A new password lifts pwdAccountLockedTime, but not pwdEndTime.
    expect(await slapd.canBind(bob.dn, "Fought-back-1")).toBe(!overlays);
    await connection.unbind();
    expectVerdict(await look("verify"), "open");
    expect((await look("audit")).json.findings.map(({ code }) => code)).toContain("came-back");
    expectVerdict(await change("verify", "--fix"), "closed");
    expect(await slapd.canBind(bob.dn, "Fought-back-1")).toBe(false);
    expect(await slapd.read(bob.dn, "sshPublicKey")).toEqual([]);
  });

  test("contain keeps her groups under the new DN, where a later offboard finds them", async () => {
    const carol = await slapd.addPerson("carol");
    const group = await slapd.addGroup("sales", { member: carol.dn });
    const { change } = deskAt(slapd.entry());
    expectVerdict(await change("contain", "carol"), "closed");
    expect(await slapd.read(group, "member")).toEqual([moved(carol)]);
    if (overlays) expect(await slapd.read(moved(carol), "memberOf")).toEqual([group]);
    expectVerdict(await change("offboard", "carol"), "closed");
    expect(await slapd.read(group, "member")).toEqual([""]);
    expect(await slapd.read(moved(carol), "memberOf")).toEqual([]);
  });
});

describe("traps", () => {
  let slapd: Awaited<ReturnType<typeof startSlapd>>;
  beforeAll(async () => {
    slapd = await startSlapd({ tls: true });
  });
  afterAll(() => slapd.stop());

  test("source names and fingerprints stay as journals have them", async () => {
    const dn = `uid=gold,${PEOPLE}`;
    const attributes = { uid: "gold", cn: "g", sn: "g", userPassword: "Secret", sshPublicKey: "ssh-ed25519 AAAA g" };
    const entryUUID = "00000000-0000-1000-8000-000000000002";
    const relax = new Control("1.3.6.1.4.1.4203.666.5.12", { critical: true });
    await slapd.admin.add(dn, { objectClass: ["inetOrgPerson", "ldapPublicKey"], entryUUID, ...attributes }, relax);
    await slapd.addGroup("golden", { member: dn });
    const { look } = operator({ apps: { directory: slapd.entry() } }, { SESSCTL_JOURNAL_KEY: JOURNAL_KEY });
    const lines = targetOf(await look("inspect", "gold")).holdings.map(
      (each) => `${each.source} ${each.kind} ${each.fingerprint}\n`,
    );
    await expect(lines.sort().join("")).toMatchFileSnapshot("../../profiles/golden/ldap.txt");
  });

  test("a lock that a missing policy ignores leaves no password to bind with", async () => {
    const dave = await slapd.addPerson("dave", { pwdPolicySubentry: `cn=missing,${BASE}` });
    expectVerdict(await deskAt(slapd.entry()).change("offboard", "dave"), "closed");
    expect(await slapd.read(moved(dave), "userPassword")).toEqual([]);
    expect(await slapd.canBind(moved(dave), dave.password)).toBe(false);
  });

  test("a policy that limits people's own changes does not stop the closure, and restore keeps an end date", async () => {
    const strict = { pwdSafeModify: "TRUE", pwdMinAge: "86400", pwdAllowUserChange: "FALSE", pwdLockout: "TRUE" };
    const erin = await slapd.addPerson("erin", { pwdEndTime: "20990101000000Z" });
    await edit(slapd.admin, POLICY, "add", strict);
    onTestFinished(() => edit(slapd.admin, POLICY, "delete", strict));
    const { change } = deskAt(slapd.entry());
    expectVerdict(await change("offboard", "erin"), "closed");
    expect((await change("restore", "erin")).status).toBe(0);
    expect(await slapd.read(erin.dn, "pwdEndTime")).toEqual(["20990101000000Z"]);
  });

  test("names stay text in filters and DNs", async () => {
    const name = "o'b,r*(é)\\";
    const odd = await slapd.addPerson(name, {}, `uid=o'b\\,r*(é)\\5C,${PEOPLE}`);
    const [other, group] = [await slapd.addPerson("o'brien"), await slapd.addGroup("odd", { member: odd.dn })];
    const { change } = deskAt(slapd.entry());
    for (const pattern of ["*", "o'b*", "x)(uid=*"]) expect((await change("offboard", pattern)).status).toBe(2);
    expectVerdict(await change("offboard", name), "closed");
    expect(await slapd.read(group, "member")).toEqual([""]);
    expect((await change("restore", name)).status).toBe(0);
    expect(await slapd.read(odd.dn, "memberOf")).toEqual([group]);
    expect(await slapd.canBind(other.dn, other.password)).toBe(true);
  });

  test("a colleague's uid in her own entry does not cost him his groups", async () => {
    await slapd.addPerson("frank");
    await slapd.addPerson("gina", { uid: ["gina", "frank"] });
    const group = await slapd.addGroup("dev", {
      objectClass: "posixGroup",
      gidNumber: "51",
      memberUid: ["frank", "gina"],
    });
    expectVerdict(await deskAt(slapd.entry()).change("offboard", "gina"), "closed");
    expect(await slapd.read(group, "memberUid")).toEqual(["frank"]);
  });

  test("a newcomer at a leaver's DN keeps what is theirs, and can leave in turn", async () => {
    const { look, change } = deskAt(slapd.entry());
    await slapd.addPerson("hal");
    expectVerdict(await change("offboard", "hal"), "closed");
    const hal = await slapd.addPerson("hal", { mail: "hal2@example.test" });
    const group = await slapd.addGroup("new", { member: hal.dn });
    const unix = await slapd.addGroup("new-unix", { objectClass: "posixGroup", gidNumber: "52", memberUid: "hal" });
    expectVerdict(await change("verify", "--fix"), "closed");
    expect([await slapd.read(group, "member"), await slapd.read(unix, "memberUid")]).toEqual([[hal.dn], ["hal"]]);
    expectVerdict(await change("offboard", "hal2@example.test"), "closed");
    expect([await slapd.read(group, "member"), await slapd.read(unix, "memberUid")]).toEqual([[""], []]);
    expect(await slapd.canBind(hal.dn, hal.password)).toBe(false);
    expectVerdict(await look("verify"), "closed");
    expect((await change("restore", "hal2@example.test")).status).toBe(0);
    expect([await slapd.read(group, "member"), await slapd.read(hal.dn, "description")]).toEqual([[hal.dn], []]);
  });

  test("its own login is never closed, and system and service accounts need --force", async () => {
    const own = await slapd.addPerson("operator");
    const unix = {
      objectClass: ["inetOrgPerson", "ldapPublicKey", "posixAccount"],
      gidNumber: "0",
      homeDirectory: "/",
    };
    const root = await slapd.addPerson("root", { ...unix, uidNumber: "0" });
    await slapd.admin.add(`uid=wiki,${PEOPLE}`, {
      objectClass: ["account", "simpleSecurityObject"],
      userPassword: "w",
    });
    const self = await deskAt(slapd.entry({ bindDn: own.dn.toUpperCase(), bindPassword: own.password })).change(
      "offboard",
      "operator",
      "--force",
    );
    expect([self.status, self.stderr]).toEqual([2, expect.stringContaining("sessctl itself signs in")]);
    const { change } = deskAt(slapd.entry());
    expect((await change("offboard", "root")).stderr).toContain("a system account");
    expect((await change("offboard", "wiki")).stderr).toContain("a service account");
    expect(await slapd.canBind(root.dn, root.password)).toBe(true);
    expectVerdict(await change("offboard", "root", "--force"), "closed");
  });

  test("revoke takes keys and leaves the password", async () => {
    const ida = await slapd.addPerson("ida");
    const revoked = await deskAt(slapd.entry()).change("revoke", "--user", "ida", "--tokens");
    expectVerdict(revoked, "closed");
    expect(await slapd.read(ida.dn, "sshPublicKey")).toEqual([]);
    expect(await slapd.canBind(ida.dn, ida.password)).toBe(true);
  });

  test("an app's exposure for the directory settles itself, where the config says that it is this one", async () => {
    await slapd.addPerson("alice");
    const options = { authBackends: ["django_auth_ldap.backend.LDAPBackend"] };
    const { app, configure, change, look } = sample("django", { entry: { options } });
    const exposures = (result) => result.json.apps[0].targets[0].exposures.map(({ id }) => id);
    const linked = { apps: { app: { ...app, providers: { ldap: "directory" } }, directory: slapd.entry() } };
    configure(linked);
    expect(exposures(await change("offboard", "alice", "--app", "app"))).toEqual(["app/sso/ldap/2"]);
    expect(exposures(await look("verify", "alice"))).toEqual(["app/sso/ldap/2"]);
    expectVerdict(await change("offboard", "alice"), "closed");
    expectVerdict(await look("verify"), "closed");
    expect((await look("report", "last")).status).toBe(0);

    configure({ apps: { app, directory: slapd.entry() } });
    expect(exposures(await look("verify"))).toEqual(["app/sso/ldap/2"]);
    configure(linked);
    await edit(slapd.admin, moved({ name: "alice" }), "add", { userPassword: "Back-again-3" });
    expect(exposures(await look("verify"))).toEqual(["app/sso/ldap/2"]);
  });

  test("review names her groups, and whose knows her key", async () => {
    const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGq0cFqvXnT1dYbVwq1v6m0m8Zx0b3yQ2cP7rJkLmN4o kim@laptop";
    await slapd.addGroup("finance", { member: (await slapd.addPerson("kim", { sshPublicKey: key })).dn });
    const { cwd, look } = deskAt(slapd.entry());
    expect(rightsIn(await look("review"), "kim")).toEqual([expect.stringContaining("finance")]);
    const whose = await sessctl(["whose"], { cwd, input: key });
    expect([whose.status, whose.stdout]).toEqual([0, expect.stringContaining("kim")]);
  });

  test("a run that stopped between the move and the groups is finished by the next, and can be undone", async () => {
    const lee = await slapd.addPerson("lee");
    const group = await slapd.addGroup("left", { member: lee.dn });
    const connection = await slapd.bind(lee.dn, lee.password);
    await slapd.admin.modifyDN(lee.dn, moved(lee));
    const { change } = deskAt(slapd.entry());
    expect(codesOf(await change("contain", "lee"))).toEqual(["connection"]);
    expectVerdict(await change("offboard", "lee"), "closed");
    expect(await slapd.read(group, "member")).toEqual([""]);
    await connection.unbind();
    expect((await change("restore", "lee")).status).toBe(0);
    expect(await slapd.read(group, "member")).toEqual([lee.dn]);
  });

  test.each(["", "?sslmode=disable"])(
    "a connection that was cut is bound anew, and not left anonymous (%s)",
    async (query) => {
      const sockets = [];
      const relay = createServer((near) => {
        const far = connect(slapd.port, "127.0.0.1");
        sockets.push(near.on("error", Boolean), far.on("error", Boolean));
        near.pipe(far).pipe(near);
      });
      const port = await freePort();
      relay.listen(port, "127.0.0.1");
      const server = new LdapServer(`ldap://127.0.0.1:${port}${query}`, ".", { dn: SERVICE, password });
      onTestFinished(() => server.close().then(() => void relay.close()));
      expect(await server.read(PEOPLE, [])).toBeDefined();
      for (const socket of sockets) socket.destroy();
      expect(await server.read(PEOPLE, []).catch(() => server.read(PEOPLE, []))).toBeDefined();
    },
  );

  test("TLS is checked against the CA, over ldaps and StartTLS", async () => {
    const doctor = (server) => deskAt({ ...slapd.entry(), server }).look("doctor");
    for (const url of [slapd.secureUrl, slapd.url]) expect((await doctor(`${url}?ca=${slapd.ca}`)).status).toBe(0);
    for (const url of [slapd.secureUrl, `${slapd.url}?sslmode=verify-full`]) {
      expect((await doctor(url)).output).toContain("its TLS certificate was not accepted");
    }
  });

  test("init sets it up from an address, and keeps the password apart", async () => {
    const cwd = tempFolder("init");
    const server = `${slapd.secureUrl}?ca=${slapd.ca}`;
    const init = (...options) => sessctl(["init", server, ...options.flatMap((each) => ["--option", each])], { cwd });
    expect((await init()).stderr).toContain("--option bindDn");
    const wrong = await init(`bindDn=${SERVICE}`, "bindPassword=wrong");
    expect([wrong.status, wrong.stderr]).toEqual([3, expect.stringContaining("were not accepted")]);
    const added = await init(`bindDn=${SERVICE}`, `bindPassword=${password}`, `moveTo=${FORMER}`);
    expect(added.status, added.output).toBe(0);
    expect(added.output + readFileSync(join(cwd, "sessctl.yaml"), "utf8")).not.toContain(password);
    expect(statSync(join(cwd, ".sessctl/ldap.bindPassword.secret")).mode & 0o777).toBe(0o600);
    await slapd.addPerson("jo");
    expect((await sessctl(["offboard", "jo", "--yes", "--settle", "0s"], { cwd })).status).toBe(0);
  });
});

test("plain text goes to another host only where the URL declares it", async () => {
  const slapd = await ownServer({});
  // This is loopback, in a spelling that sessctl does not know as this host.
  const doctor = (query) => deskAt({ ...slapd.entry(), server: `ldap://127.1:${slapd.port}${query}` }).look("doctor");
  await slapd.addPerson("alice");
  expect((await doctor("")).output).toContain("offers no TLS");
  expect((await doctor("?sslmode=disable")).status).toBe(0);
});

test("searches go on past the server's size limit, for people, groups and connections", async () => {
  const slapd = await ownServer({});
  const people = [];
  for (let number = 0; number < 520; number++) people.push(await slapd.addPerson(`p${number}`));
  for (const { name } of people) await slapd.addGroup(name, { member: [people[519].dn, people[0].dn] });
  for (const { dn, password } of people) await slapd.bind(dn, password);
  const { look, change } = deskAt(slapd.entry({ moveTo: undefined }));
  const audit = await look("audit");
  expect(audit.json.apps[0], audit.output).toMatchObject({ accounts: 520, errors: [] });
  const result = await change("offboard", "p519");
  expect(targetOf(result).steps.find(({ source }) => source === "groups")).toMatchObject({
    removed: 520,
    remaining: 0,
  });
  expect(codesOf(result)).toEqual(["connection"]);
  expect(await slapd.read(`cn=p519,${GROUPS}`, "member")).toEqual([people[0].dn]);
});

test.each([
  ["userPassword", "attrs=userPassword", "auth"],
  ["userPassword", "attrs=userPassword", "search"],
  ["sshPublicKey", "attrs=sshPublicKey", "none"],
  ["pwdEndTime", "attrs=pwdEndTime", "none"],
  ["member", "attrs=member", "none"],
  ["the members", `dn.children="${GROUPS}"`, "none"],
])("%s that it may not read (%s, %s) is unknown", async (what, rule, level) => {
  const slapd = await ownServer({ access: [`access to ${rule} by dn.exact="${SERVICE}" ${level} by * break`] });
  await slapd.addGroup("staff", { member: (await slapd.addPerson("alice")).dn });
  const { look, change } = deskAt(slapd.entry());
  expect((await look("doctor")).output).toContain(`no right to read ${what}`);
  const result = await change("offboard", "alice");
  expectVerdict(result, "unknown");
  expect(result.json.apps[0].errors.join()).toContain(`no right to read ${what}`);
});

test("a login that may only read: doctor names each edit, and connections that it may not see are unknown", async () => {
  const slapd = await ownServer({ access: [`access to * by dn.exact="cn=reader,${BASE}" read by * break`] });
  const alice = await slapd.addPerson("alice");
  await slapd.addGroup("staff", { member: alice.dn });
  await slapd.admin.add(`cn=reader,${BASE}`, {
    objectClass: ["applicationProcess", "simpleSecurityObject"],
    userPassword: "r",
  });
  const { look } = deskAt(slapd.entry({ bindDn: `cn=reader,${BASE}`, bindPassword: "r" }));
  const ids = (await look("doctor")).json.apps[0].findings.map(({ id }) => id.replace("directory/", ""));
  const edits = ["place", "enabled", "groups", "password", "keys"].map((source) => `write/${source}`);
  expect(ids).toEqual(expect.arrayContaining([...edits, "source/connections"]));
  expectVerdict(await look("inspect", "alice"), "unknown");
  expect(await slapd.canBind(alice.dn, alice.password)).toBe(true);
});

test("with no monitor database, only moveTo answers for connections", async () => {
  const slapd = await ownServer({ monitor: false });
  await Promise.all(["alice", "bob"].map((name) => slapd.addPerson(name)));
  expectVerdict(await deskAt(slapd.entry()).change("offboard", "alice"), "closed");
  expect(codesOf(await deskAt(slapd.entry({ moveTo: undefined })).change("offboard", "bob"))).toEqual(["connections"]);
  await slapd.addPerson("carol", {}, moved({ name: "carol" }));
  expect(codesOf(await deskAt(slapd.entry()).change("offboard", "carol"))).toEqual(["connections"]);
});
