// What the read script printed, as values.
import { createHash } from "node:crypto";
import { groupBy, SECOND } from "../../kit/index.ts";
import { KEY_FILE_LIMIT } from "./read-script.ts";

export interface User {
  /** The uid. A second name for one uid has the name added. */
  readonly id: string;
  readonly name: string;
  readonly uid: string;
  readonly gid: string;
  /** False for an account that comes from a directory. */
  readonly isLocal: boolean;
  /** An empty password counts, and so does one that is only locked. */
  readonly hasPassword: boolean;
  /** In days since 1970, or empty. */
  readonly expiry: string;
  readonly shell: string;
  /** Its full name and the birth of its home folder, which a namesake is unlikely to share. */
  readonly stamp?: string;
}

export interface Key {
  readonly type: string;
  readonly base64: string;
  /** As `ssh-keygen -l` prints it. */
  readonly fingerprint: string;
  readonly isAuthority: boolean;
}

export interface KeyFile {
  readonly account: string;
  readonly path: string;
  readonly realPath: string;
  readonly folderOwner: string;
  readonly isWhole: boolean;
  readonly keys: readonly Key[];
}

export interface Process {
  readonly pid: string;
  readonly parent: string;
  readonly uid: string;
  /** The account that logged in, which `sudo` and `su` do not change. */
  readonly loginUid?: string;
  /** In another pid namespace, where the same uid may be somebody else. */
  readonly isContained: boolean;
  readonly ticks: string;
  /** By the host's clock. */
  readonly startedAt: number;
  /** The kernel's number for its login. */
  readonly auditSession?: string;
  readonly name: string;
}

/** A line of sshd's log. */
export interface Login {
  readonly account: string;
  readonly peer: string;
  readonly fingerprint?: string;
  readonly certificateId?: string;
}

export type Snapshot = ReturnType<typeof parseSnapshot>;

const UNSET = ["-", "4294967295"];

export function parseSnapshot(output: string) {
  const lines = output.split("\n").map((line) => cut(line, " "));
  const byWord = groupBy(lines, ([word]) => word);
  const all = (word: string): string[] => (byWord.get(word) ?? []).map(([, rest]) => rest).filter(Boolean);
  const fields = (word: string, separator = " "): string[][] => all(word).map((line) => line.split(separator));
  const [time = "", uptime = "", hertz = "", boot = ""] = fields("time")[0] ?? [];
  const [pid = "", sudoUid] = fields("self")[0] ?? [];
  const [format, listPath = ""] = cut(all("revocation-list")[0] ?? "", " ");
  const startOf = (ticks: string): number => Math.round((+time - +uptime + +ticks / +hertz) * SECOND);
  return {
    time: Number(time) * SECOND,
    boot,
    self: { pid, sudoUid },
    firstPersonalUid: Number(all("uid-min")[0] ?? 1000),
    users: usersOf(fields("user", ":"), new Map(all("born").map((line) => cut(line, " ").reverse() as Pair))),
    groups: fields("group", ":").map(([name = "", gid = "", members = ""]) => ({
      name,
      gid,
      members: members.split(","),
    })),
    /** By `NAME.UID`; each line is a word and the rest. */
    records: groupBy(
      all("record").map((line) => cut(line, " ")),
      ([folder]) => folder,
    ),
    processes: processesOf(fields("process"), pid, startOf),
    crontabs: all("crontab"),
    lingering: all("linger"),
    atJobs: fields("at").map(([job = "", name = ""]) => ({ job, name })),
    sudoers: all("sudoers").map((line) => cut(line, "\t")),
    maySudo: all("may-sudo"),
    keyFiles: keyFilesOf(lines),
    sshd: fields("sshd").map(([account = "", setting = "", ...value]) => ({
      account,
      setting,
      value: value.join(" "),
    })),
    revocationList: listPath ? { path: listPath, isKrl: format === "krl" } : undefined,
    revoked: all("revoked").map(
      (line) => keyIn(line)?.fingerprint ?? fingerprintOf(Buffer.from(line.slice(0, 64), "hex")),
    ),
    connections: all("socket").map(connectionOf),
    logins: all("login").flatMap(loginOf),
    certified: all("certified").flatMap(loginOf),
    failures: all("failure"),
  };
}

