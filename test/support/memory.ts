// An app, its sources and a journal that live in memory, for testing the rules in src/access without a store.
import { createHash } from "node:crypto";
import { type Account, allNames, answersTo } from "../../src/model/account.ts";
import { type App, type AppHandle, asksFor, type Source } from "../../src/model/app.ts";
import type { Env } from "../../src/model/env.ts";
import type { Kind } from "../../src/model/holding.ts";
import type { Journal } from "../../src/model/journal.ts";
import { Secret } from "../../src/model/secret.ts";

const stored = (value) => JSON.parse(JSON.stringify(value));

/** Any register that is asked for exists. Writers take turns, and a write that throws is undone. */
export function memoryJournal(): Journal {
  let state = { rows: new Map(), revoked: new Map(), log: [] };
  let turn = Promise.resolve();
  const register = (name) => {
    const matching = (scope, keys) =>
      [...state.rows].filter(
        ([, row]) => row.name === name && (scope ?? row.scope) === row.scope && (keys?.includes(row.key) ?? true),
      );
    const put = async (scope, key, value) => {
      state.rows.set(JSON.stringify([name, scope, key]), { name, scope, key, value: stored(value) });
    };
    return {
      put,
      list: async (scope, keys) => matching(scope, keys).map(([, row]) => stored(row.value)),
      async byScope(scopes) {
        const lists = scopes.map((scope) => [scope, matching(scope, undefined).map(([, row]) => stored(row.value))]);
        return new Map(lists.filter(([, values]) => values.length > 0));
      },
      keep: async (scope, key, value) => (matching(scope, [key]).length > 0 ? undefined : put(scope, key, value)),
      async drop(scope, key) {
        for (const [id] of matching(scope, key === undefined ? undefined : [key])) state.rows.delete(id);
      },
    };
  };
  const locks = new Set();
  const methods = {
    name: "memory",
    exists: true,
    fingerprint: (secret) => createHash("sha256").update(secret.reveal()).digest("hex").slice(0, 16),
    findRevoked: async (app, prints) => prints.flatMap((print) => state.revoked.get(`${app}/${print}`) ?? []),
    async addRevoked(app, credentials) {
      for (const each of credentials) state.revoked.set(`${app}/${each.fingerprint}`, each);
    },
    log: async (event) => void state.log.push({ ...stored(event), seq: state.log.length + 1, hash: "" }),
    async *readLog(filter) {
      yield* state.log.filter(({ run }) => (filter?.run ?? run) === run);
    },
    write(work) {
      const done = turn.then(async () => {
        const before = structuredClone(state);
        return work(journal).catch((error) => {
          state = before;
          throw error;
        });
      });
      turn = done.catch(() => undefined);
      return done;
    },
    async tryLock(name) {
      if (locks.has(name)) return undefined;
      locks.add(name);
      return async () => void locks.delete(name);
    },
  };
  const journal = new Proxy(methods, {
    get: (own, name) => own[name] ?? (name === "then" ? undefined : register(name)),
  });
  return journal as unknown as Journal;
}

/** `clock.now` is the env's time, which only the test moves. */
export function memoryJob(journal = memoryJournal()): Env & { clock: { now: number } } {
  const clock = { now: Date.UTC(2026, 0, 1) };
  const by = { operator: "test", host: "test" };
  return { journal, by, clock, now: () => clock.now, signal: new AbortController().signal, progress() {} };
}

export function memoryStore(name = "memory") {
  return { name, transaction: (work) => work() };
}

/** `held` maps each holding's key to its owner's id and whatever else the holding has, such as times. */
export function memorySource(name: string, kind: Kind, traits = {}) {
  const held = new Map();
  const source = {
    name,
    kind,
    held,
    store: memoryStore(),
    slow: kind === "session",
    add: (owner: string, key: string, more = {}) => void held.set(key, { owner, ...more }),
    of: (id: string) => [...held].filter(([, { owner }]) => owner === id).map(([key]) => key),
    async *scan(query) {
      for (const [id, { owner, ...more }] of [...held]) {
        const owners = [{ by: "id", value: owner } as const];
        const undo = kind === "grant" ? id : undefined;
        if (asksFor(query, owners)) yield { id, owners, key: new Secret(`${name}/${id}`), label: id, undo, ...more };
      }
    },
    async revoke(batch) {
      for (const { id } of batch) held.delete(id);
    },
    restore: kind === "grant" ? async (who, key) => source.add(who.id, key) : undefined,
    ...traits,
  };
  return source as typeof source & Source;
}

const PEOPLE = [
  { id: "1", names: ["admin"], emails: ["admin@example.test"], admin: true },
  { id: "2", names: ["alice"], emails: ["alice@example.test"] },
  { id: "21", names: ["malice"], emails: ["malice@example.test"] },
];

/** Each account starts enabled, with a role, a password, a token and a session. `users` may be edited. */
export function memoryApp(name = "app", people: readonly Partial<Account>[] = PEOPLE) {
  const store = memoryStore(name);
  const sources = {
    enabled: memorySource("enabled", "grant", { store, enables: true }),
    roles: memorySource("roles", "grant", { store }),
    password: memorySource("password", "password", { store }),
    tokens: memorySource("tokens", "token", { store }),
    sessions: memorySource("sessions", "session"),
  };
  const users = people.map((each) => ({ id: "", names: [], emails: [], admin: false, ...each }));
  for (const { id } of users) for (const source of Object.values(sources)) source.add(id, `${source.name}-${id}`);
  const all = () => users.map((user) => ({ ...user, enabled: sources.enabled.of(user.id).length > 0 }));
  const app: { -readonly [K in keyof App]: App[K] } = {
    name,
    sources: Object.values(sources),
    exposures: [],
    newPassword: "Set one in the app.",
    accounts: {
      find: async (names, { ignoreCase }) =>
        all().filter((each) => names.some((one) => (ignoreCase ? answersTo(each, one) : allNames(each).includes(one)))),
      withIds: async (ids) => all().filter(({ id }) => ids.includes(id)),
      admins: async () => all().filter(({ admin, enabled }) => admin && enabled),
      async *all() {
        yield* all();
      },
    },
  };
  const handle: AppHandle = { name, protect: [], open: async () => app };
  /** The keys of all that an account holds. */
  const heldBy = (id: string) => Object.values(sources).flatMap((source) => source.of(id));
  return { app, handle, users, heldBy, ...sources };
}
