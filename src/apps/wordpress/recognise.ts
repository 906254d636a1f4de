import { hasTable, type Recogniser, Refusal } from "../../kit/index.ts";
import { readSettings } from "./settings.ts";

export const recogniser: Recogniser = {
  settingsFile: "wp-config.php",
  readSettings,
  defaults: { sessions: "", prefix: "wp_", userTable: "", userMetaTable: "", superAdmins: "", cachePrefix: "" },
  optional: ["multisite", "objectCache"],
  async readSchema(database, { sessions, known }) {
    const prefixes: string[] = [];
    for (const name of (await database.tableNames()).filter((each) => each.endsWith("users"))) {
      if (await hasTable(database, name, "user_login", "user_pass", "user_activation_key")) {
        prefixes.push(name.slice(0, -"users".length));
      }
    }
    if (prefixes.length > 1 && known.prefix === undefined) {
      throw new Refusal(`${database.name} holds several sites (${prefixes.join(", ")}); add --option prefix=PREFIX`);
    }
    if (prefixes.length === 0) return undefined;
    const prefix = String(known.prefix ?? prefixes[0]);
    return {
      prefix,
      ...((await hasTable(database, `${prefix}sitemeta`)) && { multisite: true }),
      ...(sessions !== undefined && { objectCache: "redis" }),
    };
  },
};
