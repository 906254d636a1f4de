// The ways into a Better Auth app that no edit ends: cached cookies, JWTs, and storage that the config does not name.
import {
  allOf,
  DAY,
  type Exposure,
  type ExposureRule,
  type Holding,
  parseDuration,
  REVOCABLE,
  type Remark,
  RowTable,
  rowsOf,
  type Subject,
} from "../../kit/index.ts";
import type { Setup } from "./schema.ts";

const JWT_PLUGIN = {
  code: "jwt",
  name: "the jwt plugin",
  option: "jwtLifetime",
  setting: "the plugin's expirationTime, which is 15m unless the app sets it",
} as const;
const OAUTH_PROVIDER = {
  code: "oauth-jwt",
  name: "the OAuth provider",
  option: "oauthTokenLifetime",
  setting: "the longer of its accessTokenExpiresIn and idTokenExpiresIn, which are 1h and 10h unless the app sets them",
} as const;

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
  const jwts = Math.max(0, ...issuers(setup).map(({ option }) => parseDuration(options[option] ?? "") ?? 0));
  return {
    code: "cookie-cache",
    summary: `The cookie cache keeps a signed copy of each session in the browser. Its holder can renew it, past maxAge, until the session would have expired${models.jwks ? ", and get JWTs with it" : ""}.`,
    remedy:
      "To end it now, change session.cookieCache.version in the app, which signs nobody else out. Then accept this.",
    endsAt: until + jwts,
  };
}

/** What no store holds. */
export function outliving(setup: Setup): ExposureRule[] {
  return [
    { outlives: REVOCABLE, find: () => unseenStorage(setup) },
    { outlives: ["session"], find: ({ revokedAt }) => cachedSessions(setup, revokedAt) },
    { outlives: REVOCABLE, find: ({ revokedAt }) => jwts(setup, revokedAt) },
  ];
}

/** Counted from the revocation and not from the rows: a cookie outlives a session that was signed out or banned earlier. */
function cachedSessions(setup: Setup, revokedAt: number): Exposure[] {
  const { cookieCache: on, sessionLifetime: declared } = setup.options;
  if (on === false) return [];
  if (on && declared) return [cookieCache(setup, revokedAt + sessionLifetime(setup))];
  if (on) {
    const summary =
      "A cached cookie works for as long as its session was to last. The database does not show how long.";
    const remedy = `Set ${keyOf(setup, "sessionLifetime")} to session.expiresIn, which is 7d unless the app sets it.`;
    return [{ code: "session-lifetime-undeclared", appWide: true, summary, remedy }];
  }
  return [
    {
      code: "cookie-cache-undeclared",
      appWide: true,
      summary: "The database does not show whether the cookie cache is on. If it is, a deleted session works for days.",
      remedy: `Set ${keyOf(setup, "cookieCache")} to the app's session.cookieCache.enabled: true or false.`,
    },
  ];
}

/** The plugin makes its first key when it signs its first token. The OAuth provider signs with the same keys. */
async function jwts(setup: Setup, revokedAt: number): Promise<Exposure[]> {
  const { site, models, options } = setup;
  if (!models.jwks || !(await (await RowTable.open(site.database, models.jwks.table)).exists(allOf([])))) return [];
  const wait = `Wait, or empty the table ${models.jwks.table}. That ends everybody's JWTs, except where a verifier keeps a copy of the keys.`;
  return issuers(setup).map(({ code, name, option, setting }) => {
    const summary = `A JWT from ${name} works until it expires.`;
    const lifetime = parseDuration(options[option] ?? "");
    if (lifetime !== undefined) return { code, summary, remedy: wait, endsAt: revokedAt + lifetime };
    return {
      code: `${code}-undeclared`,
      appWide: true,
      summary: `${summary} The database does not show when.`,
      remedy: `Set ${keyOf(setup, option)} to ${setting}.`,
    };
  });
}

function issuers({ models }: Setup): (typeof JWT_PLUGIN | typeof OAUTH_PROVIDER)[] {
  if (!models.jwks) return [];
  return models.oauthAccessToken ? [JWT_PLUGIN, OAUTH_PROVIDER] : [JWT_PLUGIN];
}

/** The app looks in its secondary storage first, so a deleted row proves nothing while there may be one. */
async function unseenStorage(setup: Setup): Promise<Remark[]> {
  const { site, models, options, redis } = setup;
  const giveUrl = `Give the secondary storage's Redis URL as apps.${site.name}.sessions`;
  const exposure = (code: string, summary: string, remedy: string): Exposure[] => [
    { code, summary, remedy, appWide: true },
  ];
  if (redis) return [];
  const missing = (["session", "verification"] as const).find((name) => !models[name]);
  if (missing) {
    return exposure(
      "secondary-storage",
      `There is no ${missing} table, so the app keeps those entries where sessctl has not looked.`,
      `${giveUrl}, or name a renamed table under ${keyOf(setup, `tables.${missing}`)}. Then run this again.`,
    );
  }
  if (options.secondaryStorage === false) return [];
  return exposure(
    "secondary-storage-undeclared",
    "The database does not show whether the app has a secondaryStorage. A session there outlives its row.",
    `${giveUrl}, or set ${keyOf(setup, "secondaryStorage")}: false.`,
  );
}

/** What holds, or fails to hold, the person out from now on. */
export async function aboutNewLogins({ site, models: { user } }: Setup, who: Subject): Promise<Remark[]> {
  if (user.optional("banned")) {
    const note =
      "A ban stops logins, but not new reset links or a change-of-address link that is already sent. Whoever reads the account's mail can get in once it is lifted, so close the mailbox too.";
    return [{ note }];
  }
  const note =
    "Without the admin plugin nothing disables an account, so its address is replaced. If sign-up is open, the old address can be used for a new, empty account.";
  const label = user.optional("phoneNumber");
  const [number] = label ? await rowsOf(site, { table: user.table, owner: user.column("id"), label }, who) : [];
  const phone: Exposure = {
    code: "phone-sign-in",
    summary: "The account has a phone number, and without the admin plugin nothing stops a sign-in by text message.",
    remedy: `Clear ${user.table}.${label} for this account.`,
  };
  return [{ note }, ...(number ? [phone] : [])];
}

function keyOf({ site }: Setup, option: string): string {
  return `apps.${site.name}.options.${option}`;
}
