import {
  DAY,
  groupBy,
  type Holding,
  isEmpty,
  isMap,
  type Model,
  mapSource,
  type Source,
  textOf,
} from "../../kit/index.ts";
import { cachedCopy, sessionLifetime } from "./exposures.ts";
import type { Setup } from "./schema.ts";
import { type Storage, shortenList, storedSource, storedTime, withUpkeep } from "./storage.ts";

/** A token is its own key. One of only hex digits is as good as impossible, and is some other program's digest. */
const TOKEN = "(?![0-9a-f]{32})[A-Za-z0-9]{32}";

/** With both, the rows go first: a session that is missing from Redis is looked up in the table. */
export async function sessions(setup: Setup): Promise<Source[]> {
  const { models, redis } = setup;
  return [...(models.session ? [await rows(setup, models.session)] : []), ...(redis ? [stored(setup, redis)] : [])];
}

/** An impersonation is filed under the other person, and names the administrator as a second owner. */
function described(setup: Setup, holding: Holding): Partial<Holding> {
  return { label: holding.owners.length > 1 ? "impersonation" : undefined, leaves: cachedCopy(setup, holding) };
}

async function rows(setup: Setup, session: Model): Promise<Source> {
  return mapSource(
    setup.site,
    "sessions",
    {
      kind: "session",
      table: session.table,
      owner: [session.column("userId"), session.optional("impersonatedBy") ?? []].flat(),
      secret: session.column("token"),
      started: await session.time("createdAt"),
      lastUsed: await session.time("updatedAt"),
      expires: await session.time("expiresAt"),
      quick: true,
    },
    { amend: (_fields, holding) => described(setup, holding) },
  );
}

/** The app's list of a user's sessions can miss some, so every key is read. */
function stored(setup: Setup, storage: Storage): Source {
  const { site } = setup;
  const source = storedSource(
    site,
    storage,
    "stored-sessions",
    {
      kind: "session",
      prefix: "",
      pattern: TOKEN,
      owner: ["session.userId", "session.impersonatedBy"],
      started: storedTime("session.createdAt"),
      lastUsed: storedTime("session.updatedAt"),
      expires: storedTime("session.expiresAt"),
    },
    {
      holds: (fields) => !isEmpty(fields(["session", "token"])),
      amend: (_fields, holding) => described(setup, holding),
    },
  );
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
