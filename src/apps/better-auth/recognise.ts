// How `init` knows a Better Auth app.
import { isRedisUrl, modelsOf, type Options, openKeyspace, type Recogniser } from "../../kit/index.ts";
import { knowsBackend, readSettings } from "./settings.ts";
import { prefixesInUse } from "./storage.ts";

export const recogniser: Recogniser = {
  readSettings,
  addsToUsual: true,
  optional: ["cookieCache", "sessionLifetime", "secondaryStorage", "jwtLifetime", "oauthTokenLifetime"],
  knowsBackend,

  async readSchema(_database, { sessions, known }): Promise<Options> {
    if (sessions === undefined || !isRedisUrl(sessions) || known.keyPrefix !== undefined) return {};
    const keyspace = openKeyspace(sessions, process.cwd());
    const [keyPrefix, other] = await prefixesInUse(keyspace).finally(() => keyspace.close());
    return keyPrefix && other === undefined ? { keyPrefix } : {};
  },

  async deciding(site, { sessions }) {
    const { jwks, oauthAccessToken } = modelsOf(site);
    const lifetimes = oauthAccessToken ? ["jwtLifetime", "oauthTokenLifetime"] : ["jwtLifetime"];
    return ["cookieCache", ...(sessions ? [] : ["secondaryStorage"]), ...(jwks ? lifetimes : [])];
  },
};
