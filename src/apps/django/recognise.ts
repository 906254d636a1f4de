// How `init` knows a Django project, and what it asks about one.
import { isRedisUrl, type Options, type Recogniser, whileIs } from "../../kit/index.ts";
import { backendsIn, knowsBackend } from "./backends.ts";
import { readSettings } from "./settings.ts";

export const recogniser: Recogniser = {
  settingsFile: "settings.py",
  readSettings,
  defaults: { sessions: "", userModel: "auth.User", cookieName: "sessionid", cacheKeyPrefix: "", cacheVersion: 1 },
  optional: ["sessionEngine", "timeZone", "cookieAge"],
  uncompared: ["authBackends"],
  questions: {
    sessions: { when: whileIs("sessionEngine", "file", "cache", "cached_db") },
    cacheKeyPrefix: { when: whileIs("sessionEngine", "cache", "cached_db") },
    cacheVersion: { when: whileIs("sessionEngine", "cache", "cached_db") },
    cookieName: { when: whileIs("sessionEngine", "file") },
    cookieAge: { when: () => false, unit: "s" },
    timeZone: { when: () => false },
    // A list that is computed is an exposure, which no answer would end.
    authBackends: { when: () => false },
    jwtLifetime: { unit: "s" },
    jwtRefreshLifetime: { unit: "s" },
    headlessJwtLifetime: { unit: "s" },
  },
  backendsIn,
  knowsBackend,
  async readSchema(_database, { sessions }): Promise<Options | undefined> {
    // Redis may mean cache or cached_db, which only the settings tell apart.
    return sessions === undefined || isRedisUrl(sessions) ? {} : { sessionEngine: "file" };
  },
};
