// The authentication backends that stand for an identity provider.
import { type Exposure, ssoExposure } from "../../kit/index.ts";

/** Backends that let in whoever has the account's name at the provider. Nothing in the database marks such accounts. */
const PROVIDERS: Readonly<Record<string, RegExp>> = {
  LDAP: /ldap/i,
  "OpenID Connect": /oidc|openid|keycloak/i,
  SAML: /saml|shibboleth/i,
  "AD FS": /adfs/i,
  CAS: /(^|[._])cas[._]|CASBackend/,
  REMOTE_USER: /RemoteUser/,
};

export function backendExposure(backend: string): Exposure | undefined {
  // These go by their link tables.
  if (/^(social_core|allauth)\.|\.ModelBackend$/.test(backend)) return undefined;
  const provider = Object.keys(PROVIDERS).find((name) => PROVIDERS[name]?.test(backend));
  return provider === undefined
    ? undefined
    : ssoExposure(provider, "which needs no password from Django and may switch it on again.");
}
