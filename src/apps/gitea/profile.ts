import type { Profile } from "../../kit/profile.ts";
import { giteaAccounts } from "./accounts.ts";
import { giteaCredentials } from "./credentials.ts";
import { registryTokensWhileBarred, survivingRegistryTokens } from "./packages.ts";
import { giteaReviewers } from "./review.ts";
import { giteaRights } from "./rights.ts";
import { giteaSessions, type SessionOptions, sessionOptions } from "./sessions.ts";
import { Tables } from "./tables.ts";

/** Their secrets belong to runners, applications and repositories, or are of no use without the password. */
const NOT_A_PERSONS = [
  "action_runner",
  "action_runner_token",
  "action_task",
  "oauth2_application",
  "two_factor",
  "webhook",
];

const RESET_LINKS = {
  note: "A reset link that was already mailed is not stored. It lasts 3h, or until the password changes.",
};

export const profile: Profile<SessionOptions> = {
  keys: { database: "required", sessions: "optional" },
  options: sessionOptions,
  async open(site, settings) {
    const tables = new Tables(site);
    site.know("session", ...NOT_A_PERSONS);
    const { accounts, sources } = giteaAccounts(tables);
    const sessions = await giteaSessions(tables, settings);
    return {
      accounts,
      sources: [...sources, ...(await giteaRights(tables)), ...(await giteaCredentials(tables)), ...sessions.sources],
      reviewers: [...giteaReviewers(tables), async () => sessions.whileBarred, () => registryTokensWhileBarred(tables)],
      survivors: async (kind) =>
        kind === "session" ? sessions.survivors : [RESET_LINKS, ...(await survivingRegistryTokens(tables))],
      // An OAuth grant still issues tokens.
      blockedWhenDisabled: ["sessions", "remember-me", "access-tokens", "ssh-keys"],
      newPassword: 'Through "forgot password", or from an administrator: gitea admin user change-password.',
    };
  },
};
