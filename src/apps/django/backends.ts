// The classes through which Django's settings sign people in, and those of them that the profile knows.
import { type Backend, ifSettled } from "../../kit/found-settings.ts";
import type { Options } from "../../kit/index.ts";
import type { Settings } from "../../kit/settings/values.ts";
import { backendExposure } from "./providers.ts";

/** Each checks a password, a session or a token that the profile ends, or signs nobody in. */
const KNOWN = [
  /^django\.contrib\.auth\.backends\.ModelBackend$/,
  /^django\.contrib\.auth\.middleware\.(Authentication|SessionAuthentication|LoginRequired)Middleware$/,
  /^rest_framework\.authentication\.(Basic|Session|Token)Authentication$/,
  /^knox\.auth\.TokenAuthentication$/,
  /^(oauth2_provider|allauth|social_core|social_django|hijack|django_otp|two_factor|axes|defender|guardian|rules)\./,
  /^(rest_framework_simplejwt\.authentication|dj_rest_auth\.jwt_auth)\./,
];
/** Most middleware has nothing to do with signing in, and only its name tells. */
const SIGNS_IN =
  /auth(?!or)|log_?in(?!_?required)|sign_?in|remote_?user|jwt|token|bearer|api_?key|(?<![a-z])sso|saml|oidc|ldap|shibboleth|impersonat|sesame/i;
const CLASS = /^\w+(\.\w+)+$/;

/** `texts` gives all that was ever assigned to a setting, which stands in for a list that is computed. */
export function backendsOf(settings: Settings, texts: (setting: string) => readonly string[]): Backend[] {
  const listed = (path: [string, ...string[]], isCandidate = /./): Backend[] => {
    const names =
      ifSettled(() => settings.list(...path) ?? [])() ??
      texts(path[0]).filter((text) => CLASS.test(text) && isCandidate.test(text));
    return (names.length === 0 && ifSettled(() => settings.keys(...path))() === undefined ? ["computed"] : names).map(
      (name) => ({ setting: path.join("."), name }),
    );
  };
  // The texts that were seen need not be all of a list that is computed.
  const isOpen = ifSettled(() => settings.list("AUTHENTICATION_BACKENDS") ?? [])() === undefined;
  return [
    ...listed(["AUTHENTICATION_BACKENDS"]).filter(({ name }) => name !== "computed"),
    ...(isOpen ? [{ setting: "AUTHENTICATION_BACKENDS", name: "computed" }] : []),
    ...listed(["REST_FRAMEWORK", "DEFAULT_AUTHENTICATION_CLASSES"], /auth(?!enticated|or)/i),
    ...listed(["MIDDLEWARE"]).filter(({ name }) => SIGNS_IN.test(name)),
  ];
}

export function backendsIn({ authBackends }: Options): Backend[] {
  const names = Array.isArray(authBackends) ? authBackends : [];
  return names.map((name) => ({ setting: "AUTHENTICATION_BACKENDS", name: String(name) }));
}

export function knowsBackend(name: string, options: Options): boolean {
  // The profile reports a JWT's end only if it knows its lifetime.
  if (/jwt/.test(name) && options.jwtLifetime === undefined) return false;
  const isReportedAsProvider =
    backendsIn(options).some((each) => each.name === name) && backendExposure(name) !== undefined;
  return isReportedAsProvider || KNOWN.some((known) => known.test(name));
}
