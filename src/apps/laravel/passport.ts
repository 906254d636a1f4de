// Passport's tokens, codes and clients, and its cookie.
import { sql } from "kysely";
import {
  allOf,
  type Exposure,
  hasExpired,
  type LeftBehindMapping,
  mapSource,
  parseDuration,
  type Remark,
  type RowTable,
  readTime,
  type Source,
  type SourceMapping,
  type Sql,
  textOf,
} from "../../kit/index.ts";
import type { Part } from "./part.ts";
import type { Schema } from "./schema.ts";

const SIGNED = "A service that checks only the signature of a Passport access token accepts it until it expires.";

/** Rows are marked as revoked, not deleted: an access token's row is all that ties its refresh token to a user. */
export async function passportPart(schema: Schema): Promise<Part> {
  const access = await schema.table("oauth_access_tokens", "user_id", "client_id", "revoked");
  if (!access || schema.isSecondary) return { sources: [] };
  const refresh = await schema.table("oauth_refresh_tokens", "access_token_id", "revoked");
  const clients = await schema.table("oauth_clients", "name", "revoked");
  const foreign = await foreignClients(schema, clients);
  const common = {
    kind: "token",
    secret: "id",
    purge: true,
    revoke: { set: { revoked: true } },
    expires: schema.time("expires_at"),
  } as const;
  const sources: Source[] = [];

  if (refresh) {
    const owner = { field: "access_token_id", through: { table: access.table.name, key: "id", owner: "user_id" } };
    const where =
      foreign && (() => sql`access_token_id not in (select id from ${access.ref} where client_id in ${foreign})`);
    sources.push(
      mapSource(schema.site, "passport-refresh-tokens", { ...common, table: refresh.table.name, owner }, { where }),
    );
  }
  const owned: [string, RowTable | undefined, Partial<SourceMapping>?][] = [
    ["passport-access-tokens", access, { label: "name", started: schema.time("created_at") }],
    ["passport-auth-codes", await schema.table("oauth_auth_codes", "user_id", "revoked")],
    ["passport-device-codes", await schema.table("oauth_device_codes", "user_id", "revoked")],
  ];
  for (const [name, rows, more] of owned) {
    if (!rows) continue;
    const mapping = { ...common, ...more, table: rows.table.name, owner: "user_id" };
    const where = foreign && (() => sql`client_id not in ${foreign}`);
    sources.push(
      mapSource(schema.site, name, mapping, {
        where,
        ...(rows === access && { amend: () => ({ leaves: { note: SIGNED } }) }),
      }),
    );
  }

  let orphaned: Promise<Exposure[]> | undefined;
  return {
    sources,
    leftBehind: clients && { "passport-client": ownedClients(schema, clients) },
    exposures: [
      {
        outlives: ["token"],
        async find({ revokedAt }) {
          orphaned ??= refresh && orphans(schema, refresh, access);
          return [...((await orphaned) ?? []), ...cookie(schema, revokedAt)];
        },
      },
    ],
  };
}

/** A query for the clients of another user provider, whose tokens carry ids from another table. */
async function foreignClients(schema: Schema, clients: RowTable | undefined): Promise<Sql | undefined> {
  if (!clients?.has("provider")) return undefined;
  const rows = await clients.database.query(sql`select distinct provider from ${clients.ref}`);
  const providers = rows.flatMap((row) => textOf(row.provider) || []).filter((name) => schema.hasOwnTable(name));
  return providers.length > 0
    ? sql`(select id from ${clients.ref} where ${clients.oneOf("provider", providers)})`
    : undefined;
}

/** Other people may depend on a client, so it is reported and not revoked. */
function ownedClients(schema: Schema, clients: RowTable): LeftBehindMapping {
  // Passport 13 made the owner polymorphic.
  const { table, owner, where } = schema.morph(clients, clients.has("owner_id") ? "owner" : "user");
  return {
    table,
    what: "OAuth client",
    id: "id",
    label: "name",
    where: { ...where, revoked: false },
    maker: owner,
    risk: "Its secret may get tokens without a user.",
    remedy: `Set revoked in its row of ${table}. If others need it, give it a new owner and a new secret.`,
  };
}

async function orphans(schema: Schema, refresh: RowTable, access: RowTable): Promise<Exposure[]> {
  const untied = sql`not exists (select 1 from ${access.ref} a where a.id = access_token_id)`;
  let count = 0;
  let endsAt = 0;
  for await (const page of refresh.pages(["expires_at"], allOf([refresh.where({ revoked: false }), untied]))) {
    for (const row of page) {
      const expiresAt = readTime(row.expires_at, schema.time("expires_at"))?.[1];
      if (hasExpired({ expiresAt }, schema.site.now())) continue;
      count++;
      endsAt = Math.max(endsAt, expiresAt ?? Number.POSITIVE_INFINITY);
    }
  }
  const exposure = {
    code: "passport-orphans",
    appWide: true,
    summary: `Refresh tokens whose access token's row is gone still work, and could be anybody's. There are ${count}.`,
    remedy: "Set revoked in the rows of oauth_refresh_tokens whose access_token_id is not in oauth_access_tokens.",
    endsAt: Number.isFinite(endsAt) ? endsAt : undefined,
  };
  return count > 0 ? [exposure] : [];
}

function cookie({ site, options }: Schema, revokedAt: number): Remark[] {
  if (options.passportCookie === false) return [];
  const lifetime = parseDuration(options.sessionLifetime ?? "");
  const undeclared = ` If the app has neither CreateFreshApiToken nor the route /oauth/token/refresh, set apps.${site.name}.options.passportCookie: false.`;
  return [
    {
      code: "passport-cookie",
      summary: "Passport's laravel_token cookie needs no row, and opens the API for one session lifetime.",
      remedy: `Wait, or replace APP_KEY.${options.passportCookie ? "" : undeclared}`,
      endsAt: lifetime === undefined ? undefined : revokedAt + lifetime,
    },
  ];
}
