// What no edit of a host ends, or what could not be ended without the risk of harming somebody else.
import { type Exposure, type Remark, StoreError, type Subject, ssoExposure, unique } from "../../kit/index.ts";
import type { Survey } from "./fleet.ts";
import { keyCode, trustsAuthority } from "./keys.ts";
import { connectionsOf, topsOf, treeOf } from "./sessions.ts";
import type { Process } from "./snapshot.ts";
import type { Holder, View } from "./view.ts";

export interface Case extends Survey {
  readonly holder: Holder;
  /** The entry's options in the config, for remedies. */
  readonly options: string;
}

export function holderOf({ view }: Survey, { id, names }: Subject): Holder {
  return view.holders.find((holder) => holder.id === id) ?? { id, name: names[0] ?? id };
}

/** What was not read must not pass for empty. */
export function failIfUnread({ snapshot, host }: View): void {
  const unread = snapshot.keyFiles.filter(({ isWhole }) => !isWhole);
  const causes = [
    ...snapshot.failures,
    ...unread.map(({ path }) => `${path} is larger than the limit of 1 MiB, or could not be read in time`),
  ];
  if (causes.length > 0) throw new StoreError(`${host.name}: ${unique(causes).join("; ")}`);
}

export function aboutAccount({ view, holder }: Case): Remark[] {
  const user = view.users.get(holder.name);
  const remarks: Remark[] = view.twinsOf(holder).map(({ name }) => ({
    code: `same-uid/${name}`,
    summary: `The account ${name} has the same uid, and so the same files. The processes of that uid were left running.`,
    remedy: `If ${name} is this person's too, offboard it and end the processes. Otherwise end those that are theirs, and accept this.`,
  }));
  if (user && !user.isLocal) remarks.push(ssoExposure("the directory", "which keeps its password and its expiry."));
  return remarks;
}

export function aboutKeys({ view, claims, holder, options }: Case): Remark[] {
  const { keyFiles, sshd } = view.snapshot;
  const present = view.users.has(holder.name) ? view.keysOf(holder).map(({ fingerprint }) => fingerprint) : [];
  const notTheirsAlone = [...view.recorded(holder, "shared"), ...present.filter((each) => !claims.ownerOf(each))];
  const doubtful = view.isPerson(holder)
    ? notTheirsAlone.filter((each) => !view.options.sharedKeys.includes(each))
    : [];
  const remarks: Remark[] = unique(doubtful).flatMap((fingerprint) => {
    const files = keyFiles.filter(({ keys }) => keys.some((key) => key.fingerprint === fingerprint));
    const others = unique(files.map(({ account }) => account)).filter((account) => account !== holder.name);
    if (others.length === 0) return [];
    return {
      code: `shared-key/${keyCode(fingerprint)}`,
      summary: `The key ${fingerprint} from this account's file also opens ${others.join(", ")}. It may be a colleague's or sessctl's own, so it stays there.`,
      remedy: `If it is this person's, give it to sessctl whose --revoke. If not, accept this, or list it in ${options}.sharedKeys.`,
    };
  });

  const unedited = keyFiles.filter((file) => file.keys.length > 0 && !view.ownFiles.includes(file));
  for (const { path, realPath } of unedited.filter(({ account }) => account === holder.name)) {
    remarks.push({
      code: "shared-key-file",
      summary: `${path} ${path === realPath ? "serves other accounts too" : `leads to ${realPath}`}, so it was not edited, and its keys could not be told apart.`,
      remedy: "Take this person's keys out of it and out of every other key file, or remove the link.",
    });
  }
  if (sshd.some(({ setting }) => setting === "authorizedkeyscommand")) {
    remarks.push({
      code: "keys-command",
      appWide: true,
      summary:
        "sshd also asks a program for keys (AuthorizedKeysCommand), which may give this person's for a shared account.",
      remedy: "Remove their keys where that program finds them, then accept this.",
    });
  }
  return remarks;
}

export function aboutCertificates({ view, holder }: Case): Exposure[] {
  if (!trustsAuthority(view) || !view.isPerson(holder)) return [];
  const done = view.snapshot.revocationList
    ? "Those for keys that sessctl knows are revoked"
    : "sshd has no RevokedKeys file";
  return [
    {
      code: "certificates",
      summary: `sshd trusts certificates, and keeps no list of them. ${done}. Any other works for each enabled account that it names.`,
      remedy: "Revoke this person's certificates at the authority, or wait until they have expired. Then accept this.",
    },
  ];
}

export function aboutChangedFiles({ view, holder }: Case): Exposure[] {
  return view.recorded(holder, "changed").map((account) => ({
    code: `keys-changed/${account}`,
    summary: `The key file of ${account} changed while this person had a session that could write to it. A key added there cannot be traced to them.`,
    remedy: `Check each key of ${account}, remove any that nobody knows, and accept this.`,
  }));
}

export function aboutProcesses({ view, holder }: Case, revokedAt: number): Exposure[] {
  const { processes, boot } = view.snapshot;
  const connections = connectionsOf(view);
  const tops = [...topsOf(view, holder), ...connections.map(({ top }) => top)];
  // sshd and cron wait, as root, for the session that they have opened.
  const accounted = new Set([...treeOf(view, tops).map(({ pid }) => pid), ...tops.map(({ parent }) => parent)]);
  const logins = view.recorded(holder, "login");
  const hasOwnUid = holder.uid !== undefined && holder.uid !== "0" && view.twinsOf(holder).length === 0;
  const isTheirs = ({ uid, loginUid, auditSession }: Process): boolean =>
    (hasOwnUid && [uid, loginUid].includes(holder.uid)) || logins.includes(`${boot}/${auditSession}`);
  const strays = processes.filter((each) => isTheirs(each) && !accounted.has(each.pid));
  const opened = view.recorded(holder, "in");
  return [
    ...strays.filter(({ parent }) => !strays.some(({ pid }) => pid === parent)).map((top) => stray(view, top)),
    ...connections
      .filter(({ account, login, top }) => !login && opened.includes(account.name) && top.startedAt < revokedAt)
      .map(({ account, peer, top }) => ({
        code: `connection/${top.pid}-${top.ticks}`,
        summary: `A connection from ${peer} is logged in as ${account.name}, which this person's key opened. sshd's log does not say whose it is.`,
        remedy: `If it is theirs, run on the host: kill ${top.pid}`,
      })),
  ];
}

function stray(view: View, top: Process): Exposure {
  const { pid, ticks, name, uid, isContained } = top;
  const account = view.snapshot.users.find((user) => user.uid === uid)?.name ?? `uid ${uid}`;
  const tie =
    isContained && !top.loginUid ? "has this person's uid in a container" : `was started by this person as ${account}`;
  const pids = treeOf(view, [top]).map((each) => each.pid);
  return {
    code: `process/${pid}-${ticks}`,
    summary: `The process ${name} (pid ${pid}) ${tie}. It may be a service, so it was left running.`,
    remedy: `Restart it if it is one. If not, run on the host: kill -KILL ${pids.join(" ")}`,
  };
}
