// A Linux host for tests: real sshd, sudo, cron and atd, in a root and namespaces of its own.
// The linux profile must never run against the machine itself, so give it only `host.entry`, or run it with `inside`.
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { type Credential, passwordOf } from "../../support/app.ts";
import { bin } from "../../support/cli.ts";
import { freePort, portAnswers, startProcess, tempFolder, waitFor } from "../../support/process.ts";
import { tools } from "./tools.ts";

const PROJECT = dirname(dirname(bin));
const PATH = "/usr/sbin:/usr/bin:/sbin:/bin";

export async function newKey(comment = "key") {
  const file = join(tempFolder("key"), "id");
  await execa("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", comment, "-f", file]);
  const { stdout } = await execa("ssh-keygen", ["-l", "-f", file]);
  return { file, line: readFileSync(`${file}.pub`, "utf8").trim(), fingerprint: stdout.split(" ")[1] };
}

export type Key = Awaited<ReturnType<typeof newKey>>;
export type TestHost = Awaited<ReturnType<typeof startHost>>;

/** `sshdConfig` is added to sshd's. sessctl logs in as root with `rootKey`. */
export async function startHost({ sshdConfig = "", rootKey = undefined as Key | undefined } = {}) {
  const key = rootKey ?? (await newKey("sessctl"));
  const [folder, port] = [tempFolder("host"), await freePort()];
  const script = join(PROJECT, "test/live/support/host.sh");
  const shown = [process.execPath, PROJECT, realpathSync(join(PROJECT, "node_modules"))];
  const first = await startProcess(
    "unshare",
    ["-m", "-p", "-i", "-u", "-f", "--kill-child", "sh", script, tools.hostRoot, folder, String(port), ...shown],
    { env: { PATH, ROOT_KEY: key.line, SSHD_CONFIG: sshdConfig }, ready: () => portAnswers(port) },
  );
  const namespaces = ["-t", String(first.pid), "-m", "-i", "-u", `--pid=/proc/${first.pid}/ns/pid_for_children`];
  const inside = (words: string[], options = {}) =>
    execa("nsenter", [...namespaces, ...words], { env: { PATH }, extendEnv: false, ...options });
  /** Runs a script as root on the host, without sshd. */
  const sh = async (script: string) => (await inside(["sh", "-e"], { input: script })).stdout;

  const common = [
    "-F",
    "/dev/null",
    "-p",
    String(port),
    "-o",
    "StrictHostKeyChecking=no",
    "-o",
    "UserKnownHostsFile=/dev/null",
    "-o",
    "LogLevel=ERROR",
  ];
  const withKey = ({ file }: Key) => [
    "-i",
    file,
    "-o",
    "IdentitiesOnly=yes",
    "-o",
    "IdentityAgent=none",
    "-o",
    "BatchMode=yes",
  ];
  const sshAs = (name: string, key: Key, ...options: string[]) => [
    "ssh",
    ...common,
    ...withKey(key),
    ...options,
    `${name}@127.0.0.1`,
  ];
  const run = ([program, ...args]: string[], options = {}) =>
    execa(program, args, { reject: false, input: "", ...options });
  /** A port forward needs no shell, so it is the last thing to stop working. */
  const forward = ["-W", `127.0.0.1:${port}`];
  const answers = async (words: string[], options = {}) => (await run(words, options)).stdout.startsWith("SSH-2.0");

  function keyLogin(name: string, key: Key, label = `key as ${name}`): Credential {
    return { name: label, secrets: [], leaked: () => key.line, works: () => answers(sshAs(name, key, ...forward)) };
  }

  function passwordLogin(name: string): Credential {
    const askpass = join(folder, `askpass-${name}`);
    writeFileSync(askpass, `#!/bin/sh\necho '${passwordOf(name)}'\n`, { mode: 0o700 });
    const words = [
      "ssh",
      ...common,
      "-o",
      "PubkeyAuthentication=no",
      "-o",
      "NumberOfPasswordPrompts=1",
      ...forward,
      `${name}@127.0.0.1`,
    ];
    const env = { SSH_ASKPASS: askpass, SSH_ASKPASS_REQUIRE: "force" };
    return { name: "password", secrets: [passwordOf(name)], works: () => answers(words, { env }) };
  }

  /** Logs in, runs `script`, and stays connected. It works for as long as the connection is open. */
  async function connect(name: string, key: Key, script = "", ...options: string[]): Promise<Credential> {
    const child = run([...sshAs(name, key, ...options), `${script}\necho connected; sleep 600`]);
    let [said, isOpen] = ["", true];
    child.stdout.on("data", (chunk) => (said += chunk));
    const ended = child.finally(() => (isOpen = false));
    await waitFor(() => said.includes("connected") || !isOpen, `${name} to log in`);
    if (!isOpen) throw new Error(`${name} could not log in: ${(await ended).stderr}`);
    return { name: `connection as ${name}`, secrets: [], works: async () => isOpen };
  }

  /** Adds a line to an account's key file. */
  const authorize = (name: string, line: string, file = "authorized_keys") =>
    sh(
      `cd ~${name}; mkdir -p -m 700 .ssh; cat >>.ssh/${file} <<'END'\n${line}\nEND\nchmod 600 .ssh/${file}; chown -R ${name}: .ssh`,
    );

  /** A new account with a password and a key. `flags` are useradd's. */
  async function addUser(name: string, flags = "") {
    const key = await newKey(`${name}@laptop`);
    await sh(`useradd -m -s /bin/bash ${flags} ${name}; echo '${name}:${passwordOf(name)}' | chpasswd -c SHA256`);
    await authorize(name, key.line);
    return { name, key, byKey: keyLogin(name, key), byPassword: passwordLogin(name) };
  }

  return {
    port,
    rootKey: key,
    /** For `apps:` in a config. */
    entry: { profile: "linux", via: sshAs("root", key) },
    sh,
    inside,
    sshAs,
    run,
    addUser,
    authorize,
    keyLogin,
    connect,
    /** Adds an account, and gives its password, its key and an open connection. */
    async signIn(name: string, flags = ""): Promise<Credential[]> {
      const { key, byKey, byPassword } = await addUser(name, flags);
      return [byPassword, byKey, await connect(name, key)];
    },
    /** As an administrator would, without sessctl. */
    reEnable: (name: string) => sh(`usermod -e '' -s /bin/bash ${name}`),
    stop: first.stop,
  };
}
