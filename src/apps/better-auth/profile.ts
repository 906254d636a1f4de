// The Better Auth profile: finds the app's models, and builds the sources of each plugin.

import {
  findModels,
  isRedisUrl,
  mapSource,
  optional,
  type Profile,
  Refusal,
  required,
  SESSION_STORE,
  type Source,
  SQL_STORE,
} from "../../kit/index.ts";
import { apiKeys } from "./api-keys.ts";
import { aboutNewLogins, outliving } from "./exposures.ts";
import { factors } from "./factors.ts";
import { leftBehind } from "./left-behind.ts";
import { links } from "./links.ts";
import { organizations } from "./organizations.ts";
import { recogniser } from "./recognise.ts";
import { type Options, optionsSchema, type Setup, SHAPES } from "./schema.ts";
import { sessions } from "./sessions.ts";
import { users } from "./users.ts";

/** Plugins' tables whose rows are simply deleted. An access token refers to its refresh token, so it goes first. */
const PLAIN = [
  ["passkeys", "passkey", "password"],
  ["wallets", "walletAddress", "password"],
  ["device-codes", "deviceCode", "token"],
  ["oauth-access-tokens", "oauthAccessToken", "token"],
  ["oauth-refresh-tokens", "oauthRefreshToken", "token"],
  ["oauth-consents", "oauthConsent", "token"],
] as const;

export const profile: Profile<Options> = {
  about: "Better Auth and its plugins",
  stores: { database: SQL_STORE, sessions: optional(SESSION_STORE) },
  recognise: recogniser,
  options: optionsSchema,

  async open(site, { options, sessions: url }) {
    const key = `apps.${site.name}`;
    if (url !== undefined && !isRedisUrl(url)) throw new Refusal(`${key}.sessions: expected a redis:// URL`);
    if (url !== undefined && options.secondaryStorage === false) {
      throw new Refusal(`${key} has both sessions and options.secondaryStorage: false; remove one`);
    }
    const { database } = site;
    const found = await findModels(database, SHAPES, options);
    const user = required(database, found, SHAPES, "user");
    const account = required(database, found, SHAPES, "account");
    const redis = url === undefined ? undefined : { url, prefix: options.keyPrefix ?? "" };
    const setup: Setup = { site, options, redis, models: { ...found, user, account } };
    if (found.jwks) site.know(found.jwks.table);

    const { accounts, sources } = await users(setup);
    const keys = await apiKeys(setup);
    return {
      accounts,
      sources: [
        ...sources,
        ...(await organizations(setup)),
        ...keys,
        ...(await links(setup)),
        ...(await plainSources(setup)),
        ...(await sessions(setup)),
        ...factors(setup),
      ],
      exposures: [...outliving(setup), (who) => aboutNewLogins(setup, who)],
      leftBehind: leftBehind(setup, accounts, keys),
      // Rows are only updated, but secondary storage is written anew.
      neverWrittenBack: url === undefined ? ["sessions"] : [],
      newPassword: 'Through the app\'s "forgot password", or from an administrator (/admin/set-user-password).',
    };
  },
};

async function plainSources({ site, models }: Setup): Promise<Source[]> {
  const sources: Source[] = [];
  for (const [name, modelName, kind] of PLAIN) {
    const model = models[modelName];
    if (!model) continue;
    const times = { started: await model.time("createdAt"), expires: await model.time("expiresAt") };
    sources.push(mapSource(site, name, { kind, table: model.table, owner: model.column("userId"), ...times }));
  }
  return sources;
}
