import { hasTable, isRedisUrl, type Options, type Recogniser } from "../../kit/index.ts";
import { backendsIn, knowsBackend } from "./backends.ts";
import { readSettings } from "./settings.ts";

export const recogniser: Recogniser = {
  settingsFile: "settings.py",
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
