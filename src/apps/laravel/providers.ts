import { ssoExposure } from "../../kit/sso.ts";
import { fold } from "../../model/account.ts";
import type { Reviewer } from "../../model/app.ts";
import { unique } from "../../model/lists.ts";
import { rowsOf } from "../../sources/accounts/evidence.ts";
import { isEmpty, textOf } from "../../sources/fields.ts";
import type { Schema } from "./schema.ts";

// Socialite stores nothing itself. These are the names that its guides, and the packages built on it, use.
const LINK_TABLES = [
  "social_accounts",
  "social_identities",
  "connected_accounts",
  "socialite_users",
  "oauth_providers",
];
const NAMING_COLUMNS = ["provider", "provider_name", "oauth_provider"];
const ID_COLUMN =
  /^(google|github|gitlab|facebook|apple|microsoft|azure|okta|keycloak|auth0|workos|linkedin|slack|saml|oidc|sso|ldap)_id$/;
const NO_PROVIDER = ["", "local", "email", "password"];

/** Names the identity providers that an account is linked to. */
export function providerReviewer(schema: Schema, id: string): Reviewer {
  const { site, users } = schema;
  const marks = new Map<string, string | undefined>();
  for (const { name } of users.table.columns) {
    if (NAMING_COLUMNS.includes(name) || ID_COLUMN.test(name)) marks.set(name, ID_COLUMN.exec(name)?.[1]);
  }
  // LdapRecord adds these two.
  if (users.has("guid") && users.has("domain")) marks.set("guid", "LDAP");
  const linkTables = LINK_TABLES.filter((name) => !schema.isSecondary && schema.tableNames.includes(name));

  return async (who) => {
    const [row = {}] = await users.select([...marks.keys()], users.oneOf(id, [who.id]));
    const providers = [...marks].map(([column, name]) =>
      isEmpty(row[column]) ? "" : (name ?? textOf(row[column]) ?? ""),
    );
    for (const name of linkTables) {
      const links = await schema.table(name, "user_id");
      const table = schema.fullName(name);
      const label = NAMING_COLUMNS.find((column) => links?.has(column));
      if (label === undefined) continue;
      site.know(table);
      providers.push(...(await rowsOf(site, { table, owner: "user_id", label }, who)));
    }
    return unique(providers)
      .filter((provider) => !NO_PROVIDER.includes(fold(provider)))
      .map((provider) => ssoExposure(provider, "which needs no password here."));
  };
}
