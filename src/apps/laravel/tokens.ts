import { type Exposure, mapSource, parseDuration, type Source } from "../../kit/index.ts";
import type { Schema } from "./schema.ts";

/** The framework's own tokens, Sanctum's, and Jetstream's invitations. */
export async function tokenSources(schema: Schema, id: string): Promise<Source[]> {
  const { site, options, users } = schema;
  const sources: Source[] = [];
  if (users.has("remember_token")) {
    const place = { table: users.table.name, owner: id, column: "remember_token" };
    sources.push(mapSource(site, "remember-me", { kind: "token", ...place, signsIn: true }));
  }
  for (const table of ["password_reset_tokens", "password_resets"]) {
    if (!(await schema.table(table, "email", "token", "created_at"))) continue;
    sources.push(
      mapSource(site, table.replaceAll("_", "-"), {
        kind: "token",
        table: schema.fullName(table),
        owner: { field: "email", is: "email" },
        started: schema.time("created_at", options.resetLifetime),
      }),
    );
  }
  // Jetstream gives an invitation to whichever account has its address, and offboarding frees the address.
  const invitations = await schema.table("team_invitations", "team_id", "email");
  if (invitations && !schema.isSecondary) {
    const started = invitations.has("created_at") ? schema.time("created_at") : undefined;
    const owner = { field: "email", is: "email" } as const;
    sources.push(mapSource(site, "team-invitations", { kind: "token", table: invitations.table.name, owner, started }));
  }
  const sanctum = await schema.table("personal_access_tokens", "tokenable_id", "token");
  if (sanctum) {
    sources.push(
      mapSource(site, "sanctum-tokens", {
        kind: "token",
        ...schema.morph(sanctum, "tokenable"),
        label: "name",
        secret: "token",
        started: schema.time("created_at", options.sanctumExpiration),
        lastUsed: schema.time("last_used_at"),
        // Added in Sanctum 3.
        expires: sanctum.has("expires_at") ? schema.time("expires_at") : undefined,
      }),
    );
  }
  return sources;
}

/** Reset links that Laravel keeps in its cache, under the account's address. */
export function cachedResets({ options }: Schema, revokedAt: number): Exposure[] {
  if (options.resetDriver !== "cache") return [];
  const lifetime = parseDuration(options.resetLifetime ?? "");
  return [
    {
      code: "cached-reset-links",
      summary: "A reset link that was already sent is kept in the cache, and works until it expires.",
      remedy: "Wait, or run php artisan cache:clear for that store.",
      endsAt: lifetime === undefined ? undefined : revokedAt + lifetime,
    },
  ];
}
