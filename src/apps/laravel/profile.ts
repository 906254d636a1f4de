// The Laravel profile: the accounts, and what each feature or package adds.

import {
  type AccountsMapping,
  isDeadAddress,
  isEmpty,
  mapAccounts,
  mapLeftBehind,
  optional,
  type Profile,
  RowTable,
  SESSION_STORE,
  SQL_STORE,
} from "../../kit/index.ts";
import { factorSources } from "./factors.ts";
import { type Options, optionsSchema } from "./options.ts";
import { otherAccountsReviewer } from "./other-accounts.ts";
import { passportPart } from "./passport.ts";
import { providerReviewer } from "./providers.ts";
import { recogniser } from "./recognise.ts";
import { roleSources } from "./roles.ts";
import { Schema, userTableOf } from "./schema.ts";
import { sessionPart } from "./sessions.ts";
import { teamsLeftBehind } from "./teams.ts";
import { cachedResets, tokenSources } from "./tokens.ts";

export const profile: Profile<Options> = {
  about: "Laravel, with Sanctum, Passport and Jetstream",
  stores: { database: SQL_STORE, sessions: optional(SESSION_STORE) },
  accounts: "optional",
  recognise: recogniser,
  options: optionsSchema,
  sessionsElsewhere: ({ sessionDriver = "database" }) => !["database", "file", "redis"].includes(sessionDriver),

  async open(site, { options, sessions: place, accounts: own }) {
    const users = await RowTable.open(site.database, own?.table ?? userTableOf(options));
    const schema = new Schema(site, options, users, await site.database.tableNames());
    const roles = await roleSources(schema);
    const mapping = { ...stockAccounts(schema), admins: roles.admins, ...own };
    const accounts = mapAccounts(site, mapping, {
      // Laravel has no disabled flag. A soft-deleted user cannot sign in, but keeps every credential.
      columns: users.has("deleted_at") ? ["deleted_at"] : [],
      amend: (row, { enabled, emails }) => ({
        enabled: enabled && isEmpty(row.deleted_at) && !emails.some(isDeadAddress),
      }),
    });
    const passport = await passportPart(schema);
    const sessions = await sessionPart(schema, place);
    const parts = [
      { sources: await tokenSources(schema, mapping.id) },
      passport,
      sessions,
      { sources: factorSources(schema, mapping.id) },
    ];
    return {
      ...accounts,
      sources: [...accounts.sources, ...roles.sources, ...parts.flatMap(({ sources }) => sources)],
      exposures: [
        providerReviewer(schema, mapping.id),
        otherAccountsReviewer(schema),
        schema.reviewTypes,
        // Such a link fails for as long as the address is replaced.
        { outlives: ["token"], whileDisabled: "refused", find: ({ revokedAt }) => cachedResets(schema, revokedAt) },
        ...(passport.exposures ?? []),
        ...(sessions.exposures ?? []),
      ],
      leftBehind: mapLeftBehind(site, accounts.accounts, {
        ...passport.leftBehind,
        ...(await teamsLeftBehind(schema)),
      }),
      // The database driver updates its row. The file and Redis drivers write the whole session anew.
      neverWrittenBack: ["sessions"],
      newPassword: 'Through the app\'s "forgot password".',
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
