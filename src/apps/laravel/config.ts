// Works out Laravel's config from its files, without running PHP.
import { join } from "node:path";
import { firstFile } from "../../kit/settings/files.ts";
import { envFunction, type PhpOptions, readPhp } from "../../kit/settings/php.ts";
import type { Environment } from "../../kit/settings/runtime.ts";
import { COMPUTED, concat, isMap, Settings, type Value } from "../../kit/settings/values.ts";

export const CACHED_CONFIG = "bootstrap/cache/config.php";

/** Only Laravel 11 and later ship defaults in the framework, and let an app leave its config files out. */
export function isModern(folder: string): boolean {
  return firstFile(folder, "vendor/laravel/framework/config/app.php", "bootstrap/providers.php") !== undefined;
}

/** What `config()` would answer: the cached config if there is one, else the config files with the variables filled in. */
export function readConfig(folder: string, environment: Environment): Settings {
  const cached = firstFile(folder, CACHED_CONFIG);
  if (cached) return new Settings(readPhp(cached).returned ?? COMPUTED);

  const env = envFunction(environment);
  const under =
    (base: string) =>
    (path: Value = "") =>
      concat([join(folder, base), path], "/");
  const functions: PhpOptions["functions"] = {
    env,
    extension_loaded: () => true,
    base_path: under(""),
    database_path: under("database"),
    storage_path: under("storage"),
    "str::slug": slug,
    str_slug: slug,
  };

  const config = new Map<string, Value>();
  for (const [name, standard] of Object.entries(standardConfig(env, folder))) {
    const [shipped, own] = [`vendor/laravel/framework/config/${name}.php`, `config/${name}.php`].map((path) => {
      const file = firstFile(folder, path);
      return file === undefined ? undefined : (readPhp(file, { functions, environment }).returned ?? COMPUTED);
    });
    config.set(name, merge(shipped, own) ?? toValue(standard));
  }
  // The usual expression for this list is beyond the reader.
  const app = merge(config.get("app"), new Map([["previous_keys", env("APP_PREVIOUS_KEYS")]]));
  return new Settings(config.set("app", app ?? COMPUTED));
}

function merge(base: Value | undefined, own: Value | undefined): Value | undefined {
  if (!isMap(base) || !isMap(own)) return own ?? base;
  const merged = new Map([...base, ...own]);
  for (const key of ["connections", "stores"]) merged.set(key, merge(base.get(key), own.get(key)) ?? null);
  return merged;
}

function slug(title: Value = "", separator: Value = "-"): Value {
  // Laravel transliterates other letters by tables of its own.
  if (typeof title !== "string" || typeof separator !== "string" || /[^ -~]/.test(title)) return COMPUTED;
  const words = title
    .toLowerCase()
    .replaceAll("@", " at ")
    .replace(/[^\w\s-]/g, "")
    .split(/[\s_-]+/);
  return concat(words.filter(Boolean), separator);
}

type Tree = Value | { readonly [key: string]: Tree };

function toValue(tree: Tree): Value {
  if (tree === null || typeof tree !== "object" || tree instanceof Map) return tree as Value;
  return new Map(Object.entries(tree).map(([key, value]) => [key, toValue(value)]));
}

/** Stands in for a config file that neither the app nor its vendor folder has. */
function standardConfig(env: (name: string, fallback?: Value) => Value, folder: string): Record<string, Tree> {
  const server = (driver: string): Tree => ({
    driver,
    url: env("DB_URL"),
    host: env("DB_HOST", "127.0.0.1"),
    port: env("DB_PORT"),
    database: env("DB_DATABASE", driver === "sqlite" ? join(folder, "database/database.sqlite") : "laravel"),
    username: env("DB_USERNAME", "root"),
    password: env("DB_PASSWORD"),
    unix_socket: env("DB_SOCKET"),
    sslmode: env("DB_SSLMODE"),
    options: { MYSQL_ATTR_SSL_CA: env("MYSQL_ATTR_SSL_CA") },
  });
  return {
    app: { key: env("APP_KEY"), timezone: env("APP_TIMEZONE", "UTC") },
    session: {
      driver: env("SESSION_DRIVER", "database"),
      lifetime: env("SESSION_LIFETIME", 120),
      encrypt: env("SESSION_ENCRYPT"),
      table: env("SESSION_TABLE"),
      connection: env("SESSION_CONNECTION"),
    },
    auth: {},
    sanctum: {},
    // The default prefixes differ between releases.
    cache: { prefix: env("CACHE_PREFIX", COMPUTED) },
    database: {
      default: env("DB_CONNECTION", "sqlite"),
      connections: Object.fromEntries(["sqlite", "mysql", "mariadb", "pgsql"].map((name) => [name, server(name)])),
      redis: {
        options: { prefix: env("REDIS_PREFIX", COMPUTED) },
        default: {
          url: env("REDIS_URL"),
          host: env("REDIS_HOST", "127.0.0.1"),
          port: env("REDIS_PORT"),
          username: env("REDIS_USERNAME"),
          password: env("REDIS_PASSWORD"),
          database: env("REDIS_DB"),
        },
      },
    },
  };
}
