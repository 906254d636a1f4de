// The profile for Gitea, and for Forgejo, which shares most of its tables.

import type * as z from "zod";
import { durationSchema, mapLeftBehind, optional, type Profile, SESSION_STORE, SQL_STORE } from "../../kit/index.ts";
import { giteaAccounts } from "./accounts.ts";
import { giteaCredentials } from "./credentials.ts";
import { LEFT_BEHIND } from "./left-behind.ts";
import { lfsTokens } from "./lfs.ts";
import { survivingRegistryTokens } from "./packages.ts";
import { recogniser } from "./recognise.ts";
import { giteaReviewers } from "./review.ts";
import { giteaRights } from "./rights.ts";
import { giteaSessions, sessionOptions } from "./sessions.ts";
import { Tables } from "./tables.ts";

/** A job's token ends with the job, and a second factor is of no use without the password. */
const NOT_A_PERSONS = ["action_task", "two_factor"];

const options = sessionOptions.extend({
  lfsTokenLifetime: durationSchema.optional().describe("[server] LFS_HTTP_AUTH_EXPIRY; 24h by default"),
});

const RESET_LINKS = {
  note: "A reset link that was already mailed is not stored. It lasts 3h, or until the password changes.",
};

export const profile: Profile<z.infer<typeof options>> = {
  stores: { database: SQL_STORE, sessions: optional(SESSION_STORE) },
  recognise: recogniser,
  options,
  async open(site, settings) {
    const tables = new Tables(site);
    site.know("session", ...NOT_A_PERSONS);
    const { accounts, sources } = giteaAccounts(tables);
    const sessions = await giteaSessions(tables, settings);
    const credentials = await giteaCredentials(tables, await lfsTokens(tables, settings.options.lfsTokenLifetime));
    return {
      accounts,
      sources: [...sources, ...(await giteaRights(tables)), ...credentials, ...sessions.sources],
      exposures: [
        ...giteaReviewers(tables),
        ...sessions.exposures,
        { outlives: ["token"], whileDisabled: "ended", find: () => [RESET_LINKS] },
        { outlives: ["token"], whileDisabled: "refused", find: () => survivingRegistryTokens(tables) },
      ],
      leftBehind: mapLeftBehind(site, accounts, LEFT_BEHIND),
      // An OAuth grant still issues tokens.
      blockedWhenDisabled: ["sessions", "remember-me", "access-tokens", "ssh-keys"],
      newPassword: 'Through "forgot password", or from an administrator: gitea admin user change-password.',
    };
  },
};
