// JWTs from Simple JWT: the refresh tokens that can be blacklisted, and when the others end.
import { sql } from "kysely";
import {
  allOf,
  type EditMaker,
  type Exposure,
  type ExposureRule,
  mapSource,
  parseDuration,
  RowTable,
  rehearse,
  type Site,
  type Source,
  type Sql,
  undeclared,
} from "../../kit/index.ts";
import { type Options, optionsSchema, timeIn } from "./options.ts";

const OUTSTANDING = "token_blacklist_outstandingtoken";
const BLACKLISTED = "token_blacklist_blacklistedtoken";
/** It came with Simple JWT 5.5.1. Releases before 5.5 keep no row for a refresh token that rotation made. */
const LISTS_ROTATED = { app: "token_blacklist", name: "0013_alter_blacklistedtoken_options_and_more" };

/** Deleting an outstanding token revokes nothing: only a row in the blacklist does. */
export async function mapRefreshTokens(site: Site, options: Options): Promise<Source[]> {
  if (!(await site.has(OUTSTANDING))) return [];
  site.know(BLACKLISTED);
  const list = await RowTable.open(site.database, BLACKLISTED);
  const unlisted = (tokens: RowTable): Sql =>
    sql`not exists (select 1 from ${list.ref} b where b.token_id = ${tokens.ref}.id)`;
  const blacklist: EditMaker = ({ table, ownerColumns }) => ({
    columns: [],
    holds: () => true,
    async revoke(rows) {
      for (const these of table.matching(rows, ownerColumns)) {
        await site.database.execute(sql`insert into ${list.ref} (token_id, blacklisted_at)
          select id, current_timestamp from ${table.ref} where ${allOf([these, unlisted(table)])}`);
      }
    },
  });
  const source = mapSource(
    site,
    "jwt-refresh-tokens",
    {
      kind: "token",
      table: OUTSTANDING,
      owner: "user_id",
      secret: "jti",
      started: timeIn("created_at", options),
      expires: timeIn("expires_at", options),
    },
    { where: unlisted, edit: blacklist },
  );
  return [{ ...source, rehearse: () => rehearse(site.database, list.table, "insert") }];
}

/** Without an `is_active` column, `canDisable` is false. */
export function jwtExposure(site: Site, options: Options, canDisable: boolean): ExposureRule {
  const byCheck = { password: "ended", active: canDisable ? "refused" : "works", nothing: "works" } as const;
  return {
    outlives: ["token"],
    whileDisabled: byCheck[options.jwtChecks ?? "active"],
    find: ({ revokedAt }) => simpleJwts(site, options, revokedAt),
  };
}

async function simpleJwts(site: Site, options: Options, revokedAt: number): Promise<Exposure[]> {
  const hasBlacklist = await site.has(OUTSTANDING);
  const [access, refresh] = [options.jwtLifetime, options.jwtRefreshLifetime].map((each) => parseDuration(each ?? ""));
  if (access === undefined && !hasBlacklist) return [];
  if (access === undefined) return [undeclared(site, optionsSchema, "jwtLifetime", "jwt-undeclared")];

  const newKey = "replace Simple JWT's SIGNING_KEY, which ends everybody's tokens";
  const exposure = (summary: string, lasts: number): Exposure[] => [
    { code: "jwt", summary, remedy: `Wait, or ${newKey}.`, endsAt: revokedAt + lasts },
  ];
  if (options.jwtRotates && !(hasBlacklist && (await listsRotatedTokens(site)))) {
    const summary = "A rotated refresh token from Simple JWT is stored nowhere, and its holder can renew it for ever.";
    const remedy = `Use Simple JWT 5.5.1 or later with its token_blacklist app, and ${newKey}.`;
    return [{ code: "jwt-rotation", summary, remedy }];
  }
  if (hasBlacklist) return exposure("An access token from Simple JWT works until it expires.", access);
  if (refresh === undefined) return [undeclared(site, optionsSchema, "jwtRefreshLifetime", "jwt-undeclared")];
  return exposure(
    "Without Simple JWT's token_blacklist app, a refresh token works until it expires.",
    refresh + access,
  );
}

/** The answer is the same for everybody, so it is kept. */
const listsRotated = new WeakMap<Site, boolean>();

async function listsRotatedTokens(site: Site): Promise<boolean> {
  if (!(await site.has("django_migrations"))) return false;
  const migrations = await RowTable.open(site.database, "django_migrations");
  const lists = listsRotated.get(site) ?? (await migrations.exists(migrations.where(LISTS_ROTATED)));
  listsRotated.set(site, lists);
  return lists;
}