type Pair = [string, string];

export function cut(text: string, separator: string): Pair {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

/** Options may come before the key, and a quoted one may hold anything. The comment proves nothing. */
export function keyIn(line: string): Key | undefined {
  const words: string[] = line.match(/(?:"(?:\\"|[^"])*"|\S)+/g) ?? [];
  const at = words.slice(0, 2).findIndex((word, index) => isKeyOfType(words[index + 1], word));
  if (at < 0) return undefined;
  const [type = "", base64 = ""] = words.slice(at);
  const fingerprint = fingerprintOf(createHash("sha256").update(base64, "base64").digest());
  return { type, base64, fingerprint, isAuthority: at === 1 && /(^|,)cert-authority(,|$)/i.test(words[0] ?? "") };
}

function isKeyOfType(base64: string | undefined, type: string): boolean {
  return /^(ssh|ecdsa|sk|rsa|webauthn)-[\w@.-]+$/.test(type) && /^AAAA[A-Za-z\d+/]{20,}=*$/.test(base64 ?? "");
}

function fingerprintOf(digest: Buffer): string {
  return `SHA256:${digest.toString("base64").replace(/=+$/, "")}`;
}

function usersOf(rows: readonly string[][], births: ReadonlyMap<string, string>): User[] {
  const seen = new Set<string>();
  return rows.map(([name = "", uid = "", gid = "", local, password, expiry = "", fullName, home = "", shell = ""]) => {
    const id = seen.has(uid) ? `${uid}-${name}` : uid;
    seen.add(uid);
    const stamp = Number(births.get(home)) > 0 ? `${births.get(home)} ${fullName}`.trim() : undefined;
    return { id, name, uid, gid, isLocal: local === "1", hasPassword: password === "1", expiry, shell, stamp };
  });
}

function processesOf(rows: readonly string[][], self: string, startOf: (ticks: string) => number): Process[] {
  const ownNamespace = rows.find(([pid]) => pid === self)?.[4];
  return rows.map(
    ([pid = "", parent = "", uid = "", login = "-", namespace, ticks = "", session = "-", name = ""]) => ({
      pid,
      parent,
      uid,
      loginUid: UNSET.includes(login) ? undefined : login,
      isContained: namespace !== "-" && namespace !== ownNamespace,
      ticks,
      startedAt: startOf(ticks),
      auditSession: UNSET.includes(session) ? undefined : session,
      name,
    }),
  );
}

function keyFilesOf(lines: readonly Pair[]): KeyFile[] {
  const files: { head: string; said: Pair[] }[] = [];
  for (const [word, rest] of lines) {
    if (word === "key-file") files.push({ head: rest, said: [] });
    if (word === "in-file") files.at(-1)?.said.push(cut(rest, " "));
  }
  return files
    .filter(({ said }) => said.length > 0)
    .map(({ head, said }) => {
      const [account, path] = cut(head, " ");
      const [folderOwner = "", size, ...real] = said.find(([word]) => word === "place")?.[1].split(" ") ?? [];
      return {
        account,
        path: path.replace(/\/+/g, "/"),
        realPath: real.join(" "),
        folderOwner,
        isWhole: Number(size) <= KEY_FILE_LIMIT && !said.some(([word]) => word === "unread"),
        keys: said.flatMap(([word, line]) => (word === "key" ? (keyIn(line) ?? []) : [])),
      };
    });
}

function connectionOf(line: string): { peer: string; pids: string[] } {
  const peer = (line.trim().split(/\s+/)[3] ?? "").replace(/^\[(?:::ffff:)?(.*)\]/, "$1");
  return { peer, pids: [...line.matchAll(/pid=(\d+)/g)].map(([, pid = ""]) => pid) };
}

function loginOf(line: string): Login[] {
  const [, account, address, port, fingerprint, certificateId] =
    /^Accepted \S+ for (\S+) from (\S+) port (\d+) ssh2(?:: \S+ (SHA256:\S+)(?: ID (.*) \(serial )?)?/.exec(line) ?? [];
  return account ? [{ account, peer: `${address}:${port}`, fingerprint, certificateId }] : [];
}
