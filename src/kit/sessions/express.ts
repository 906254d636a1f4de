// The stores of express-session: four kinds of table, files and Redis.
import * as z from "zod";
import type { Source } from "../../model/app.ts";
import { SchemaError } from "../../model/errors.ts";
import { pathOf } from "../../sources/fields.ts";
import { mapSource } from "../../sources/map.ts";
import {
  durationSchema,
  type FieldMapping,
  nameSchema,
  ownersOf,
  type SourceMapping,
  type TimeMapping,
  zoneSchema,
} from "../../sources/mapping.ts";
import type { Site } from "../../sources/site.ts";
import { contentOptions } from "../session-options.ts";
import { sessionPlace } from "../session-place.ts";

const optionsSchema = contentOptions.extend({
  table: nameSchema.optional().describe("The store's table; session or sessions by default"),
  timeZone: z
    .union([z.literal("database"), zoneSchema], "expected a zone such as UTC or Europe/Berlin, or database")
    .optional()
    .describe("For connect-pg-simple: the zone of the app's connections, or database if that is the server's"),
  prefix: z.string().optional().describe("For connect-redis: what its keys begin with; sess: by default"),
  ttl: durationSchema.optional().describe("For session-file-store: its ttl, which ends sessions that have no maxAge"),
});
type Options = z.infer<typeof optionsSchema>;

/** Each SQL store is known by its columns. Requests move these ends and leave `cookie.expires` in the JSON behind. */
const SQL_STORES = [
  // connect-pg-simple, in the zone of the app's connection, and better-sqlite3-session-store, whose text says that it is UTC
  { id: "sid", body: "sess", expires: { field: "expire", as: "datetime" } },
  // connect-sqlite3
  { id: "sid", body: "sess", expires: { field: "expired", as: "milliseconds" } },
  // express-mysql-session
  { id: "session_id", body: "data", expires: { field: "expires", as: "seconds" } },
] as const;

export const expressSessions = { options: optionsSchema, source: sessionSource };

async function sessionSource(site: Site, sessions: string | undefined, options: Options): Promise<Source> {
  const { redis, folder, database } = sessionPlace(site, sessions);
  const { owner, started, lastUsed, prefix = "sess:", ttl } = options;
  const mapping: SourceMapping = { kind: "session", format: "json", owner, started, lastUsed };
  if (redis !== undefined) return mapSource(site, "sessions", { ...mapping, redis, prefix });
  if (folder !== undefined) {
    const limit = { field: "cookie.originalMaxAge", as: "milliseconds", default: ttl } as const;
    const files = { ...mapping, folder, suffix: ".json" };
    files.lastUsed ??= { field: "__lastAccess", as: "milliseconds", limit };
    return mapSource(site, "sessions", files, { flat: true });
  }

  // Neither a missing table nor another database that is down may keep the account from being locked.
  const store = database === undefined ? site.database : site.databaseAt(database);
  const find = async (): Promise<Source> => mapSource(site, "sessions", await tableMapping(site, database, options));
  let found = store === site.database ? await find().catch(() => undefined) : undefined;
  if (found) return found;
  const source = async (): Promise<Source> => {
    found ??= await find();
    return found;
  };
  return {
    name: "sessions",
    kind: "session",
    store,
    slow: true,
    get table() {
      return found?.table;
    },
    async *scan(query) {
      yield* (await source()).scan(query);
    },
    async *purge(before, size) {
      yield* (await source()).purge?.(before, size) ?? [];
    },
    revoke: async (batch) => (await source()).revoke(batch),
    rehearse: async () => (await source()).rehearse?.(),
    limits: async () => (await (await source()).limits?.()) ?? {},
  };
}

async function tableMapping(site: Site, url: string | undefined, options: Options): Promise<SourceMapping> {
  const database = url === undefined ? site.database : site.databaseAt(url);
  const names = options.table === undefined ? ["session", "sessions"] : [options.table];
  for (const table of names) {
    const columns = (await database.table(table))?.columns.map(({ name }) => name) ?? [];
    const store = SQL_STORES.find(({ id, body, expires }) =>
      [id, body, expires.field].every((name) => columns.includes(name)),
    );
    if (!store) continue;
    const inBody = (field: FieldMapping): string[] => [store.body, ...pathOf(field)];
    const timeInBody = (time: TimeMapping | undefined): TimeMapping | undefined => {
      const limit = time?.limit;
      const isOwn = typeof limit === "object" && limit.table === undefined;
      return (
        time && { ...time, field: inBody(time.field), limit: isOwn ? { ...limit, field: inBody(limit.field) } : limit }
      );
    };
    return {
      kind: "session",
      table,
      database: url,
      secret: store.id,
      encoded: { [store.body]: "json" },
      owner: ownersOf(options).map((owner) => ({ ...owner, field: inBody(owner.field) })),
      started: timeInBody(options.started),
      lastUsed: timeInBody(options.lastUsed),
      expires: store.expires.as === "datetime" ? { ...store.expires, zone: options.timeZone } : store.expires,
    };
  }
  throw new SchemaError(
    `${database.name} has no table "${names.join('" or "')}" of a known session store; ` +
      `set apps.${site.name}.sessions, or apps.${site.name}.options.table`,
  );
}
