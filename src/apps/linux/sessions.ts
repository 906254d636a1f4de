// An account's sessions are trees of processes: its own, and those of connections that its owner's keys have opened.
import { groupBy, type Query, unique, uniqueBy } from "../../kit/index.ts";
import type { Survey } from "./fleet.ts";
import type { Login, Process } from "./snapshot.ts";
import type { HostMapping, Planned } from "./source.ts";
import { type Holder, isAskedByName, recordOf, remember, type View } from "./view.ts";

export interface Connection {
  readonly peer: string;
  /** The account that it is logged in as. */
  readonly account: Holder;
  /** sshd's process that runs as the account. */
  readonly top: Process;
  /** Missing where sshd's log does not go back so far. */
  readonly login?: Login;
}

export const sessions: HostMapping = { name: "sessions", kind: "session", entriesOf: sessionsIn };

/** Only connections are listed for everybody: what else runs as an account may be a service. */
function sessionsIn({ view, claims }: Survey, query: Query): Planned[] {
  const connections = connectionsOf(view);
  const connected = connections.flatMap((connection) => {
    const { account, login, top } = connection;
    const owner = login?.fingerprint === undefined ? undefined : claims.holderOf(view, login.fingerprint);
    const named = view.holders.find(({ name }) => name === login?.certificateId?.split("@")[0]);
    const guest = view.isPerson(account) ? undefined : (owner ?? named);
    const holders = guest ? [guest, ...(isAskedByName(query, account) ? [account] : [])] : [account];
    return unique(holders).map((holder) => sessionOf(view, holder, top, connection));
  });
  const others = view.holders
    .filter((holder) => isAskedByName(query, holder))
    .flatMap((holder) => topsOf(view, holder).map((top) => ({ holder, top })))
    .filter(({ top }) => !connections.some((connection) => connection.top === top));
  return [...connected, ...others.map(({ holder, top }) => sessionOf(view, holder, top))];
}

/** The SSH connections that are logged in, without the one that sessctl is using. */
export function connectionsOf(view: View): Connection[] {
  const { connections, processes, logins, users } = view.snapshot;
  const all = connections.flatMap(({ peer, pids }) => {
    const own = processes.filter(({ pid }) => pids.includes(pid));
    const top = own.find(({ pid }) => !own.some(({ parent }) => parent === pid));
    const account = users.find(({ uid }) => uid === top?.uid);
    // Until the login, the process runs as sshd's own account.
    const isLoggedIn = account && account.name !== "sshd";
    if (!top || !isLoggedIn || top.isContained || own.some((each) => view.ownProcesses.includes(each))) return [];
    return { peer, account, top, login: logins.find((login) => login.peer === peer && login.account === account.name) };
  });
  // Each forwarded port is one more socket of the same process, with no login of its own.
  return uniqueBy([...all.filter(({ login }) => !login), ...all.filter(({ login }) => login)], ({ top }) => top.pid);
}

/** Root's processes are the host's, and those of a uid with two names may be either person's. */
function ownsItsUid(view: View, holder: Holder): boolean {
  return holder.uid !== undefined && holder.uid !== "0" && view.twinsOf(holder).length === 0 && !view.isInUse(holder);
}

function isOwn({ uid, loginUid, isContained }: Process, holder: Holder): boolean {
  return uid === holder.uid && (!isContained || loginUid === uid);
}

/** The account's processes that run under no other of them. */
export function topsOf(view: View, holder: Holder): Process[] {
  const own = ownsItsUid(view, holder) ? view.snapshot.processes.filter((each) => isOwn(each, holder)) : [];
  const pids = new Set(own.map(({ pid }) => pid));
  return own.filter(({ parent }) => !pids.has(parent));
}

/** What runs under these, as far as it belongs to the same login. That includes what was started with sudo. */
export function treeOf({ snapshot }: View, tops: readonly Process[]): Process[] {
  const children = groupBy(snapshot.processes, ({ parent }) => parent);
  const tree = new Set(tops);
  for (const { pid, loginUid } of tree) {
    for (const child of children.get(pid) ?? []) if (child.loginUid === loginUid) tree.add(child);
  }
  return [...tree];
}

/** Ends all of an account's processes, those that have started since the host was read included. */
export function planEndOfAll(view: View, holder: Holder): void {
  const { name, uid } = holder;
  if (uid === undefined || !ownsItsUid(view, holder)) return;
  const sharesUid = view.snapshot.processes.some((each) => each.uid === uid && !isOwn(each, holder));
  const signalAll = (signal: string) => (sharesUid || !view.users.has(name) ? [] : [["signal_all", name, uid, signal]]);
  view.host.plan("end", ...signalAll("STOP"), ["end_processes", uid], ...signalAll("KILL"));
}

function sessionOf(view: View, holder: Holder, top: Process, connection?: Connection): Planned {
  const { host, snapshot } = view;
  const tree = treeOf(view, [top]);
  const programs = unique(tree.map(({ name }) => name.replace(/:$/, ""))).slice(0, 5);
  const asOther = connection && connection.account.name !== holder.name ? connection.account : undefined;
  const user = view.users.get(holder.name);
  return {
    owner: holder.id,
    key: [snapshot.boot, top.pid, top.ticks].join("/"),
    label: `${programs.join(", ")} (pid ${top.pid}${asOther ? `, as ${asOther.name}` : ""})`,
    client: connection?.peer.replace(/:\d+$/, ""),
    startedAt: top.startedAt,
    plan() {
      host.plan("end", ["end_processes", "-", ...tree.map(({ pid, ticks }) => `${pid}:${ticks}`)]);
      if (user && view.isExpired(user)) planEndOfAll(view, holder);
      if (asOther && top.auditSession) {
        host.plan("remember", remember(holder, `login ${snapshot.boot}/${top.auditSession}`));
      }
      const uids = tree.map(({ uid }) => uid);
      const couldBeRoot = uids.includes("0") || snapshot.maySudo.includes((asOther ?? holder).name);
      // A key that this session has put in another account's file could not be told from that account's own.
      const since = String(top.startedAt / 1000);
      for (const { name, uid } of snapshot.users) {
        if (name === holder.name || !(couldBeRoot || uids.includes(uid))) continue;
        const files = view.ownFiles.filter(({ account }) => account === name);
        host.plan("look", ...files.map(({ path }) => ["note_changed", recordOf(holder), since, name, path]));
      }
    },
  };
}
