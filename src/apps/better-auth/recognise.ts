import { findModels, recogniseNaming } from "../../kit/naming/models.ts";
import type { Recogniser } from "../../kit/recogniser.ts";
import { isRedisUrl, openKeyspace } from "../../stores/redis/open.ts";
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

  async undeclared(database, { sessions, known }) {
    const { jwks, oauthAccessToken } = await findModels(database, SHAPES, optionsSchema.parse(known));
    const lifetimes = oauthAccessToken ? ["jwtLifetime", "oauthTokenLifetime"] : ["jwtLifetime"];
    const wanted = ["cookieCache", ...(sessions ? [] : ["secondaryStorage"]), ...(jwks ? lifetimes : [])];
    return wanted.filter((option) => known[option] === undefined);
  },
};
