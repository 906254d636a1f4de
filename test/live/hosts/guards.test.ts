// What sessctl refuses on a host, the ways of reaching one, and the commands that only look.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { bin, sessctl } from "../../support/cli.ts";
import { tempFolder } from "../../support/process.ts";
import { rightsIn } from "../../support/results.ts";
import { configured, exposuresIn, scene } from "./scene.ts";

test("system and shared accounts need --force, and the account in use is refused even then", async () => {
  const { host, alice, malice, stateOf, change } = await scene();
  const service = await host.addUser("service", "-r");
  await host.addUser("deploy");
  await host.sh("echo 'malice ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/malice");
  const throughSudo = configured({
    web: { profile: "linux", via: [...host.sshAs("malice", malice.key), "sudo", "-n"] },
  });
  const before = [await stateOf("root"), await stateOf("malice")];
  for (const [run, args, why] of [
    [change, ["service"], "a system account"],
    [change, ["deploy"], "a shared account"],
    [change, ["root", "--force"], "sessctl itself is using"],
    [throughSudo.change, ["root"], "protect"],
    [throughSudo.change, ["malice", "--force"], "sessctl itself is using"],
  ]) {
    const { status, output } = await run("offboard", ...args);
    expect([status, output]).toEqual([2, expect.stringContaining(why)]);
  }
  expect((await throughSudo.change("offboard", "alice")).status).toBe(0);
  expect((await change("offboard", "service", "--force")).status).toBe(0);
  expect(await working([alice.byKey, service.byKey, malice.byKey])).toEqual(["key as malice"]);
  expect([await stateOf("root"), await stateOf("malice")]).toEqual(before);
});

test.each([
  ["another name", "userdel -r alice; useradd -m -u 1002 -s /bin/bash carol", "carol"],
  ["her name and another uid", "userdel -r alice; useradd -m -u 1003 -s /bin/bash alice", "alice"],
  ["her name and uid", "userdel -r alice; sleep 1; useradd -m -u 1002 -s /bin/bash alice", "alice"],
  ["her name, uid and home", "userdel alice; useradd -u 1002 -c 'Alice Two' -s /bin/bash alice", "alice"],
])("a new account with %s is left alone", async (_, recreate, name) => {
  const { host, change } = await scene();
  expect((await change("offboard", "alice")).status).toBe(0);
  await host.sh(`${recreate}; usermod -p hash ${name}`);
  const state = () => host.sh(`getent passwd ${name}; getent shadow ${name}`);
  const before = await state();
  await change("verify", "--fix");
  expect(await state()).toBe(before);
  await change("restore", "alice");
  expect(await state()).toBe(before);
});

test("a name full of shell syntax stays text, and two names for one uid keep their processes", async () => {
  const { host, malice, change } = await scene();
  const name = "a$(id>pwned)'b;*";
  await host.sh(`cat >>/etc/passwd <<'END'\n${name}:x:1500:100::/nonexistent:/bin/bash\nEND
    cat >>/etc/shadow <<'END'\n${name}::19000::::::\nEND
    useradd -o -u 10021 twin`);
  const { status, output } = await change("offboard", name);
  expect(status, output).toBe(0);
  expect(await host.sh("grep '^a\\$' /etc/shadow | cut -d: -f2,8; find / -xdev -name pwned")).toBe("!:1");

  const connection = await host.connect("malice", malice.key);
  expect(exposuresIn(await change("offboard", "twin"))).toEqual(["same-uid"]);
  expect(await working([connection, malice.byKey])).toHaveLength(2);
});

test("init, doctor, audit and review work over ssh, and without root the verdict is unknown", async () => {
  const { host, alice, stateOf } = await scene({}, "-G sudo");
  const before = await stateOf("alice");
  const cwd = tempFolder("config");
  const made = await sessctl(["init", "--via", host.entry.via.join(" "), "--name", "web", "--yes"], { cwd });
  expect(made.status, made.output).toBe(0);
  expect(readFileSync(join(cwd, "sessctl.yaml"), "utf8")).toContain("profile: linux");
  const checked = await sessctl(["doctor"], { cwd });
  expect(checked.status, checked.output).toBe(0);
  expect((await sessctl(["audit", "--json"], { cwd })).status).toBeLessThan(2);
  expect(rightsIn(await sessctl(["review", "--json"], { cwd }), "alice").join()).toContain("sudo");

  const { change, look } = configured({ web: { profile: "linux", via: host.sshAs("alice", alice.key) } });
  for (const { status, output } of [await look("doctor"), await change("offboard", "malice")]) {
    expect([status, output]).toEqual([3, expect.stringContaining("needs root")]);
  }
  expect(await stateOf("alice")).toBe(before);
});

test("with no via, it closes an account of the host that it runs on, but not the operator's", async () => {
  const { host, alice, malice } = await scene();
  const hers = [alice.byKey, await host.connect("alice", alice.key)];
  await host.sh(`echo 'malice ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/malice; umask 077
    echo '{ version: 1, apps: { here: { profile: linux } } }' >/root/sessctl.yaml`);
  const offboard = (name: string) =>
    host.run([
      ...host.sshAs("malice", malice.key),
      `sudo ${process.execPath} ${bin} offboard ${name} --yes --settle 0s --config /root/sessctl.yaml`,
    ]);
  expect(await offboard("malice")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("itself is using") });
  expect(await offboard("alice")).toMatchObject({ exitCode: 0 });
  expect(await working([...hers, malice.byKey])).toEqual(["key as malice"]);
});
