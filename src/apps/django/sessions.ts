// Django's sessions, in whichever of its engines' stores they are kept.
import {
  type AccountsMapping,
  type Fields,
  type Holding,
  type Hooks,
  mapSource,
  type Owner,
  type OwnerMapping,
  ownerReader,
  type RowHolding,
  RowTable,
  readTime,
  refined,
  refuseOtherPlace,
  SECOND,
  type Site,
  type Source,
  type SourceMapping,
  sessionPlace,
  textOf,
} from "../../kit/index.ts";
import { type Options, timeIn } from "./options.ts";
import { backendExposure } from "./providers.ts";

const TABLE = "django_session";
const BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/** Keeps out the file engine's temporary files, and the keys of cached_db, whose prefix begins with that of cache. */
const SESSION_KEY = "[a-z0-9]{8,}";
/** Whoever is signed in, and everybody who became that user through django-hijack. */
const OWNERS = [["_auth_user_id"], ["hijack_history", "*"]];

const PLACES = {
  db: "database",
  cached_db: "redis",
  cache: "redis",
  file: "folder",
  signed_cookies: undefined,
} as const;

export async function mapSessions(site: Site, users: AccountsMapping, options: Options): Promise<Source[]> {
  const { sessionEngine: engine, cookieName = "sessionid", cookieAge } = options;
  const place = sessionPlace(site, site.entry.sessions);
  if (engine && site.entry.sessions) refuseOtherPlace(site, "sessionEngine", engine, PLACES[engine]);
  const id = (await RowTable.open(site.database, users.table)).column(users.id);
  const bareUuids = id.type === "char(32)";
  const sources: Source[] = [];
  const add = (name: string, body: readonly string[], own: Partial<SourceMapping>, hooks: Hooks = {}): void => {
    const owner = OWNERS.map((path) => ({ field: [...body, ...path] }));
    const mapping = { kind: "session" as const, owner, label: [...body, "_auth_user_backend"], ...own };
    sources.push(detailed(mapSource(site, name, mapping, bareUuids ? { ...hooks, owners: undashed(owner) } : hooks)));
  };

  // The row goes before its cached copy, which the app would otherwise fill again from the row.
  const needsTable = engine === "db" || engine === "cached_db" || place.database !== undefined;
  if (needsTable || (await site.has(TABLE))) {
    add("sessions", ["session_data"], {
      table: TABLE,
      database: place.database,
      secret: "session_key",
      encoded: { session_data: "django" },
      expires: timeIn("expire_date", options),
    });
  }
  for (const [name, kind] of [["cached-sessions", "cached_db"] as const, ["cache-sessions", "cache"] as const]) {
    if (place.redis === undefined || (engine ?? kind) !== kind) continue;
    const prefix = `${options.cacheKeyPrefix ?? ""}:${options.cacheVersion ?? 1}:django.contrib.sessions.${kind}`;
    add(name, [], { redis: place.redis, prefix, pattern: SESSION_KEY, format: "pickle" });
  }
  if (place.folder !== undefined) {
    const lastUsed = { field: "$mtime", as: "seconds", limit: cookieAge } as const;
    add(
      "session-files",
      [],
      { folder: place.folder, prefix: cookieName, pattern: SESSION_KEY, format: "django", lastUsed },
      { flat: true, amend: (fields) => ownExpiry(fields, options) },
    );
  }
  return sources;
}

/** A UUID in a text column is stored without the dashes that it has in a session. */
function undashed(places: readonly OwnerMapping[]): (fields: Fields) => Owner[] {
  const owners = ownerReader(places);
  return (fields) => owners(fields).map(({ by, value }) => ({ by, value: value.replaceAll("-", "") }));
}

/** Turns the backend, read as the label, into evidence of a provider. As a hook, this would slow scans and purges. */
function detailed(source: Source): Source {
  return refined<Holding>(source, async (entry) => {
    const lastUsedAt = "row" in entry ? signedAt(entry as RowHolding) : entry.lastUsedAt;
    return { ...entry, lastUsedAt, label: undefined, leaves: backendExposure(entry.label ?? "") };
  });
}

/** A row has no time of its last write, except inside `payload:timestamp:signature`. */
function signedAt({ row }: RowHolding): number | undefined {
  const [, stamp] = textOf(row.session_data)?.split(":") ?? [];
  return stamp ? [...stamp].reduce((sum, digit) => sum * 62 + BASE62.indexOf(digit), 0) * SECOND : undefined;
}

/** After `set_expiry`, a file ends at the date given. Given seconds, Django never finds that they have passed. */
function ownExpiry(fields: Fields, { timeZone }: Options): Partial<Holding> {
  const expiry = fields(["_session_expiry"]);
  return expiry ? { expiresAt: readTime(expiry, { as: "datetime", zone: timeZone })?.[1] } : {};
}
