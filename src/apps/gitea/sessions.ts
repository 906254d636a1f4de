import { sql } from "kysely";
import * as z from "zod";
import {
  type AppEntry,
  durationSchema,
  type Exposures,
  mapSource,
  parseDuration,
  Refusal,
  SECOND,
  type Source,
  sessionPlace,
} from "../../kit/index.ts";
import type { Tables } from "./tables.ts";

export const sessionOptions = z.strictObject({
  sessionProvider: z
    .enum(["db", "file", "redis", "memory", "memcache", "couchbase", "mysql", "postgres"])
    .optional()
    .describe("[session] PROVIDER in app.ini, where no value means memory"),
  sessionLifetime: durationSchema
    .optional()
    .describe("[session] SESSION_LIFE_TIME; 24h by default. Without it, purge leaves sessions alone"),
  sessionPrefix: z.string().optional().describe("The prefix in a Redis PROVIDER_CONFIG; none by default"),
});
export type SessionOptions = z.infer<typeof sessionOptions>;

export interface Sessions {
  readonly sources: readonly Source[];
  readonly exposures: Exposures;
}

/**
 * A session that has passed the password and waits for the second factor has only `twofaUid`.
 * While an administrator impersonates somebody, `uid` is that other person's.
 */
const OWNERS = ["uid", "twofaUid", "impersonatorData.uid"];

export async function giteaSessions(
  tables: Tables,
  { options, sessions }: AppEntry<SessionOptions>,
): Promise<Sessions> {
  const { site } = tables;
  const { sessionLifetime: limit = "24h", sessionPrefix: prefix = "" } = options;
  const idle = parseDuration(limit) ?? 0;
  const key = `apps.${site.name}`;
  const { database, folder, redis } = sessionPlace(site, sessions);
  if (database) throw new Refusal(`${key}.sessions: expected a folder or a redis:// URL`);
  const place = redis ? "redis" : folder && "file";
  const provider = options.sessionProvider ?? place ?? ((await tableInUse(tables, idle)) ? "db" : undefined);
  if (provider !== place && (place || provider === "file" || provider === "redis")) {
    const wanted = provider === "file" ? "the sessions folder" : provider === "redis" ? "a Redis URL" : "left out";
    throw new Refusal(`with sessionProvider ${provider}, ${key}.sessions must be ${wanted}`);
  }

  // Purging by a lifetime that is only assumed could sign people out.
  const purge = options.sessionLifetime !== undefined;
  const inTable = (): Source =>
    mapSource(site, "sessions", {
      kind: "session",
      table: "session",
      secret: "key",
      purge,
      encoded: { data: "gob" },
      owner: OWNERS.map((name) => `data.${name}`),
      // Whatever its name says, this is the time of the last use.
      lastUsed: { field: "expiry", as: "seconds", limit },
    });
  const stored = (source: Source): Sessions => ({ sources: [source], exposures: [] });
  const gob = { kind: "session", format: "gob", owner: OWNERS, purge } as const;

  switch (provider) {
    case "db":
      return stored(inTable());
    case "file":
      return stored(
        mapSource(site, "sessions", { ...gob, folder, lastUsed: { field: "$mtime", as: "seconds", limit } }),
      );
    case "redis": {
      // With no prefix, only its shape tells a session's key from those of Gitea's cache and queues.
      const source = mapSource(site, "sessions", { ...gob, redis, prefix, pattern: "[0-9a-f]{16}" });
      return stored({ ...source, limits: async () => ({ idle }) });
    }
    case undefined: {
      const unknown = {
        code: "session-provider",
        appWide: true,
        summary: "The session table has no live session, so Gitea may keep its sessions somewhere else.",
        remedy: `Set ${key}.options.sessionProvider to [session] PROVIDER in app.ini, or to memory if there is none.`,
      };
      return { sources: [inTable()], exposures: [{ outlives: ["session"], find: () => [unknown] }] };
    }
    default:
      return outOfReach(provider);
  }
}

function outOfReach(provider: string): Sessions {
  const summary = `Gitea keeps its sessions in ${provider}, where sessctl cannot end them.`;
  const remedy = provider === "memory" ? "Restart Gitea" : "Empty that session store";
  const exposure = {
    code: "sessions-out-of-reach",
    appWide: true,
    summary,
    remedy: `${remedy}, which signs everybody out.`,
  };
  return { sources: [], exposures: [{ outlives: ["session"], whileDisabled: "refused", find: () => [exposure] }] };
}

/** The table exists under every provider, so only a live row shows that it is used. */
async function tableInUse(tables: Tables, idle: number): Promise<boolean> {
  const since = sql.lit(Math.floor((tables.site.now() - idle) / SECOND));
  // A failure here must not keep the account from being locked. The scan meets it again, and reports it.
  return tables
    .open("session")
    .then((table) => table.exists(sql`expiry > ${since}`))
    .catch(() => false);
}
