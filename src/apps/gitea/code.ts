// What profiles/gitea.yaml cannot say.
import { sql } from "kysely";
import { isRedisUrl, type Options, type ProfileCode, parseDuration, SECOND } from "../../kit/index.ts";
import { accountHooks, withEveryAddress } from "./accounts.ts";
import { giteaReviewers } from "./review.ts";
import { rightsHooks } from "./rights.ts";
import { readSettings } from "./settings.ts";
import { Tables } from "./tables.ts";

export const code: ProfileCode = {
  recognise: {
    settingsFile: "app.ini",
    readSettings,
    defaults: { sessions: "", sessionPrefix: "", lfsTokenLifetime: "24h" },
    optional: ["sessionLifetime"],
    readSchema: async (_database, { sessions }): Promise<Options> =>
      sessions === undefined ? {} : { sessionProvider: isRedisUrl(sessions) ? "redis" : "file" },
  },

  async open(site) {
    const tables = new Tables(site);
    const { sessionProvider, sessionLifetime }: Options = Object(site.entry.options);
    const isUnknown = sessionProvider === undefined && site.entry.sessions === undefined;
    return {
      options: isUnknown && (await tableInUse(tables, String(sessionLifetime))) ? { sessionProvider: "db" } : {},
      accounts: accountHooks,
      sources: await rightsHooks(tables),
      extend: (parts) => ({
        ...parts,
        accounts: withEveryAddress(tables, parts.accounts),
        exposures: [...giteaReviewers(tables), ...parts.exposures],
      }),
    };
  },
};

/** The table exists under every provider, so only a live row shows that it is used. */
async function tableInUse(tables: Tables, lifetime: string): Promise<boolean> {
  const since = sql.lit(Math.floor((tables.site.now() - (parseDuration(lifetime) ?? 0)) / SECOND));
  // A failure here must not keep the account from being locked. The scan meets it again, and reports it.
  return tables
    .open("session")
    .then((table) => table.exists(sql`expiry > ${since}`))
    .catch(() => false);
}
