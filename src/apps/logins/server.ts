// What a database server supplies so that its logins can be closed like an app's accounts.
import type { Account, Exposure, Listed, ListMapping, Store } from "../../kit/index.ts";

/** `protectedAs` is set here for the server's own accounts. */
export interface Login extends Account {
  /** A role that only carries rights for others. It can be named, and is not listed as somebody's account. */
  readonly isGroup?: boolean;
}

export interface Held extends Listed {
  readonly owner: string;
}

/** One kind of thing that logins hold. */
export interface Part<T extends Held = Held> extends Pick<ListMapping<T>, "slow" | "putBack" | "rehearse"> {
  /** May give those of other logins too. Connections are always listed whole. */
  list(ids: readonly string[]): Promise<readonly T[]>;
  /** Gets entries of one login. */
  remove(entries: readonly T[]): Promise<void>;
}

export interface LoginServer {
  /** Every statement takes effect at once: a lock that is not committed lets the login back in. */
  readonly store: Store;
  /** The schemes of the URLs that can reach this kind of server. */
  readonly schemes: readonly string[];
  /** The id of the login that sessctl uses. */
  readonly self: string;
  logins(): Promise<Login[]>;
  /** One entry for each place from which a login is let in. */
  readonly login: Part;
  readonly password: Part;
  /** Removes passwords where they may not be read. */
  readonly unseenPassword?: Part;
  readonly connections: Part;
  /** By source name. */
  readonly rights: Readonly<Record<string, Part>>;
}

/** An object that runs with a login's rights whoever calls it, or another role that has them as a member. */
export interface Dependent {
  readonly owner: string;
  readonly kind: string;
  /** With its database. */
  readonly name: string;
}

export type FindDependents = (ids: readonly string[]) => Promise<readonly Dependent[]>;

export const SYSTEM_ACCOUNT = "a system account";

/** Leaves in place the rights of logins that something runs as. `find` is asked only about logins that hold rights. */
export async function keptForDependents<T extends Held>(rights: readonly T[], find: FindDependents): Promise<T[]> {
  const dependents = rights.length > 0 ? await find([...new Set(rights.map(({ owner }) => owner))]) : [];
  const owners = new Set(dependents.map(({ owner }) => owner));
  return rights.map((right) => (owners.has(right.owner) ? { ...right, kept: RIGHTS_IN_USE } : right));
}

const RIGHTS_IN_USE: Exposure = {
  code: "rights-in-use",
  summary: "The login keeps its roles and grants, because the objects or members named with it would lose them too.",
  remedy: "Make those independent of it. Then run: sessctl verify --fix",
};

export function replicas(count: number, consequence: string): Exposure[] {
  if (count === 0) return [];
  return [
    {
      code: "replicas",
      appWide: true,
      summary: `The server has ${count} ${count === 1 ? "replica" : "replicas"}. ${consequence}`,
      remedy: "Add each replica to the config as an app of its own, then accept this.",
    },
  ];
}
