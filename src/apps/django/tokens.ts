import {
  deleteRows,
  type EditMaker,
  mapSource,
  RowTable,
  type Site,
  type Source,
  type TimeMapping,
} from "../../kit/index.ts";
import { type Options, timeIn } from "./options.ts";

const ACCESS = "oauth2_provider_accesstoken";
const REFRESH = "oauth2_provider_refreshtoken";

interface Link {
  readonly table: string;
  readonly column: string;
}

interface TokenTable {
  readonly table: string;
  readonly secret: string;
  readonly expires?: string;
  readonly purge?: boolean;
  /** The foreign key that points at these rows. */
  readonly linkedFrom?: Link;
}

/** REST framework, Knox and the OAuth toolkit. As in `cleartokens`, purge keeps a row that another token points at. */
const TABLES: Readonly<Record<string, TokenTable>> = {
  "api-tokens": { table: "authtoken_token", secret: "key" },
  "knox-tokens": { table: "knox_authtoken", secret: "digest", expires: "expiry" },
  "oauth-codes": { table: "oauth2_provider_grant", secret: "code", expires: "expires" },
  "oauth-device-codes": { table: "oauth2_provider_devicegrant", secret: "device_code", expires: "expires" },
  // A used refresh token stays, and works again during REFRESH_TOKEN_GRACE_PERIOD_SECONDS.
  "oauth-refresh-tokens": {
    table: REFRESH,
    secret: "token",
    expires: "revoked",
    purge: false,
    linkedFrom: { table: ACCESS, column: "source_refresh_token_id" },
  },
  "oauth-access-tokens": {
    table: ACCESS,
    secret: "token",
    expires: "expires",
    purge: true,
    linkedFrom: { table: REFRESH, column: "access_token_id" },
  },
  "oauth-id-tokens": {
    table: "oauth2_provider_idtoken",
    secret: "jti",
    expires: "expires",
    purge: true,
    linkedFrom: { table: ACCESS, column: "id_token_id" },
  },
};

export async function mapTokens(site: Site, options: Options): Promise<Source[]> {
  const sources: Source[] = [];
  for (const [name, { expires, linkedFrom, ...own }] of Object.entries(TABLES)) {
    const table = await site.database.table(own.table);
    if (!table) continue;
    const time = (name: string | undefined): TimeMapping | undefined =>
      name !== undefined && table.columns.some((column) => column.name === name) ? timeIn(name, options) : undefined;
    const mapping = {
      ...own,
      kind: "token" as const,
      owner: "user_id",
      started: time("created"),
      expires: time(expires),
    };
    sources.push(mapSource(site, name, mapping, { edit: linkedFrom && unlinkAndDelete(linkedFrom) }));
  }
  return sources;
}

/** With django-allauth, a passkey can sign in by itself. The other authenticators are second factors. */
export async function mapPasskeys(site: Site, options: Options): Promise<Source[]> {
  const table = "mfa_authenticator";
  if (!(await site.has(table))) return [];
  const times = { started: timeIn("created_at", options), lastUsed: timeIn("last_used_at", options) };
  return [
    mapSource(site, "passkeys", { kind: "password", table, owner: "user_id", where: { type: "webauthn" }, ...times }),
  ];
}

/** Access and refresh tokens point at each other, and Django clears such links itself instead of the database. */
function unlinkAndDelete({ table, column }: Link): EditMaker {
  return (context) => {
    const edit = deleteRows()(context);
    return {
      ...edit,
      async revoke(rows) {
        const linking = await RowTable.open(context.table.database, table);
        const ids = rows.flatMap(({ id }) => id ?? []);
        await linking.update({ [column]: null }, linking.oneOf(column, ids));
        await edit.revoke(rows);
      },
    };
  };
}
