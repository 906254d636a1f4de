// The ways into a Better Auth app that no edit ends, and that its profile file cannot describe.
import {
  DAY,
  type Exposure,
  type Exposures,
  type Holding,
  parseDuration,
  REVOCABLE,
  rowsOf,
  type Subject,
} from "../../kit/index.ts";
import type { Setup } from "./schema.ts";

export function sessionLifetime({ options }: Setup): number {
  return parseDuration(options.sessionLifetime ?? "") ?? 7 * DAY;
}

/**
 * A cached cookie is renewed by its holder for as long as the session inside it was to last. An API key can obtain one
 * too, which lasts as long as the key.
 */
export function cachedCopy(setup: Setup, { expiresAt }: Holding): Exposure | undefined {
  return setup.options.cookieCache && expiresAt !== undefined ? cookieCache(setup, expiresAt) : undefined;
}

function cookieCache(setup: Setup, until: number): Exposure {
  const { options, models } = setup;
  const lifetimes = models.jwks ? [options.jwtLifetime, models.oauthAccessToken && options.oauthTokenLifetime] : [];
  const jwts = Math.max(0, ...lifetimes.map((lifetime) => parseDuration(lifetime ?? "") ?? 0));
  return {
    code: "cookie-cache",
    summary: `The cookie cache keeps a signed copy of each session in the browser. Its holder can renew it, past maxAge, until the session would have expired${models.jwks ? ", and get JWTs with it" : ""}.`,
    remedy:
      "To end it now, change session.cookieCache.version in the app, which signs nobody else out. Then accept this.",
    endsAt: until + jwts,
  };
}

export function exposures(setup: Setup): Exposures {
  const { cookieCache: isOn, sessionLifetime: declared } = setup.options;
  return [
    { outlives: REVOCABLE, find: () => unseenStorage(setup) },
    {
      outlives: ["session"],
      // From the revocation and not from the rows: a cookie outlives a session that was signed out or banned earlier.
      find: ({ revokedAt }) => (isOn && declared ? [cookieCache(setup, revokedAt + sessionLifetime(setup))] : []),
    },
    (who) => phoneSignIn(setup, who),
  ];
}

function unseenStorage({ site, models, redis }: Setup): Exposure[] {
  const missing = ["session", "verification"].find((name) => !models[name]);
  if (redis || !missing) return [];
  const key = `apps.${site.name}`;
  return [
    {
      code: "secondary-storage",
      appWide: true,
      summary: `There is no ${missing} table, so the app keeps those entries where sessctl has not looked.`,
      remedy: `Give the secondary storage's Redis URL as ${key}.sessions, or name a renamed table under ${key}.options.tables.${missing}. Then run this again.`,
    },
  ];
}

async function phoneSignIn({ site, models: { user } }: Setup, who: Subject): Promise<Exposure[]> {
  const label = user.optional("phoneNumber");
  if (user.optional("banned") || !label) return [];
  const [number] = await rowsOf(site, { table: user.table, owner: user.column("id"), label }, who);
  const phone = {
    code: "phone-sign-in",
    summary: "The account has a phone number, and without the admin plugin nothing stops a sign-in by text message.",
    remedy: `Clear ${user.table}.${label} for this account.`,
  };
  return number ? [phone] : [];
}
