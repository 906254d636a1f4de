// The accounts and sources of a database server, and the guards that are the same for every kind.
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import {
  type Accounts,
  answersTo,
  type ExposureRule,
  groupBy,
  type Kind,
  type LeftBehind,
  listSource,
  nameOf,
  type Parts,
  type Site,
  type Source,
  StoreError,
} from "../../kit/index.ts";
import type { FindDependents, Held, Login, LoginServer, Part } from "./server.ts";

const MOST_ROUNDS = 50;
const PAUSE = 40;

/** What the three profiles have in common, besides `open`. */
export const COMMON = { options: z.strictObject({}), sessionsWithAccount: true } as const;

export function partsOf(
  site: Site,
  server: LoginServer,
  own: Pick<Parts, "exposures" | "leftBehind" | "invalidate" | "newPassword">,
): Parts {
  const logins = guardedLogins(site, server);
  const people = async (): Promise<Login[]> => (await logins()).filter(({ isGroup }) => !isGroup);
  const accounts: Accounts = {
    searchesBy: "name",
    find: async (names) => (await logins()).filter((login) => names.some((name) => answersTo(login, name))),
    withIds: async (ids) => (await logins()).filter(({ id }) => ids.includes(id)),
    admins: async () => (await people()).filter(({ admin, enabled }) => admin && enabled),
    async *all() {
      yield* await people();
    },
  };

  const source = (name: string, kind: Kind, part: Part, traits: Partial<Source> = {}): Source =>
    listSource<Held>({
      ...part,
      ...traits,
      name,
      kind,
      store: server.store,
      async list(query) {
        const ids = query === "everyone" ? (await people()).map(({ id }) => id) : query.values("id");
        return ownedBy(ids, await part.list(ids));
      },
      remove: (entries) => removeEach(server, part, entries),
    });
  const { login, password, unseenPassword, connections, rights, store } = server;
  return {
    ...own,
    accounts,
    sources: [
      { ...source("login", "grant", login, { enables: true }), revoke: (batch) => shutOut(server, ownersOf(batch)) },
      ...Object.entries(rights).map(([name, part]) => source(name, "grant", part)),
      source("password", "password", password, {
        fallback: unseenPassword && source("password", "password", unseenPassword),
      }),
      listSource<Held>({
        name: "connections",
        kind: "session",
        store,
        rehearse: connections.rehearse,
        async list(query) {
          // No connection comes back from a backup, and a restarted server gives its number to another.
          const open = (await connections.list([])).map((each) => ({ ...each, keys: "fixed" as const }));
          if (query !== "everyone") return open;
          const spared = (await logins()).filter(({ protectedAs, doubt }) => protectedAs ?? doubt).map(({ id }) => id);
          return open.filter(({ owner }) => !spared.includes(owner));
        },
        remove: (entries) => cut(server, entries),
      }),
    ],
    exposures: [...own.exposures, AFTER_REVOKE],
    neverWrittenBack: ["connections"],
  };
}

const AFTER_REVOKE: ExposureRule = {
  outlives: ["session"],
  whileDisabled: "ended",
  find: ({ who }) => [
    { note: "A client that has the password can connect again at once. To stop that, run sessctl contain." },
    ...(who ? [] : [{ note: "The connections of system accounts and of logins that the config uses were left." }]),
  ],
};

/** One server has many addresses, through sockets and poolers. So a login counts as in use by its name alone. */
function guardedLogins(site: Site, server: LoginServer): () => Promise<Login[]> {
  const inUse = site.loginsInUse().filter(({ scheme }) => server.schemes.includes(scheme));
  return async () =>
    (await server.logins()).map((login) => {
      if (login.id === server.self) return { ...login, doubt: OWN_LOGIN };
      const use = inUse.find(({ user }) => user === nameOf(login));
      return use ? { ...login, protectedAs: `the name of the login that ${use.by} uses` } : login;
    });
}

const OWN_LOGIN = "sessctl itself signs in with it, so it is never closed. Put another login in the config first";

function ownersOf(batch: Parameters<Source["revoke"]>[0]): string[] {
  return batch.flatMap(({ owners }) => owners.map(({ value }) => value));
}

function ownedBy(ids: readonly string[], entries: readonly Held[]): Held[] {
  const wanted = new Set(ids);
  return entries.filter(({ owner }) => wanted.has(owner));
}

/** A login that may not be edited holds up no other. */
async function removeEach({ self, store }: LoginServer, part: Part, entries: readonly Held[]): Promise<void> {
  const failures: unknown[] = [];
  for (const [owner, own] of groupBy(entries, (entry) => entry.owner)) {
    if (owner === self) failures.push(new StoreError(`${store.name}: ${OWN_LOGIN}`));
    else await part.remove(own).catch((error) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}

/**
 * An open connection can hold up the lock, or lift it and connect again. So locking and cutting take turns until a
 * round finds nothing to do. Connections that cannot be seen or cut are reported by their own source.
 */
async function shutOut(server: LoginServer, ids: readonly string[]): Promise<void> {
  const { login, connections } = server;
  for (let round = 1; ; round++) {
    const unlocked = ownedBy(ids, await login.list(ids));
    const failure = await removeEach(server, login, unlocked).catch((error: unknown) => error);
    const wasConnected = await connections
      .list(ids)
      .then(async (all) => {
        const open = ownedBy(ids, all);
        await removeEach(server, connections, open);
        return open.length > 0;
      })
      .catch(() => false);
    if (failure && (!wasConnected || round === MOST_ROUNDS)) throw failure;
    if ((unlocked.length === 0 && !wasConnected) || round === MOST_ROUNDS) return;
    if (unlocked.length === 0) await sleep(PAUSE);
  }
}

/** A server ends a connection a moment after it is told to. One that stays longer is found by the read-back. */
async function cut(server: LoginServer, entries: readonly Held[]): Promise<void> {
  await removeEach(server, server.connections, entries);
  const keys = new Set(entries.map(({ key }) => key));
  for (let round = 1; round < MOST_ROUNDS; round++) {
    if (!(await server.connections.list([])).some(({ key }) => keys.has(key))) return;
    await sleep(PAUSE);
  }
}

/** Names each object that runs with a closed login's rights. */
export function runningAs(find: FindDependents, remedy: string): LeftBehind {
  return async (makers) => {
    const dependents = groupBy(await find(makers.map(({ subject }) => subject.id)), ({ owner }) => owner);
    return makers.flatMap((maker) =>
      (dependents.get(maker.subject.id) ?? []).map(({ kind, name }) => ({
        maker,
        code: `runs-as/${kind.replaceAll(" ", "-")}-${name.replace(/[^\p{L}\p{N}_.-]+/gu, "-")}`,
        name: kind === "member" ? `membership of ${name} in their role` : `${kind} ${name}`,
        tie: kind === "member" ? ("could-have-made" as const) : ("made" as const),
        risk: "It has their rights although the login is locked.",
        remedy,
      })),
    );
  };
}
