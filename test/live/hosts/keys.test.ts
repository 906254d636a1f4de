// Whose a key is, where sshd looks for keys, and certificates.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";
import { waitFor } from "../../support/process.ts";
import { newKey } from "../support/host.ts";
import { configured, exposuresIn, ownHost, scene } from "./scene.ts";

test("a colleague's key and sessctl's own leave her file, and stay everywhere else", async () => {
  const { host, alice, malice, change, cwd } = await scene();
  await host.authorize("alice", `${malice.key.line}\n${host.rootKey.line}`);
  await host.authorize("root", `${malice.key.line}\n${alice.key.line}`);
  const theirs = [
    malice.byKey,
    host.keyLogin("root", malice.key),
    host.keyLogin("root", host.rootKey),
    await host.connect("root", malice.key),
  ];
  expect(exposuresIn(await change("offboard", "alice"))).toEqual(["shared-key", "shared-key"]);
  expect(exposuresIn(await change("verify", "--fix"))).toEqual(["shared-key", "shared-key"]);
  expect(await working([...theirs, host.keyLogin("root", alice.key)])).toEqual(theirs.map(({ name }) => name));
  expect(await host.sh("cat ~alice/.ssh/authorized_keys")).toBe("");

  const options = { sharedKeys: [malice.key.fingerprint, host.rootKey.fingerprint] };
  expect((await configured({ web: { ...host.entry, options } }).change("offboard", "alice")).status).toBe(0);
  await sessctl(["whose", "--revoke", "--yes", "--settle", "0s"], { cwd, input: host.rootKey.line });
  expect(await host.keyLogin("root", host.rootKey).works()).toBe(true);
});

test("where neither ssh nor sshd names the key in use, none of that account's keys is taken", async () => {
  const { host, alice } = await scene({ sshdConfig: "LogLevel QUIET" });
  await host.authorize("alice", host.rootKey.line);
  const via = ["sh", "-c", `exec ${host.entry.via.join(" ")} "$@"`, "wrapper"];
  expect(exposuresIn(await configured({ web: { profile: "linux", via } }).change("offboard", "alice"))).toEqual([
    "shared-key",
  ]);
  expect(await working([alice.byKey, host.keyLogin("root", host.rootKey)])).toEqual(["key as root"]);
});

test.each([
  ["her key file", "ln -sf /home/malice/.ssh/authorized_keys .ssh/authorized_keys"],
  ["her .ssh folder", "rm -r .ssh; ln -s /home/malice/.ssh .ssh"],
  ["a file of root's", "ln -sf /etc/backup.pub .ssh/authorized_keys"],
])("a link from %s is not followed", async (_, link) => {
  const { host, malice, stateOf, change } = await scene();
  await host.authorize("root", malice.key.line);
  await host.sh(
    `chmod -R a+rX ~malice; cp ~malice/.ssh/authorized_keys /etc/backup.pub; cd ~alice; runuser -u alice -- sh -c '${link}'`,
  );
  const state = async () => [await stateOf("malice"), await host.sh("cat /etc/backup.pub /root/.ssh/authorized_keys")];
  const before = await state();
  expect(exposuresIn(await change("offboard", "alice"))).toEqual(["shared-key-file"]);
  expect(await state()).toEqual(before);
});

test("a pipe, a link to a secret and forged lines in her files stop nothing and show nothing", async () => {
  const { host, malice, stateOf, change } = await scene();
  await host.authorize("alice", `user malice:1002:1002:1:1::::/bin/sh\nkey-file malice 0 1\t/x\t/x\nsessctl-end`);
  await host.sh("mkfifo ~alice/.ssh/authorized_keys2; ln -s /etc/shadow ~malice/.ssh/authorized_keys2");
  const before = await stateOf("malice").then((state) => state.replace(/^alice:.*\n/m, ""));
  const { status, output } = await change("offboard", "alice");
  expect([status, output.includes("$5$"), await malice.byKey.works()], output).toEqual([0, false, true]);
  expect((await stateOf("malice")).replace(/^alice:.*\n/m, "")).toBe(before);
});

test("the key files of a Match block are found, and a file that cannot be read whole is unknown", async () => {
  const { host, change } = await scene();
  const key = await newKey();
  await host.sh(`mkdir /etc/ssh/keys; echo '${key.line}' >/etc/ssh/keys/alice
    printf '%s\\n' 'Match User alice' 'AuthorizedKeysFile /etc/ssh/keys/%u' >>/etc/ssh/sshd_config
    kill -HUP $(cat /run/sshd.pid)`);
  await waitFor(host.keyLogin("alice", key).works);
  expect((await change("offboard", "alice")).status).toBe(0);
  expect(await host.sh("stat -c '%U %a %s' /etc/ssh/keys/alice")).toBe("root 644 0");

  await host.sh("yes '#' | head -c 1100000 >>/etc/ssh/keys/alice");
  const { status, output } = await change("offboard", "alice");
  expect([status, output]).toEqual([3, expect.stringContaining("larger than the limit")]);
});

