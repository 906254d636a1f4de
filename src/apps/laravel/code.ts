// What profiles/laravel.yaml cannot say.
import {
  type AccountsMapping,
  isDeadAddress,
  isEmpty,
  mapLeftBehind,
  mapSources,
  type ProfileCode,
  RowTable,
} from "../../kit/index.ts";
import { type Options, optionsSchema } from "./options.ts";
import { otherAccountsReviewer } from "./other-accounts.ts";
import { passportOf } from "./passport.ts";
import { providerReviewer } from "./providers.ts";
import { recogniser } from "./recognise.ts";
import { rolesOf } from "./roles.ts";
import { Schema, userTableOf } from "./schema.ts";
import { mapSessions } from "./sessions.ts";

export const code: ProfileCode = {
  recognise: recogniser,
  options: optionsSchema,
  derived: ["accountTable", "accountId", "accountTypes", "isSecondary", "hasPassport"],
  sessionsElsewhere: ({ sessionDriver = "database" }) => !["database", "file", "redis"].includes(String(sessionDriver)),

  async open(site) {
    const { options, accounts: own }: { options: Options; accounts?: AccountsMapping } = Object(site.entry);
    const users = await RowTable.open(site.database, own?.table ?? userTableOf(options));
    const schema = new Schema(site, options, users, await site.database.tableNames());
    const { grants, admins } = await rolesOf(schema);
    const mapping = { ...stockAccounts(schema), admins, ...own };
    const passport = await passportOf(schema);
    const sanctum = await schema.table("personal_access_tokens", "tokenable_id", "token");
    // For `reviewTypes`.
    if (sanctum) schema.morph(sanctum, "tokenable");
    return {
      options: {
        accountTable: users.table.name,
        accountId: mapping.id,
        accountTypes: schema.userTypes,
        isSecondary: schema.isSecondary,
        hasPassport: passport !== undefined,
      },
      accountsMapping: () => mapping,
      accounts: {
        // Laravel has no disabled flag. A soft-deleted user cannot sign in, but keeps every credential.
        columns: users.has("deleted_at") ? ["deleted_at"] : [],
        amend: (row, { enabled, emails }) => ({
          enabled: enabled && isEmpty(row.deleted_at) && !emails.some(isDeadAddress),
        }),
      },
      sources: passport?.hooks,
      async extend(parts) {
        const sessions = await mapSessions(schema);
        return {
          ...parts,
          sources: [...parts.sources, ...(await mapSources(site, grants)), ...sessions.sources],
          exposures: [
            providerReviewer(schema, mapping.id),
            otherAccountsReviewer(schema),
            schema.reviewTypes,
            ...(passport ? [passport.orphans] : []),
            ...parts.exposures,
            ...sessions.exposures,
          ],
          leftBehind: mapLeftBehind(site, parts.accounts, passport?.leftBehind ?? {}),
          // The database driver updates its row. The file and Redis drivers write the whole session anew.
          neverWrittenBack: ["sessions"],
        };
      },
    };
  },
};

/** The skeleton's table. `name` is not unique, so nobody is looked up by it. */
function stockAccounts(schema: Schema): AccountsMapping {
  const { users } = schema;
  const present = (column: string): string | undefined => (users.has(column) ? column : undefined);
  return {
    table: users.table.name,
    id: "id",
    names: users.has("username") ? ["username", "email"] : ["email"],
    created: users.has("created_at") ? schema.time("created_at") : undefined,
    password: present("password"),
    address: present("email"),
  };
}
