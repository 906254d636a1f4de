// Laravel's sessions, under whichever driver, and who is signed in through each guard.
import {
  asksFor,
  DecodeError,
  type Decoder,
  decoder,
  type Exposure,
  type Field,
  type Hooks,
  isDatabaseUrl,
  isMap,
  isRedisUrl,
  mapSource,
  type Owner,
  type Parts,
  type Query,
  refuseOtherPlace,
  type SessionPlace,
  type Site,
  type Source,
  sessionPlace,
  textOf,
  unique,
  type ValueMap,
} from "../../kit/index.ts";
import type { Options } from "./options.ts";
import type { Schema } from "./schema.ts";

const LOGIN = /^login_(.+)_[\da-f]{40}$/;
const ID = "[A-Za-z\\d]{40}";
/** The rate limiter's keys are SHA-1 digests under the same prefix. No random id is all hex. */
const REDIS_ID = `(?![\\da-f]{40})${ID}`;
/** A cached number, flag or object. The first byte does not tell: under phpredis's LZ4 it is a checksum. */
const NOT_A_SESSION = /^(-?\d[\d.eE+-]*$|[bdi]:[\w.+-]+;$|N;$|[OCE]:\d+:")/;

const PLACES = new Map<string, keyof SessionPlace>([
  ["database", "database"],
  ["file", "folder"],
  ["redis", "redis"],
]);

export async function mapSessions(schema: Schema): Promise<Pick<Parts, "sources" | "exposures">> {
  const { site, options } = schema;
  const place = site.entry.sessions;
  const { sessionTable = "sessions", sessionLifetime: limit, sessionPrefix: prefix } = options;
  const { database, folder, redis } = sessionPlace(site, place);
  // Another connection has a prefix of its own, which sessionTable includes.
  const table = database === undefined ? schema.fullName(sessionTable) : sessionTable;
  const driver = options.sessionDriver ?? (place && driverOf(place));
  if (place) refuseOtherPlace(site, "sessionDriver", driver, PLACES.get(driver ?? ""));
  const decode = decoder("laravel", { keys: keysOf(options) });
  const hooksAt = (...path: string[]): Hooks => ({
    decoder: decode,
    owners: (fields, query) => ownersOf(mapOf(fields(path)), schema, query),
  });
  const sources: Source[] = [];
  const common = { kind: "session", owner: "$key", format: "laravel" } as const;

  // Under another driver the table may hold sessions that a change of .env would revive.
  if (driver === "database" || (await schema.table(sessionTable, "id", "payload", "last_activity"))) {
    const mapping = {
      kind: "session",
      table,
      database,
      // The column user_id is only a label: Laravel never reads it.
      owner: "payload",
      encoded: { payload: "laravel" },
      secret: "id",
      lastUsed: { field: "last_activity", as: "seconds", limit },
    } as const;
    sources.push(mapSource(site, "sessions", mapping, hooksAt("payload")));
  }
  if (folder !== undefined) {
    const mapping = {
      ...common,
      folder,
      pattern: ID,
      lastUsed: { field: "$mtime", as: "seconds", limit },
    } as const;
    sources.push(mapSource(site, "session-files", mapping, hooksAt()));
  }
  if (redis !== undefined && prefix !== undefined) {
    const amongCache: Decoder = (bytes) => (NOT_A_SESSION.test(bytes.slice(0, 64).toString()) ? {} : decode(bytes));
    sources.push(
      mapSource(
        site,
        "session-keys",
        { ...common, redis, prefix, pattern: REDIS_ID },
        {
          ...hooksAt(),
          decoder: amongCache,
          holds: (fields) => Object.keys(mapOf(fields([]))).some((key) => key === "_token" || LOGIN.test(key)),
        },
      ),
    );
  }
  const searched = driver === "database" || driver === "array" || sources.some(({ name }) => name !== "sessions");
  return { sources, exposures: searched ? [] : [{ outlives: ["session"], find: () => [unsearched(site, driver)] }] };
}

export function driverOf(place: string): "redis" | "database" | "file" {
  if (isRedisUrl(place)) return "redis";
  return isDatabaseUrl(place) ? "database" : "file";
}

function keysOf({ appKey = "", previousKeys = "" }: Options): Buffer[] {
  const keys = [appKey, ...previousKeys.split(",")].map((key) => key.trim()).filter(Boolean);
  return keys.map((key) =>
    key.startsWith("base64:") ? Buffer.from(key.slice("base64:".length), "base64") : Buffer.from(key),
  );
}

function mapOf(session: Field): ValueMap {
  return !Buffer.isBuffer(session) && isMap(session) ? session : {};
}

/** Another guard may have another table with the same ids, or this one. Only the config can tell. */
function ownersOf(session: ValueMap, { options: { guards }, isSecondary }: Schema, query: Query): Owner[] {
  const people = peopleIn(session);
  const isOwn = (guard: string): boolean => guards?.includes(guard) ?? (guard === "web" && !isSecondary);
  // Fortify keeps this id between the password and the second factor, and does not look at the password again.
  const waiting = isSecondary ? undefined : mapOf(session.login).id;
  const owners = asOwners([...people.filter(({ guard }) => isOwn(guard)).map(({ id }) => id), waiting]);
  if (guards || (owners.length > 0 && asksFor(query, owners))) return owners;
  const doubt = people.find(({ id }) => asksFor(query, asOwners([id])));
  if (!doubt) return owners;
  throw new DecodeError(
    `it is signed in through the guard "${doubt.guard}"; list these accounts' guards in options.guards`,
  );
}

/** Who is signed in through each guard, and who impersonates them. */
function peopleIn(session: ValueMap): { guard: string; id: Field }[] {
  // From laravel-impersonate, which names the impersonator's guard, and from Nova.
  const impersonators = [session.impersonated_by, session.nova_impersonated_by].filter((id) => textOf(id));
  return Object.entries(session).flatMap(([key, id]) => {
    const guard = LOGIN.exec(key)?.[1];
    if (guard === undefined) return [];
    const origin = textOf(session.impersonator_guard) || guard;
    return [{ guard, id }, ...impersonators.map((id) => ({ guard: origin, id }))];
  });
}

function asOwners(ids: readonly Field[]): Owner[] {
  return unique(ids.flatMap((id) => textOf(id) || [])).map((value) => ({ by: "id", value }));
}

/** None has an end: each request renews a session, and Laravel checks no flag on the account. */
function unsearched(site: Site, driver: string | undefined): Exposure {
  const key = `apps.${site.name}`;
  const missing = { file: `${key}.sessions`, redis: `${key}.sessions and options.sessionPrefix` };
  if (driver === undefined || driver === "file" || driver === "redis") {
    return {
      code: "sessions-undeclared",
      appWide: true,
      summary: "The config does not say where the sessions are, so some may have been missed.",
      remedy: `Set ${driver ? missing[driver] : `${key}.options.sessionDriver`}, and run this again.`,
    };
  }
  const inBrowser = driver === "cookie";
  return {
    code: "sessions-out-of-reach",
    summary: `Sessions of the ${driver} driver ${inBrowser ? "exist only in the browser" : "are beyond sessctl's reach"}, and last as long as they are used.`,
    remedy: `${inBrowser ? "Replace APP_KEY" : "Flush that store"}, which signs everybody out, then accept this.`,
  };
}
