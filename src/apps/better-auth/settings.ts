// Reads the options that the app passes to betterAuth(), and the stores that its `.env` names.
import { type Backend, collect, type FoundSettings, ifSettled, Unsettled } from "../../kit/found-settings.ts";
import { folderOf } from "../../kit/settings/files.ts";
import { readAuthOptions } from "../../kit/settings/javascript.ts";
import { HOST } from "../../kit/settings/runtime.ts";
import { readUsualSettings } from "../../kit/settings/usual.ts";
import type { Settings } from "../../kit/settings/values.ts";

/** The profile ends or reports what these hand out, or they hand out nothing. */
const KNOWN_PLUGINS = new Set(
  `admin anonymous apiKey bearer captcha customSession deviceAuthorization emailOTP expo genericOAuth haveIBeenPwned jwt
  lastLoginMethod magicLink mcp multiSession nextCookies oAuthProxy oauthProvider oidcProvider oneTap oneTimeToken openAPI
  organization passkey phoneNumber reactStartCookies siwe sso stripe sveltekitCookies tanstackStartCookies twoFactor
  username`.split(/\s+/),
);

export function knowsBackend(name: string): boolean {
  return KNOWN_PLUGINS.has(name);
}

export function readSettings(place: string, runtime = HOST): FoundSettings | undefined {
  const auth = readAuthOptions(folderOf(place), /^betterAuth$/);
  if (auth === undefined) return undefined;
  const usual = readUsualSettings(place, runtime);
  const hasStorage = ifSettled(() => Boolean(auth.value("secondaryStorage")))() ?? true;
  const plugins = pluginsOf(auth);
  const plugin = (wanted: string): Settings =>
    auth.at("plugins", String(plugins.findIndex(({ name }) => name === wanted)));
  const [jwt, oauth] = [plugin("jwt"), plugin("oauthProvider")];
  const own = collect(usual.file, {
    database: () => undefined,
    sessions() {
      if (hasStorage && usual.redis === undefined) throw new Unsettled("no REDIS_URL names the secondaryStorage");
      return hasStorage ? usual.redis : undefined;
    },
    options: {
      cookieCache: () => Boolean(auth.value("session", "cookieCache", "enabled")),
      sessionLifetime: ifSettled(() => `${auth.count("session", "expiresIn") ?? 604_800}s`),
      secondaryStorage: () => (hasStorage ? undefined : false),
      jwtLifetime: ifSettled(() => {
        const lifetime = jwt.value() ? (jwt.text("options", "jwt", "expirationTime") ?? "15m") : "";
        return /^\d+[smhd]$/.test(lifetime) ? lifetime : undefined;
      }),
      oauthTokenLifetime: ifSettled(() => {
        if (!oauth.value()) return undefined;
        const access = oauth.count("options", "accessTokenExpiresIn") ?? 3600;
        return `${Math.max(access, oauth.count("options", "idTokenExpiresIn") ?? 36_000)}s`;
      }),
      impersonatesAdmins: ifSettled(
        () => Boolean(plugin("admin").value("options", "allowImpersonatingAdmins")) || undefined,
      ),
    },
    backends: plugins,
  });
  return { ...usual, ...own, computed: [...usual.computed, ...own.computed] };
}

/** A plugin of another package is named with it, so that it cannot pass for one of Better Auth's. */
function pluginsOf(auth: Settings): Backend[] {
  const nameOf = (plugin: Settings): string => {
    const [from, name] = [plugin.text("from"), plugin.text("name") ?? plugin.required("id")];
    return /^@?better-auth\b/.test(from ?? "") ? name : `${from ?? "own"}:${name}`;
  };
  const indexes = ifSettled(() => auth.keys("plugins"))() ?? ["0"];
  return indexes.map((index) => ({
    setting: "plugins",
    name: ifSettled(() => nameOf(auth.at("plugins", index)))() ?? "computed",
  }));
}
