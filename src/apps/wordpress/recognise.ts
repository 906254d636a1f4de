// How `init` knows a WordPress site.
import { findPrefix, hasTable, type Recogniser } from "../../kit/index.ts";
import { readImage, readSettings } from "./settings.ts";

export const recogniser: Recogniser = {
  settingsFile: "wp-config.php",
  readSettings,
  readImage,
  defaults: { sessions: "", prefix: "wp_", userTable: "", userMetaTable: "", superAdmins: "", cachePrefix: "" },
  optional: ["multisite", "objectCache"],
  async readSchema(database, { sessions, known }) {
    const prefix = await findPrefix(database, "prefix", known, async (name) => {
      const isUsers =
        name.endsWith("users") && (await hasTable(database, name, "user_login", "user_pass", "user_activation_key"));
      return isUsers ? name.slice(0, -"users".length) : undefined;
    });
    if (prefix === undefined) return undefined;
    return {
      prefix,
      ...((await hasTable(database, `${prefix}sitemeta`)) && { multisite: true }),
      ...(sessions !== undefined && { objectCache: "redis" }),
    };
  },
};
