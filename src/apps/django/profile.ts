import type { Profile } from "../../kit/profile.ts";
import type { Note } from "../../model/holding.ts";
import { type Options, optionsSchema } from "./options.ts";
import { providerReviewers } from "./providers.ts";
import { mapSessions } from "./sessions.ts";
import { mapPasskeys, mapTokens } from "./tokens.ts";
import { mapUsers, usersMapping } from "./users.ts";

const RESET_LINKS: Note = {
  note: "Reset links are stored nowhere. One already sent works for 3 days by default, or until the next login or password.",
};

export const profile: Profile<Options> = {
  keys: { database: "required", sessions: "optional", accounts: "optional" },
  options: optionsSchema,

  async open(site, { options, sessions, accounts }) {
    const mapping = await usersMapping(site, options, accounts);
    const users = await mapUsers(site, mapping);
    const { sources, unreached } = await mapSessions(site, mapping, sessions, options);
    // Django checks each session against the password, so after offboarding an unreached one is dead all the same.
    const notes =
      unreached && options.sessionEngine ? [{ note: `${unreached.summary} A new password ends them.` }] : [];
    return {
      ...users,
      sources: [
        ...users.sources,
        ...(await mapPasskeys(site, options)),
        ...(await mapTokens(site, options)),
        ...sources,
      ],
      reviewers: [...(await providerReviewers(site, options)), async () => notes],
      survivors: async (kind) => (kind === "token" ? [RESET_LINKS] : unreached ? [unreached] : []),
      // The OAuth toolkit does not look at is_active.
      blockedWhenDisabled: ["api-tokens", "knox-tokens", ...sources.map(({ name }) => name)],
      newPassword:
        'From an administrator, or with manage.py changepassword. Django sends no "forgot password" mail until then.',
    };
  },
};
