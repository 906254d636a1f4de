import * as z from "zod";
import {
  type AccountsMapping,
  type Exposure,
  mapAccounts,
  type Parts,
  type Profile,
  Refusal,
  type Site,
  SQL_STORE,
} from "../kit/index.ts";

/** An app described wholly by its config. */
export const profile: Profile = {
  stores: { database: SQL_STORE },
  accounts: "required",
  options: z.strictObject({}),
  open: async (site, { accounts }) => mappedApp(site, accounts),
};

/** The parts of an app whose account table is its own design. */
export function mappedApp(site: Site, accounts: AccountsMapping | undefined): Parts {
  if (!accounts) throw new Refusal(`apps.${site.name}.accounts is missing from the config`);
  const key = `apps.${site.name}.accounts`;
  const canReset: Exposure = {
    code: "not-disabled",
    appWide: true,
    summary:
      'Nothing marks the account as disabled and its address stays, so "forgot password" may let the person back in.',
    remedy: `Map ${key}.disable or ${key}.address, or accept this if the app has no way to reset a password.`,
  };
  return {
    ...mapAccounts(site, accounts),
    exposures: accounts.disable || accounts.address ? [] : [async () => [canReset]],
    newPassword: 'Through the app\'s "forgot password", or from an administrator.',
  };
}