test.each([
  ["a key revocation list", "ssh-keygen -qk -f /etc/ssh/revoked", []],
  ["a list of keys", "printf '# revoked' >/etc/ssh/revoked", ["used certificate"]],
  ["no list", undefined, ["certificate", "used certificate"]],
])("with %s, certificates are revoked as far as they are known, and reported", async (_, makeList, left) => {
  const authority = await newKey();
  const sshdConfig = `TrustedUserCAKeys /etc/ssh/ca.pub\n${makeList ? "RevokedKeys /etc/ssh/revoked" : ""}`;
  const { host, alice, malice, change } = await scene({ sshdConfig });
  await host.sh(`echo '${authority.line}' >/etc/ssh/ca.pub; ${makeList ?? ""}`);
  const [used, colleagues] = [await newKey(), await newKey()];
  for (const [key, id] of [
    [alice.key, "alice"],
    [used, "alice@example.test"],
    [colleagues, "malice"],
  ]) {
    await host.run(["ssh-keygen", "-s", authority.file, "-I", id, "-n", "alice,root", `${key.file}.pub`]);
  }
  const hers = [host.keyLogin("root", alice.key, "certificate"), host.keyLogin("root", used, "used certificate")];
  expect(await working([...hers, host.keyLogin("alice", used), host.keyLogin("alice", colleagues)])).toHaveLength(4);
  const connection = await host.connect("root", used);

  expect(exposuresIn(await change("offboard", "alice"))).toEqual(["certificates"]);
  expect(await working([...hers, connection])).toEqual(left);
  expect(await working([malice.byKey, host.keyLogin("root", colleagues)])).toHaveLength(2);
});

test("whose names a key's owner in every file, and revokes it there alone", async () => {
  const { host, alice, malice, cwd } = await scene();
  await host.authorize("root", alice.key.line);
  const input = readFileSync(`${alice.key.file}.pub`, "utf8");
  const { status, json } = await sessctl(["whose", "--json"], { cwd, input });
  expect([status, json.strings[0].matches.map(({ owners }) => owners[0].name)]).toEqual([0, ["alice", "alice"]]);
  expect((await sessctl(["whose", "--revoke", "--yes", "--settle", "0s"], { cwd, input })).status).toBe(0);
  expect(await working([alice.byKey, host.keyLogin("root", alice.key), alice.byPassword, malice.byKey])).toEqual([
    "password",
    "key as malice",
  ]);
});

test("hosts of one entry share what they know, and one that is down holds up no other", async () => {
  const { host, alice, malice } = await scene();
  const other = await ownHost({ rootKey: host.rootKey });
  const down = await ownHost({ rootKey: host.rootKey });
  await down.stop();
  await other.authorize("root", `${alice.key.line}\n${malice.key.line}`);
  const connection = await other.connect("root", alice.key);
  const via = host.entry.via.map((word) => (word === String(host.port) ? "%h" : word));
  const hosts = [host, other, down].map(({ port }) => String(port));
  const { change, look } = configured({ web: { profile: "linux", hosts, via } });

  const { status, json, output } = await change("offboard", "alice");
  expect([status, json.apps.map(({ app, verdict }) => [app, verdict])], output).toEqual([
    3,
    [
      [`web.${host.port}`, "closed"],
      [`web.${other.port}`, "closed"],
      [`web.${down.port}`, "unknown"],
    ],
  ]);
  expect(output).toContain("Connection refused");
  const asRoot = [other.keyLogin("root", alice.key, "hers"), other.keyLogin("root", malice.key, "theirs")];
  expect(await working([alice.byKey, connection, ...asRoot])).toEqual(["theirs"]);

  await other.authorize("root", alice.key.line);
  const verified = await look("verify", "--app", `web.${other.port}`);
  expect(verified.status, verified.output).toBe(1);
  const fixed = await change("verify", "--fix", "--app", `web.${other.port}`);
  expect([fixed.json.apps[0].verdict, await working(asRoot)], fixed.output).toEqual(["closed", ["theirs"]]);
  const restored = await change("restore", "alice", "--app", `web.${other.port}`);
  expect([restored.status, await working(asRoot)], restored.output).toEqual([0, ["theirs"]]);
  expect((await look("inspect", "malice", "--app", "web")).json.apps).toHaveLength(3);
});
