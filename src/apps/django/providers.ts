import { type Exposure, type Reviewer, rowsOf, type Site, ssoExposure, unique } from "../../kit/index.ts";
import type { Options } from "./options.ts";

/** Backends that let in whoever has the account's name at the provider. Nothing in the database marks such accounts. */
const PROVIDERS: Readonly<Record<string, RegExp>> = {
  LDAP: /ldap/i,
  "OpenID Connect": /oidc|openid|keycloak/i,
  SAML: /saml|shibboleth/i,
  "AD FS": /adfs/i,
  CAS: /(^|[._])cas[._]|CASBackend/,
  REMOTE_USER: /RemoteUser/,
};

/** The links that django-allauth and python-social-auth keep, one for each account at a provider. */
const LINK_TABLES = ["socialaccount_socialaccount", "social_auth_usersocialauth"];

export function backendExposure(backend: string): Exposure | undefined {
  // These go by their link tables.
  if (/^(social_core|allauth)\.|\.ModelBackend$/.test(backend)) return undefined;
  const provider = Object.keys(PROVIDERS).find((name) => PROVIDERS[name]?.test(backend));
  return provider === undefined ? undefined : providerExposure(provider);
}

function providerExposure(provider: string): Exposure {
  return ssoExposure(provider, "which needs no password from Django and may switch it on again.");
}

/** The identity providers that can sign an account in. */
export async function providerReviewers(site: Site, { authBackends = [] }: Options): Promise<Reviewer[]> {
  const reviewers: Reviewer[] = [async () => authBackends.flatMap((backend) => backendExposure(backend) ?? [])];
  // A social token lets the app call the provider. It signs nobody in here.
  site.know("socialaccount_socialtoken", "social_auth_partial", ...LINK_TABLES);
  // This is django-allauth's index of sessions, which is of no use without them.
  site.know("usersessions_usersession");
  for (const table of LINK_TABLES) {
    if (!(await site.has(table))) continue;
    const links = { table, owner: "user_id", label: "provider" };
    reviewers.push(async (who) => unique(await rowsOf(site, links, who)).map(providerExposure));
  }
  return reviewers;
}
