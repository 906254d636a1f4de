// Gitea's and Forgejo's tables of tokens, keys and provider links.
import {
  deleteRows,
  type EditMaker,
  type Exposure,
  mapSource,
  type Source,
  type SourceMapping,
  textOf,
} from "../../kit/index.ts";
import type { Tables } from "./tables.ts";

const created = { field: "created_unix", as: "seconds" } as const;
/** Gitea touches this column each time a token or key is used. */
const updated = { field: "updated_unix", as: "seconds" } as const;

const STALE_LINES = {
  note: "A deleted SSH key's line in authorized_keys opens nothing. To remove it, run: gitea admin regenerate keys",
};

/** The stored ways in besides the password and sessions. `lfsTokens` outlive an SSH key. */
export async function giteaCredentials(tables: Tables, lfsTokens: () => Exposure[]): Promise<Source[]> {
  const { site } = tables;
  const optional = async (
    name: string,
    mapping: SourceMapping & { table: string },
    edit?: EditMaker,
  ): Promise<Source[]> => ((await site.has(mapping.table)) ? [mapSource(site, name, mapping, { edit })] : []);

  return [
    ...(await optional("passkeys", {
      kind: "password",
      table: "webauthn_credential",
      owner: "user_id",
      label: "name",
      started: created,
    })),
    mapSource(
      site,
      "linked-accounts",
      {
        kind: "password",
        table: "external_login_user",
        owner: "user_id",
        label: "provider",
        secret: ["login_source_id", "external_id"],
        keys: "reusable",
      },
      { amend: (fields, { label }) => ({ leaves: externalLogin(textOf(fields(["login_source_id"])), label) }) },
    ),
    mapSource(
      site,
      "openid-addresses",
      { kind: "password", table: "user_open_id", owner: "uid", label: "uri" },
      { amend: (fields, { label }) => ({ leaves: externalLogin(`openid-${textOf(fields(["id"]))}`, label) }) },
    ),
    ...(await optional("remember-me", {
      kind: "token",
      table: "auth_token",
      owner: "user_id",
      // The hash changes with each use.
      secret: "id",
      signsIn: true,
      expires: { field: "expires_unix", as: "seconds" },
    })),
    mapSource(
      site,
      "access-tokens",
      {
        kind: "token",
        table: "access_token",
        owner: "uid",
        label: "name",
        started: created,
        lastUsed: updated,
      },
      { edit: await withDependents(tables, "access_token_resource_repo", "token_id") },
    ),
    // Forgejo keeps remember-me, reset and activation tokens here.
    ...(await optional("forgejo-tokens", {
      kind: "token",
      table: "forgejo_auth_token",
      owner: "uid",
      secret: "lookup_key",
      signsIn: true,
      expires: { field: "expiry", as: "seconds" },
    })),
    // In Forgejo, an outside issuer's JWTs act as the account.
    ...(await optional(
      "authorized-integrations",
      {
        kind: "token",
        table: "authorized_integration",
        owner: "user_id",
        label: "issuer",
        secret: ["id", "audience"],
        started: created,
      },
      await withDependents(tables, "authorized_integ_resource_repo", "integ_id"),
    )),
    mapSource(site, "oauth-codes", {
      kind: "token",
      table: "oauth2_authorization_code",
      owner: { field: "grant_id", through: { table: "oauth2_grant", key: "id", owner: "user_id" } },
      expires: { field: "valid_until", as: "seconds" },
    }),
    // Access and refresh tokens are signed, not stored. They name their grant, and die with it.
    mapSource(
      site,
      "oauth-grants",
      {
        kind: "token",
        table: "oauth2_grant",
        owner: "user_id",
        secret: ["id", "created_unix"],
        keys: "unique",
        started: created,
      },
      { edit: await withDependents(tables, "oauth2_authorization_code", "grant_id") },
    ),
    mapSource(
      site,
      "ssh-keys",
      {
        kind: "token",
        table: "public_key",
        owner: "owner_id",
        // Type 2 is a deploy key, which belongs to no account.
        where: { type: [1, 3] },
        label: "name",
        secret: ["id", "fingerprint"],
        started: created,
        lastUsed: updated,
      },
      { amend: () => ({ leaves: [STALE_LINES, ...lfsTokens()] }) },
    ),
    // Whoever has the link can join the team, under any account.
    ...(await optional("team-invitations", {
      kind: "token",
      table: "team_invite",
      owner: { field: "email", is: "email" },
      started: created,
    })),
  ];
}

/** Deletes the rows of another table that refer to a credential, and then the credential. Undefined without that table. */
async function withDependents(tables: Tables, name: string, column: string): Promise<EditMaker | undefined> {
  if (!(await tables.site.has(name))) return undefined;
  tables.site.know(name);
  return (context) => {
    const edit = deleteRows()(context);
    return {
      ...edit,
      async revoke(rows) {
        const dependents = await tables.open(name);
        await dependents.delete(
          dependents.oneOf(
            column,
            rows.map(({ id }) => id ?? null),
          ),
        );
        await edit.revoke(rows);
      },
    };
  };
}

export function externalLogin(source: string | undefined, provider: string | undefined): Exposure {
  return {
    code: `sso/${source}`,
    summary: `This person signs in through ${provider || `authentication source ${source}`}, which keeps its own password and sessions.`,
    remedy: "Disable them at that provider, then accept this.",
  };
}
