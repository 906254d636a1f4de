import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { collect, type FoundSettings, Unsettled } from "../../kit/found-settings.ts";
import { firstFile, isFile } from "../../kit/settings/files.ts";
import { readPhp } from "../../kit/settings/php.ts";
import { phpTruth } from "../../kit/settings/php-expression.ts";
import { hostAndPort, mysqlUrl, redisUrl } from "../../kit/settings/urls.ts";
import { Settings } from "../../kit/settings/values.ts";
import { readText } from "../../stores/text.ts";

/** `place` is the site's folder, or a file such as Debian's /etc/wordpress/config-HOST.php. */
export function readSettings(place: string): FoundSettings | undefined {
  const file = findConfig(place);
  if (file === undefined) return undefined;
  const { names } = readPhp(file, { follows: (path) => !/\/wp-settings\.php$|\/vendor\//.test(path) });
  const config = new Settings(names);

  const objectCache = (): string | undefined => {
    const content = config.text("WP_CONTENT_DIR") ?? usualContent(place);
    const dropIn = firstFile(content, "object-cache.php");
    // A content folder that is not here shows nothing.
    if (dropIn === undefined) return existsSync(content) ? "none" : undefined;
    // Other Redis drop-ins have settings with the same prefix, and keys of another layout.
    return /WP_REDIS_(HOST|PREFIX)/.test(readText(dropIn)) ? "redis" : "other";
  };
  const ifRedis = (read: () => string | undefined) => () => (objectCache() === "redis" ? read() : undefined);

  return collect(file, {
    database: () => databaseUrl(config),
    sessions: ifRedis(() => cacheUrl(config)),
    options: {
      prefix: () => config.text("$table_prefix"),
      multisite: () => phpTruth(config.value("MULTISITE") ?? false) || undefined,
      userTable: () => config.text("CUSTOM_USER_TABLE"),
      userMetaTable: () => config.text("CUSTOM_USER_META_TABLE"),
      superAdmins: () => config.list("$super_admins"),
      objectCache,
      cachePrefix: ifRedis(() => config.text("WP_REDIS_PREFIX") ?? config.text("WP_CACHE_KEY_SALT")),
    },
  });
}

function findConfig(place: string): string | undefined {
  if (isFile(place)) return /^(?:wp-config|config-).*\.php$/.test(basename(place)) ? place : undefined;
  // WordPress also looks one level up, unless that is another installation.
  const above = firstFile(place, "wp-load.php") && !firstFile(place, "../wp-settings.php");
  return firstFile(place, "wp-config.php", ...(above ? ["../wp-config.php"] : []));
}

function usualContent(place: string): string {
  if (!isFile(place)) return join(place, "wp-content");
  // Debian's wp-config.php sets this after it has loaded the site's own file.
  return basename(place).startsWith("config-") ? "/var/lib/wordpress/wp-content" : join(dirname(place), "wp-content");
}

function databaseUrl(config: Settings): string {
  const database = config.required("DB_NAME");
  const host = config.text("DB_HOST");
  const socket = host?.includes(":/") ? host.slice(host.indexOf(":/") + 1) : undefined;
  const server = hostAndPort(socket ?? host);
  return mysqlUrl({ ...server, database, user: config.text("DB_USER"), password: config.text("DB_PASSWORD") });
}

function cacheUrl(config: Settings): string {
  for (const name of ["WP_REDIS_CLUSTER", "WP_REDIS_SERVERS", "WP_REDIS_SHARDS", "WP_REDIS_SENTINEL"]) {
    if (config.value(name)) throw new Unsettled(`${name} names several servers`);
  }
  const scheme = config.text("WP_REDIS_SCHEME");
  const [password, user] = config.list("WP_REDIS_PASSWORD")?.reverse() ?? [];
  return redisUrl(
    {
      host: scheme === "unix" ? config.required("WP_REDIS_PATH") : (config.text("WP_REDIS_HOST") ?? "127.0.0.1"),
      port: config.text("WP_REDIS_PORT"),
      database: config.text("WP_REDIS_DATABASE"),
      user,
      password,
    },
    { tls: scheme === "tls" || scheme === "rediss" },
  );
}
