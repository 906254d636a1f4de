// Reads the settings of the Django packages whose credentials no table shows: Simple JWT, allauth's JWTs and django-hijack.
import { Unsettled } from "../../kit/found-settings.ts";
import type { Json } from "../../kit/index.ts";
import { isMap, type Settings, textOf } from "../../kit/settings/values.ts";

const SIMPLE_JWT = /^(rest_framework_simplejwt|dj_rest_auth\.jwt_auth)\b/;
/** These classes build the user from the token, and never read the account. */
const STATELESS = /\.JWT(Stateless|Token)UserAuthentication$/;

export function pluginOptions(settings: Settings): Record<string, () => Json | undefined> {
  const apps = literals(settings, "INSTALLED_APPS");
  const classes = literals(settings, "REST_FRAMEWORK", "DEFAULT_AUTHENTICATION_CLASSES");
  const jwt = settings.at("SIMPLE_JWT");
  const ifSimpleJwt = (read: () => Json | undefined) => () =>
    [...apps, ...classes].some((name) => SIMPLE_JWT.test(name)) || jwt.value() ? read() : undefined;
  const isSliding = (): boolean => jwt.list("AUTH_TOKEN_CLASSES")?.some((name) => /SlidingToken$/.test(name)) ?? false;
  // A sliding token is its own refresh token.
  const lifetime = (name: string, slidingName: string, standard: number): string =>
    `${Math.max(jwt.count(name) ?? standard, isSliding() ? (jwt.count(slidingName) ?? standard) : 0)}s`;

  return {
    jwtLifetime: ifSimpleJwt(() => lifetime("ACCESS_TOKEN_LIFETIME", "SLIDING_TOKEN_LIFETIME", 300)),
    jwtRefreshLifetime: ifSimpleJwt(() => lifetime("REFRESH_TOKEN_LIFETIME", "SLIDING_TOKEN_REFRESH_LIFETIME", 86_400)),
    jwtRotates: ifSimpleJwt(() => Boolean(jwt.value("ROTATE_REFRESH_TOKENS"))),
    jwtChecks: ifSimpleJwt(() => {
      if (classes.some((name) => STATELESS.test(name))) return "nothing";
      if (jwt.value("CHECK_REVOKE_TOKEN")) return "password";
      return jwt.value("CHECK_USER_IS_ACTIVE") === false ? "nothing" : "active";
    }),
    headlessJwtLifetime() {
      const issuesJwts = /jwt/i.test(settings.text("HEADLESS_TOKEN_STRATEGY") ?? "");
      if (!issuesJwts || settings.value("HEADLESS_JWT_STATEFUL_VALIDATION_ENABLED")) return undefined;
      return `${settings.count("HEADLESS_JWT_ACCESS_TOKEN_EXPIRES_IN") ?? 300}s`;
    },
    hijack: () => apps.some((name) => /^hijack\b/.test(name)) || undefined,
  };
}

/** The texts that a list is sure to hold, whatever else in it is computed. */
function literals(settings: Settings, ...path: string[]): string[] {
  try {
    const list = settings.value(...path);
    return isMap(list) ? [...list.values()].flatMap((item) => textOf(item) ?? []) : [];
  } catch (error) {
    if (error instanceof Unsettled) return [];
    throw error;
  }
}
