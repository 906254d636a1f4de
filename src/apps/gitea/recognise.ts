import { hasTable, isRedisUrl, type Options, type Recogniser } from "../../kit/index.ts";
import { readSettings } from "./settings.ts";

export const recogniser: Recogniser = {
  settingsFile: "app.ini",
  readSettings,
  defaults: { sessions: "", sessionPrefix: "", lfsTokenLifetime: "24h" },
  optional: ["sessionLifetime"],
  async readSchema(database, { sessions }): Promise<Options | undefined> {
    if (!(await hasTable(database, "user", "lower_name", "prohibit_login", "rands"))) return undefined;
    return sessions === undefined ? {} : { sessionProvider: isRedisUrl(sessions) ? "redis" : "file" };
  },
};
