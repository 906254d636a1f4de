// What profiles/better-auth.yaml cannot say.
import { isEmpty, modelsOf, type ProfileCode, Refusal, type Source } from "../../kit/index.ts";
import { keyHooks, withKeyLists, withOwnerCheck } from "./api-keys.ts";
import { exposures } from "./exposures.ts";
import { leftBehind } from "./left-behind.ts";
import { links } from "./links.ts";
import { withRoles } from "./organizations.ts";
import { recogniser } from "./recognise.ts";
import { type Options, optionsSchema, type Setup } from "./schema.ts";
import { sessionHooks, withSessionLists } from "./sessions.ts";
import { accountHooks, ban, password } from "./users.ts";

export const code: ProfileCode = {
  recognise: recogniser,
  options: optionsSchema,
  derived: ["keyOwner", "linkRisk"],

  async open(site) {
    const options: Options = Object(site.entry.options);
    const url = site.entry.sessions;
    if (url !== undefined && options.secondaryStorage === false) {
      throw new Refusal(`apps.${site.name} has both sessions and options.secondaryStorage: false; remove one`);
    }
    const models = modelsOf(site, "user", "account");
    const redis = url === undefined ? undefined : { url, prefix: options.keyPrefix };
    const setup: Setup = { site, options, redis, models };
    const { user, apikey, jwks } = models;
    const banned = user.optional("banned");
    if (jwks) site.know(jwks.table);

    return {
      options: {
        // Releases from before keys could belong to organizations call it `userId`.
        keyOwner: apikey?.optional("referenceId") ?? "userId",
        linkRisk: banned
          ? "Once the ban is lifted, Better Auth links it again by its address."
          : "If sign-up is open, the person can use it to make a new, empty account.",
      },
      accounts: await accountHooks(setup),
      // With no ban, "forgot password" and magic links would let the person straight back in.
      accountsMapping: (mapping) => mapping && { ...mapping, address: banned ? undefined : user.column("email") },
      sources: {
        role: { holds: (fields) => !isEmpty(fields([user.column("role")])) },
        ...sessionHooks(setup),
        ...keyHooks(setup),
      },
      async extend(parts) {
        const sources = parts.sources.map((source) => completed(setup, source));
        const keys = sources.filter(({ name }) => name === "api-keys" || name === "stored-api-keys");
        return {
          ...parts,
          sources: [...(banned ? [ban(setup, banned)] : []), password(setup), ...sources, ...(await links(setup))],
          exposures: [...parts.exposures, ...exposures(setup)],
          leftBehind: leftBehind(setup, parts.accounts, keys),
          // Rows are only updated, but secondary storage is written anew.
          neverWrittenBack: redis ? [] : ["sessions"],
        };
      },
    };
  },
};

function completed(setup: Setup, source: Source): Source {
  const { redis, models } = setup;
  if (source.name === "memberships" && models.member) return withRoles(setup, models.member, source);
  if (source.name === "api-keys") return withOwnerCheck(setup, source);
  if (source.name === "stored-api-keys" && redis) return withOwnerCheck(setup, withKeyLists(setup, redis, source));
  return source.name === "stored-sessions" && redis ? withSessionLists(setup, redis, source) : source;
}
