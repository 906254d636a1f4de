// What Passport needs besides its sources in the file: other providers' tokens, its clients, and orphaned refresh tokens.
import { sql } from "kysely";
import {
  allOf,
  type Exposure,
  type ExposureRule,
  hasExpired,
  type LeftBehindMapping,
  type RowHooks,
  type RowTable,
  readTime,
  type Sql,
  textOf,
} from "../../kit/index.ts";
import type { Schema } from "./schema.ts";

interface Passport {
  /** By the name of the source. */
  readonly hooks: Readonly<Record<string, RowHooks>>;
  readonly leftBehind: Readonly<Record<string, LeftBehindMapping>>;
  readonly orphans: ExposureRule;
}

/** Undefined unless Passport issues tokens for these accounts. */
export async function passportOf(schema: Schema): Promise<Passport | undefined> {
  const access = await schema.table("oauth_access_tokens", "user_id", "client_id", "revoked");
  if (!access || schema.isSecondary) return undefined;
  const refresh = await schema.table("oauth_refresh_tokens", "access_token_id", "revoked");
  const clients = await schema.table("oauth_clients", "name", "revoked");
  const foreign = await foreignClients(schema, clients);
  const own = { where: foreign && (() => sql`client_id not in ${foreign}`) };
  let orphaned: Promise<Exposure[]> | undefined;
  return {
    hooks: {
      "passport-refresh-tokens": {
        where:
          foreign && (() => sql`access_token_id not in (select id from ${access.ref} where client_id in ${foreign})`),
      },
      "passport-access-tokens": own,
      "passport-auth-codes": own,
      "passport-device-codes": own,
    },
    leftBehind: clients ? { "passport-client": ownedClients(schema, clients) } : {},
    orphans: {
      outlives: ["token"],
      find() {
        orphaned ??= refresh && orphans(schema, refresh, access);
        return orphaned ?? [];
      },
    },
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
