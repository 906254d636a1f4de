// Closing a person on a real host: every way in is replayed against sshd, while malice keeps hers.
import { join } from "node:path";
import { expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { tempFolder, waitFor } from "../../support/process.ts";
import { newKey } from "../support/host.ts";
import { exposuresIn, scene } from "./scene.ts";

const JOBS = "echo '* * * * * true' | crontab -; echo true | at now + 1 hour 2>/dev/null; tmux new -d sleep 600";

test("offboard ends every way in, none comes back with the account, and restore returns the rights", async () => {
  const { host, alice, malice, stateOf, change, look, cwd } = await scene({}, "-G sudo,staff -e 2099-01-01");
  const second = await newKey("bob@laptop");
  await host.authorize("alice", second.line, "authorized_keys2");
  await host.sh(`useradd -m -s /bin/bash deploy
    printf '%s\\n' 'alice ALL=(ALL) NOPASSWD: ALL' 'malice ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/alice
    echo 'alice ALL=(root) /usr/bin/id' >>/etc/sudoers`);
  await host.authorize("root", `from="127.0.0.1",command="echo a b" ${alice.key.line.replace("alice@", "other@")}`);
  await host.authorize("deploy", `${malice.key.line}\n${second.line}`);
  const socket = join(tempFolder("mux"), "s");
  const hers = [
    alice.byPassword,
    alice.byKey,
    host.keyLogin("alice", second, "second file"),
    host.keyLogin("root", alice.key),
    host.keyLogin("deploy", second),
    await host.connect("alice", alice.key, `${JOBS}; sudo sleep 601 &`, "-M", "-S", socket),
    await host.connect("deploy", second),
    {
      name: "shared connection",
      works: async () =>
        (await host.run(["ssh", "-F", "/dev/null", "-S", socket, "-o", "ProxyCommand=false", "x", "true"])).exitCode ===
        0,
    },
    { name: "root process", works: async () => (await host.sh("pgrep -xf 'sleep 601' || true")) !== "" },
  ];
  const tunnel = host.run(host.sshAs("alice", alice.key, "-N"));
  await waitFor(async () => (await host.sh("pgrep -c -U alice -x sshd")) === "2");
  const theirs = [
    malice.byPassword,
    malice.byKey,
    host.keyLogin("deploy", malice.key),
    await host.connect("malice", malice.key, JOBS),
    await host.connect("deploy", malice.key),
  ];
  const rightsOf = () =>
    host.sh(
      "getent passwd alice; getent shadow alice | cut -d: -f8; id -Gn alice | xargs -n1 | sort; cat /etc/sudoers /etc/sudoers.d/alice",
    );
  const [rights, before] = [await rightsOf(), await stateOf("malice")];
  const hash = await host.sh("getent shadow alice | cut -d: -f2");
  expect(await working(hers)).toEqual(hers.map(({ name }) => name));

  const untouched = await stateOf("alice");
  expect((await change("offboard", "alice", "--dry-run")).json.dryRun).toBe(true);
  expect(await stateOf("alice")).toBe(untouched);

  const offboarded = await change("offboard", "alice");
  expect([offboarded.status, offboarded.json.verdict], offboarded.output).toEqual([0, "closed"]);
  expect(await working(hers)).toEqual([]);
  expect((await tunnel).exitCode).toBe(255);
  expect(
    await host.sh("pgrep -U alice || true; atq | awk '{ print $NF }'; ls /var/spool/cron/crontabs; id -Gn alice"),
  ).toBe("malice\nmalice\nalice");
  expect(await host.sh("sudo -l -U alice")).toContain("not allowed");
  expect(await host.sh("cat /var/backups/sessctl/alice.1002/crontab.*")).toContain("* * * * * true");
  expect(await host.sh("stat -c '%U %a' ~deploy/.ssh/authorized_keys")).toBe("deploy 600");
  expect((await host.run(["grep", "-rqF", hash, cwd])).exitCode).toBe(1);
  expect((await look("verify")).status).toBe(0);

  await host.reEnable("alice");
  await host.sh("usermod -U alice");
  expect(await working(hers)).toEqual([]);
  await host.authorize("root", alice.key.line);
  expect((await look("verify")).status).toBe(1);
  expect((await change("verify", "--fix")).status).toBe(0);
  expect(await host.keyLogin("root", alice.key).works()).toBe(false);

  const restored = await change("restore", "alice");
  expect(restored.status, restored.output).toBe(0);
  expect(await rightsOf()).toBe(rights);
  expect(await working(hers)).toEqual([]);
  expect(await working(theirs)).toEqual(theirs.map(({ name }) => name));
  expect(await stateOf("malice")).toBe(before);
});

test("a connection that fights back, as herself and through sudo, is cut and its work undone", async () => {
  const { host, alice, malice, change, look } = await scene();
  const spare = await newKey();
  await host.sh("echo 'alice ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/alice");
  const fight = `trap '' HUP TERM PIPE
    (while :; do echo '${spare.line}' >.ssh/authorized_keys2; chmod 500 .ssh; echo '* * * * * true' | crontab -; sleep 0.05; done) &
    sudo sh -c "while :; do usermod -e '' -s /bin/bash -aG sudo alice; echo alice:Correct-horse-alice-7 | chpasswd -c SHA256; sleep 0.05; done" &
    setsid perl -e 'while (1) { exit if fork; select undef, undef, undef, 0.005 }' &`;
  const hers = [
    alice.byPassword,
    alice.byKey,
    host.keyLogin("alice", spare),
    await host.connect("alice", alice.key, fight),
  ];
  await waitFor(() => hers[2].works());

  const { status, output } = await change("offboard", "alice");
  expect(status, output).toBe(0);
  expect(await host.sh("ps -eo stat=,luid= | grep '^[^Z].* 1002$' || true")).toBe("");
  expect((await look("verify")).status).toBe(0);
  await host.reEnable("alice");
  expect(await working([...hers, malice.byKey])).toEqual(["key as malice"]);
});

test("a root process that she has detached, and a key file changed during her session, are reported", async () => {
  const { host, alice, change, look } = await scene();
  await host.sh("echo 'alice ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/alice");
  const planted = `sleep 0.1; echo '${(await newKey()).line}' | sudo tee -a /root/.ssh/authorized_keys`;
  await host.connect("alice", alice.key, `sudo setsid -f sleep 602 >/dev/null 2>&1; ${planted}`);
  const offboarded = await change("offboard", "alice");
  expect([offboarded.status, exposuresIn(offboarded)]).toEqual([1, ["keys-changed", "process"]]);
  await host.sh(/kill -KILL [\d ]+/.exec(offboarded.stdout)[0]);
  expect(exposuresIn(await look("verify"))).toEqual(["keys-changed"]);
});

test("without sshd's log, a connection to a shared account is reported and left, since it may be a colleague's", async () => {
  const { host, alice, change } = await scene();
  await host.sh("useradd -m -s /bin/bash deploy");
  await host.authorize("deploy", alice.key.line);
  const connection = await host.connect("deploy", alice.key);
  await host.sh(": >/var/log/auth.log");
  expect(exposuresIn(await change("offboard", "alice"))).toEqual(["connection"]);
  expect(await connection.works()).toBe(true);
});

test("what she has left running as a shared account is reported, and a container with her uid is left running", async () => {
  const { host, alice, change } = await scene();
  await host.sh(`useradd -m -s /bin/bash deploy
    setsid -f unshare -pf setpriv --reuid 1002 --regid 1002 --clear-groups sleep 603 >/dev/null 2>&1`);
  await host.authorize("deploy", alice.key.line);
  const connections = [
    await host.connect("deploy", alice.key, "tmux new -d sleep 600"),
    await host.connect("alice", alice.key),
  ];
  expect(exposuresIn(await change("offboard", "alice"))).toEqual(["process", "process"]);
  expect(await working(connections)).toEqual([]);
  expect(await host.sh("pgrep -cxf 'sleep 603'")).toBe("1");
});

test("a primary group of sudo goes, an empty or locked password dies, and a shared rule is reported", async () => {
  const { host, stateOf, change } = await scene({ sshdConfig: "UsePAM no" }, "-g sudo");
  await host.addUser("carol");
  await host.sh(`passwd -d alice; passwd -l carol
    printf '%s\\n' 'User_Alias OPS = carol, malice' 'OPS ALL=(ALL) ALL' >/etc/sudoers.d/ops`);
  const before = await stateOf("malice");
  expect((await change("offboard", "alice")).status).toBe(0);
  expect(exposuresIn(await change("offboard", "carol"))).toEqual(["shared-sudo-rule"]);
  expect(await host.sh("id -Gn alice; getent shadow alice carol | cut -d: -f2")).toBe("nogroup\n!\n!");
  expect(await stateOf("malice")).toBe(before);

  expect((await change("restore", "alice")).status).toBe(0);
  const key = await newKey();
  await host.authorize("alice", key.line);
  expect([await host.sh("id -gn alice"), await host.keyLogin("alice", key).works()]).toEqual(["sudo", true]);
});

test("an at job that fell due while she was expired goes, and so does sudo's time stamp", async () => {
  const { host, change } = await scene();
  await host.sh(`usermod -e 2000-01-01 alice; cd /; runuser -u alice -- sh -c 'echo true | at now' 2>/dev/null
    mkdir -p /run/sudo/ts; touch /run/sudo/ts/alice /run/sudo/ts/malice`);
  await waitFor(async () => (await host.sh("atq")).includes("= alice"));
  expect((await change("offboard", "alice")).status).toBe(0);
  expect(await host.sh("atq; ls /run/sudo/ts")).toBe("malice");
});

test("contain leaves the rights, and revoke ends one connection or everybody's without touching a service", async () => {
  const { host, alice, malice, change, look } = await scene({}, "-G staff");
  const [first, second] = [await host.connect("malice", malice.key, JOBS), await host.connect("malice", malice.key)];
  const { holdings } = (await look("inspect", "malice")).json.apps[0].targets[0];
  const session = holdings.find(({ label }) => label?.startsWith("sshd"));
  expect((await change("revoke", "--fingerprint", session.fingerprint)).status).toBe(0);
  expect(await working([first, second])).toHaveLength(1);
  await change("revoke", "--all");
  expect(await working([first, second, malice.byKey])).toEqual(["key as malice"]);
  expect(await host.sh("pgrep -c -U malice tmux; ls /var/spool/cron/crontabs")).toBe("1\nmalice");

  const hers = [alice.byKey, await host.connect("alice", alice.key)];
  expect((await change("contain", "alice")).status).toBe(0);
  expect([await working(hers), await host.sh("id -Gn alice")]).toEqual([[], "alice staff"]);
});

test("an account from a directory loses its keys, groups and sessions, and the directory is named", async () => {
  const { host, change, look } = await scene();
  const key = await newKey();
  await host.sh(`echo 'dora:x:5000:100::/home/dora:/bin/bash' >/var/lib/extrausers/passwd
    echo 'dora:*:19000::::::' >/var/lib/extrausers/shadow
    sed -i -E 's/^(passwd|shadow):.*/& extrausers/' /etc/nsswitch.conf
    install -d -o dora /home/dora; gpasswd -a dora sudo`);
  await host.authorize("dora", key.line);
  const hers = [host.keyLogin("dora", key), await host.connect("dora", key)];
  expect(exposuresIn(await change("offboard", "dora"))).toEqual(["sso"]);
  expect([await working(hers), await host.sh("id -Gn dora")]).toEqual([[], "users"]);
  expect((await look("accept", "web/sso/the-directory/5000", "--reason", "disabled there")).status).toBe(0);
  expect((await look("verify")).json.verdict).toBe("closed");
});
