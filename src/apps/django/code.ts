// What profiles/django.yaml cannot say.
import type { AccountsMapping, ProfileCode } from "../../kit/index.ts";
import { otpDevices } from "./factors.ts";
import { jwtExposure, mapRefreshTokens } from "./jwt.ts";
import { type Options, optionsSchema } from "./options.ts";
import { backendExposure } from "./providers.ts";
import { recogniser } from "./recognise.ts";
import { mapSessions } from "./sessions.ts";
import { tokenHooks } from "./tokens.ts";
import { mapRights, renewDeadPasswords, unusable, usersMapping } from "./users.ts";

export const code: ProfileCode = {
  recognise: recogniser,
  options: optionsSchema,

  async open(site) {
    const { options, accounts }: { options: Options; accounts?: AccountsMapping } = Object(site.entry);
    const users = await usersMapping(site, options, accounts);
    return {
      accounts: { password: unusable },
      accountsMapping: () => users,
      sources: tokenHooks,
      async extend(parts) {
        const sessions = await mapSessions(site, users, options);
        const names = sessions.map(({ name }) => name);
        return {
          ...parts,
          sources: [
            ...parts.sources,
            ...(await mapRights(site, users)),
            ...(await mapRefreshTokens(site, options)),
            ...sessions,
            ...(await otpDevices(site, options)),
          ],
          async rightsChanged(who) {
            await parts.rightsChanged?.(who);
            await renewDeadPasswords(site, users, who);
          },
          exposures: [
            async () => (options.authBackends ?? []).flatMap((backend) => backendExposure(backend) ?? []),
            ...parts.exposures,
            jwtExposure(site, options, users.disable !== undefined),
          ],
          // Every engine refuses to save a session that has been deleted.
          neverWrittenBack: names,
          // A hijacked session looks only at the other account's is_active.
          blockedWhenDisabled: [...(parts.blockedWhenDisabled ?? []), ...(options.hijack ? [] : names)],
        };
      },
    };
  },
};
