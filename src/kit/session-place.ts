// Works out what kind of store an entry's `sessions` names.
import { Refusal } from "../model/errors.ts";
import type { Site } from "../sources/site.ts";
import { isRedisUrl } from "../stores/redis/open.ts";
import { isDatabaseUrl } from "../stores/sql/open.ts";

export interface SessionPlace {
  readonly redis?: string;
  readonly database?: string;
  readonly folder?: string;
}

const PLACES = { database: "a database URL", folder: "the sessions folder", redis: "a Redis URL" };

/** Refuses a `sessions` that is not of the kind in which the engine keeps them. Without `kind`, it has no such place. */
export function refuseOtherPlace(
  site: Site,
  option: string,
  engine: unknown,
  kind: keyof SessionPlace | undefined,
): void {
  if (kind && kind in sessionPlace(site, site.entry.sessions)) return;
  throw new Refusal(`with ${option} ${engine}, apps.${site.name}.sessions must be ${kind ? PLACES[kind] : "left out"}`);
}

/** What an app's `sessions` names. Another kind of URL is never taken for a folder: errors would print its password. */
export function sessionPlace(site: Site, sessions: string | undefined, key = "sessions"): SessionPlace {
  if (sessions === undefined) return {};
  if (isRedisUrl(sessions)) return { redis: sessions };
  if (isDatabaseUrl(sessions)) return { database: sessions };
  const [scheme] = /^[\w+]+:\/\//.exec(sessions) ?? [];
  if (scheme) throw new Refusal(`apps.${site.name}.${key}: sessctl cannot read ${key} at a ${scheme} address`);
  return { folder: sessions };
}
