// Better Auth's sessions: what each leaves behind, and the lists of them in the secondary storage.
import { DAY, groupBy, type Holding, type Hooks, isEmpty, isMap, type Source, textOf } from "../../kit/index.ts";
import { cachedCopy, sessionLifetime } from "./exposures.ts";
import type { Setup } from "./schema.ts";
import { type Storage, shortenList, withUpkeep } from "./storage.ts";

/** An impersonation is filed under the other person, and names the administrator as a second owner. */
export function sessionHooks(setup: Setup): Record<string, Hooks> {
  const amend: Hooks["amend"] = (_fields, holding) => ({
    label: holding.owners.length > 1 ? "impersonation" : undefined,
    leaves: cachedCopy(setup, holding),
  });
  return {
    sessions: { amend },
    "stored-sessions": { amend, holds: (fields) => !isEmpty(fields(["session", "token"])) },
  };
}

export function withSessionLists(setup: Setup, storage: Storage, source: Source): Source {
  return withUpkeep(source, async (batch) => {
    const byUser = groupBy(batch, ({ owners }) => owners[0]?.value ?? "");
    await Promise.all([...byUser].map(([userId, own]) => unlist(setup, storage, userId, own)));
  });
}

async function unlist(setup: Setup, storage: Storage, userId: string, gone: readonly Holding[]): Promise<void> {
  const { site } = setup;
  const keyspace = site.keyspace(storage.url);
  const tokens = new Set(gone.map(({ key }) => key.reveal()));
  const left = await shortenList(
    keyspace,
    `${storage.prefix}active-sessions-${userId}`,
    (item) => isMap(item) && Number(item.expiresAt) > site.now() && !tokens.has(textOf(item.token) ?? ""),
  );
  // A request in flight can write a session back. The app refuses those that began before this mark, so it is set only
  // when the user is to keep none, and by the app's own clock, so that the next login is not refused.
  const starts = gone.flatMap(({ owners, startedAt }) => (owners.length === 1 ? (startedAt ?? []) : []));
  if (left > 0 || starts.length === 0) return;
  const key = `${storage.prefix}revoked-sessions-before-${userId}`;
  const [earlier] = await keyspace.read([key]);
  const mark = Math.max(Math.max(...starts) + 1, Number(earlier?.value?.toString()) || 0);
  await keyspace.set(key, String(mark), { ttl: Math.max(sessionLifetime(setup), DAY) });
}
