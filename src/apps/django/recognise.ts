import { hasTable, type Options, type Recogniser } from "../../kit/recogniser.ts";
import { isRedisUrl } from "../../stores/redis/open.ts";
import { backendsIn, knowsBackend } from "./backends.ts";
import { readSettings } from "./settings.ts";

export const recogniser: Recogniser = {
  readSettings,
  defaults: { sessions: "", userModel: "auth.User", cookieName: "sessionid", cacheKeyPrefix: "", cacheVersion: 1 },
  optional: ["sessionEngine", "timeZone", "cookieAge"],
  uncompared: ["authBackends"],
  backendsIn,
  knowsBackend,
  async readSchema(database, { sessions }): Promise<Options | undefined> {
    if (!(await hasTable(database, "django_migrations", "app", "applied"))) return undefined;
    // Redis may mean cache or cached_db, which only the settings tell apart.
    return sessions === undefined || isRedisUrl(sessions) ? {} : { sessionEngine: "file" };
  },
};
