import { findModels, isRedisUrl, openKeyspace, type Recogniser, recogniseNaming } from "../../kit/index.ts";
import { optionsSchema, SHAPES } from "./schema.ts";
import { knowsBackend, readSettings } from "./settings.ts";
import { prefixesInUse } from "./storage.ts";

export const recogniser: Recogniser = {
  readSettings,
  addsToUsual: true,
  optional: ["cookieCache", "sessionLifetime", "secondaryStorage", "jwtLifetime", "oauthTokenLifetime"],
  knowsBackend,

  async readSchema(database, { sessions, known }) {
    const naming = await recogniseNaming(database, "account", [...SHAPES.account, "password"], known);
    if (!naming || sessions === undefined || !isRedisUrl(sessions) || known.keyPrefix !== undefined) return naming;
    const keyspace = openKeyspace(sessions, process.cwd());
    const [keyPrefix, other] = await prefixesInUse(keyspace).finally(() => keyspace.close());
    return keyPrefix && other === undefined ? { ...naming, keyPrefix } : naming;
  },

  async deciding({ database }, { sessions, known }) {
    const { jwks, oauthAccessToken } = await findModels(database, SHAPES, optionsSchema.parse(known));
    const lifetimes = oauthAccessToken ? ["jwtLifetime", "oauthTokenLifetime"] : ["jwtLifetime"];
    return ["cookieCache", ...(sessions ? [] : ["secondaryStorage"]), ...(jwks ? lifetimes : [])];
  },
};
