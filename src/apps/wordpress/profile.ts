// The `wordpress` profile.
import {
  type AccountsMapping,
  deadValue,
  isDeadAddress,
  isDeadValue,
  isSame,
  mapAccounts,
  mapLeftBehind,
  optional,
  type Profile,
  REVOCABLE,
  RowTable,
  SESSION_STORE,
  SQL_STORE,
} from "../../kit/index.ts";
import { objectCache } from "./cache.ts";
import { credentialSources } from "./credentials.ts";
import { factorSources } from "./factors.ts";
import { findInstall } from "./install.ts";
import { type Options, optionsSchema } from "./options.ts";
import { recogniser } from "./recognise.ts";
import { reviewers } from "./review.ts";
import { adminIds, grantSources } from "./rights.ts";
import { wooCommerce } from "./woocommerce.ts";

export const profile: Profile<Options> = {
  about: "WordPress, single sites and networks",
  stores: { database: SQL_STORE, sessions: optional(SESSION_STORE) },
  recognise: recogniser,
  options: optionsSchema,
  sessionsWithAccount: true,

  async open(site, { options, sessions }) {
    const install = await findInstall(site, options);
    const cache = objectCache(install, sessions);
    // A network keeps the key of each sign-up there. It opens a new account, never an existing one.
    site.know(`${install.prefix}signups`);
    const users = await RowTable.open(site.database, install.users);
    const mapping: AccountsMapping = {
      table: install.users,
      id: "ID",
      names: ["user_login", "user_email"],
      created: { field: "user_registered", as: "datetime", zone: "UTC" },
      password: "user_pass",
      address: "user_email",
    };
    const { accounts, sources } = mapAccounts(site, mapping, {
      // Never the old hash's form: WordPress takes any 32 hex digits for an MD5 hash.
      password: { isDead: isDeadValue, kill: deadValue },
      adminIds: () => adminIds(install),
      // There is no disabled flag. A network's spam mark comes closest.
      columns: install.siteMeta && users.has("spam") ? ["spam"] : [],
      amend: (row, { emails }) => ({ enabled: !isSame(row.spam, 1) && !emails.some(isDeadAddress) }),
    });
    const shop = await wooCommerce(install);
    return {
      accounts,
      sources: [
        ...grantSources(install),
        ...sources,
        ...credentialSources(install, cache.invalidate),
        ...shop.sources,
        ...(await factorSources(install)),
      ],
      leftBehind: mapLeftBehind(site, accounts, shop.leftBehind),
      exposures: [{ outlives: REVOCABLE, find: cache.doubts }, ...cache.reviewers, ...reviewers(install)],
      invalidate: cache.invalidate,
      neverWrittenBack: ["sessions"],
      newPassword: 'Through "Lost your password?" on the login page, or: wp user reset-password NAME',
    };
  },
};
