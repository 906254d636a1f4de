// One reading of a host, with the questions that all sources ask of it: who is a person, and what sessctl itself uses.
import { DAY, type Exposure, groupBy, type Query, unique } from "../../kit/index.ts";
import type { Host, Step } from "./host.ts";
import type { Options } from "./options.ts";
import { cut, type KeyFile, type Process, type Snapshot, type User } from "./snapshot.ts";

/** The expiry that sessctl sets: 2 January 1970. */
export const EXPIRED = "1";
const NOBODY = 65534;
const NO_SHELL = /\/(nologin|false)$/;

/** Whoever can hold something: an account, one that has been deleted, or somebody who has only keys on this host. */
export interface Holder {
  readonly id: string;
  readonly name: string;
  /** Missing for somebody who has only keys here. */
  readonly uid?: string;
}

export function keysOnly(name: string): Holder {
  return { id: `keys-${name}`, name };
}

export function recordOf({ name, uid }: Holder): string {
  return `${name}.${uid ?? "keys"}`;
}

export function remember(holder: Holder, ...lines: readonly string[]): Step {
  return ["remember", recordOf(holder), ...lines];
}

export function isAskedByName(query: Query, { id }: Holder): boolean {
  return query !== "everyone" && query.owns([{ by: "id", value: id }]);
}

export function hasShell({ shell }: User): boolean {
  return !NO_SHELL.test(shell);
}

export class View {
  readonly users: ReadonlyMap<string, User>;
  /** The accounts, and those that only a record still knows. */
  readonly holders: readonly Holder[];
  /** The script's shell, and all that it runs under. */
  readonly ownProcesses: Process[] = [];
  /** The key files that each serve one account, and that it has not linked to somebody else's place. */
  readonly ownFiles: readonly KeyFile[];
  readonly #uidsInUse: readonly string[];

  constructor(
    readonly host: Host,
    readonly snapshot: Snapshot,
    readonly options: Options,
  ) {
    const { users, records, processes, self, keyFiles } = snapshot;
    this.users = new Map(users.map((user) => [user.name, user]));
    const gone = [...records.keys()].flatMap((folder): Holder[] => {
      const [, name = "", uid = ""] = /^(.*)\.(\w+)$/.exec(folder) ?? [];
      if (uid === "keys") return [keysOnly(name)];
      return users.some((user) => user.uid === uid) ? [] : [{ id: uid, name, uid }];
    });
    this.holders = [...users, ...gone];

    const byPid = new Map(processes.map((process) => [process.pid, process]));
    for (let at = byPid.get(self.pid); at; at = byPid.get(at.parent)) this.ownProcesses.push(at);
    const login = this.ownProcesses[0]?.loginUid;
    const others = [self.sudoUid, ...this.ownProcesses.map(({ uid }) => uid)].filter((uid) => uid && uid !== "0");
    this.#uidsInUse = unique([login ?? others[0] ?? "0", ...others]).filter((uid) => uid !== undefined);

    const inPlace = keyFiles.filter((file) => this.#isInOwnPlace(file));
    const byPath = groupBy(inPlace, ({ realPath }) => realPath);
    this.ownFiles = inPlace.filter((file) => byPath.get(file.realPath)?.every((each) => each.account === file.account));
  }

  /** The lines of a holder's record that begin with this word, without it. */
  recorded(holder: Holder, word: string): string[] {
    const lines = this.snapshot.records.get(recordOf(holder)) ?? [];
    return lines.map(([, line]) => cut(line, " ")).flatMap(([first, rest]) => (first === word ? rest : []));
  }

  isSystem({ uid }: Holder): boolean {
    return uid !== undefined && (Number(uid) < this.snapshot.firstPersonalUid || Number(uid) === NOBODY);
  }

  /** The keys in its files are its own, not those of people who are let in. */
  isPerson(holder: Holder): boolean {
    return !this.isSystem(holder) && !this.options.sharedAccounts.includes(holder.name);
  }

  isExpired({ expiry }: User): boolean {
    return Number(expiry) > 0 && Number(expiry) * DAY <= this.snapshot.time;
  }

  isInUse({ uid }: Holder): boolean {
    return uid !== undefined && this.#uidsInUse.includes(uid);
  }

  /** What keeps every edit away from the account that sessctl is using, whichever command asks. */
  keptIfInUse(holder: Holder): Exposure | undefined {
    if (!this.isInUse(holder)) return undefined;
    return {
      code: "account-in-use",
      summary: `sessctl itself is using the account ${holder.name}, so it was left as it is.`,
      remedy: "Run sessctl through another account.",
    };
  }

  /** Other names for its uid. */
  twinsOf({ uid, name }: Holder): User[] {
    return this.snapshot.users.filter((user) => user.uid === uid && user.name !== name);
  }

  keysOf({ name }: Holder): KeyFile["keys"] {
    return this.ownFiles.filter(({ account }) => account === name).flatMap(({ keys }) => keys);
  }

  #isInOwnPlace({ account, path, realPath, folderOwner }: KeyFile): boolean {
    const uid = this.users.get(account)?.uid;
    return path === realPath || uid === folderOwner || uid === "0";
  }
}
