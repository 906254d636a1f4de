// The Django profile: its sources, and what outlives them.

import {
  type Exposure,
  mapLeftBehind,
  type Note,
  optional,
  type Profile,
  type Remark,
  SESSION_STORE,
  SQL_STORE,
} from "../../kit/index.ts";
import { oauthClients } from "./clients.ts";
import { mapFactors } from "./factors.ts";
import { jwtExposures, mapRefreshTokens } from "./jwt.ts";
import { type Options, optionsSchema } from "./options.ts";
import { providerReviewers } from "./providers.ts";
import { recogniser } from "./recognise.ts";
import { mapSessions } from "./sessions.ts";
import { mapPasskeys, mapTokens } from "./tokens.ts";
import { mapUsers, usersMapping } from "./users.ts";

const RESET_LINKS: Note = {
  note: "Reset links are stored nowhere. One already sent works for 3 days by default, or until the next login or password.",
};

const UNREACHED_HIJACK: Exposure = {
  code: "hijack-unreached",
  summary:
    "A session in which the person acts as somebody else outlives their password, and sessctl cannot search for it.",
  remedy: "If they could use django-hijack, replace SECRET_KEY, which signs everybody out. Then accept this.",
};

export const profile: Profile<Options> = {
  about: "Django, with its usual token and sign-in packages",
  stores: { database: SQL_STORE, sessions: optional(SESSION_STORE) },
  accounts: "optional",
  recognise: recogniser,
  options: optionsSchema,
  sessionsElsewhere: ({ sessionEngine }) => sessionEngine === "signed_cookies",

  async open(site, { options, sessions, accounts }) {
    const mapping = await usersMapping(site, options, accounts);
    const users = await mapUsers(site, mapping);
    const { sources, unreached } = await mapSessions(site, mapping, sessions, options);
    // Django checks each session against the password, so after offboarding an unreached one is dead all the same.
    const remarks: Remark[] =
      unreached && options.sessionEngine ? [{ note: `${unreached.summary} A new password ends them.` }] : [];
    if (unreached && options.hijack) remarks.push(UNREACHED_HIJACK);
    return {
      ...users,
      sources: [
        ...users.sources,
        ...(await mapPasskeys(site, options)),
        ...(await mapTokens(site, options)),
        ...(await mapRefreshTokens(site, options)),
        ...sources,
        ...(await mapFactors(site, options)),
      ],
      exposures: [
        ...(await providerReviewers(site, options)),
        async () => remarks,
        { outlives: ["session"], whileDisabled: "ended", find: () => (unreached ? [unreached] : []) },
        {
          outlives: ["token"],
          whileDisabled: "ended",
          find: ({ who }) => (who?.emails.length === 0 ? [] : [RESET_LINKS]),
        },
        ...jwtExposures(site, options, mapping.disable !== undefined),
      ],
      leftBehind: mapLeftBehind(site, users.accounts, await oauthClients(site, options)),
      // The OAuth toolkit does not look at is_active, and a hijacked session looks only at the other account's.
      // Every engine refuses to save a session that has been deleted.
      neverWrittenBack: sources.map(({ name }) => name),
      blockedWhenDisabled: ["api-tokens", "knox-tokens", ...(options.hijack ? [] : sources.map(({ name }) => name))],
      newPassword:
        'From an administrator, or with manage.py changepassword. Django sends no "forgot password" mail until then.',
    };
  },
};
