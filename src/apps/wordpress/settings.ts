// Reads wp-config.php, also that of Bedrock and of the container image, and sees which object cache the site has.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { collect, type FoundSettings, Unsettled } from "../../kit/found-settings.ts";
import { readText, unique } from "../../kit/index.ts";
import { firstFile, isFile } from "../../kit/settings/files.ts";
import { envFunction, readPhp } from "../../kit/settings/php.ts";
import { phpTruth } from "../../kit/settings/php-expression.ts";
import {
  type Environment,
  HOST,
  type Runtime,
  readWithVariables,
  secretIn,
  variablesOf,
} from "../../kit/settings/runtime.ts";
import { hostAndPort, redisTls, storeUrl, type Tls } from "../../kit/settings/urls.ts";
import { COMPUTED, Settings, textOf, type Value } from "../../kit/settings/values.ts";

const CLIENT_FLAGS = {
  MYSQLI_CLIENT_COMPRESS: 32,
  MYSQLI_CLIENT_SSL_DONT_VERIFY_SERVER_CERT: 64,
  MYSQLI_CLIENT_SSL: 2048,
  MYSQLI_CLIENT_SSL_VERIFY_SERVER_CERT: 2 ** 30,
};
/** Plugins that sign people in by a token or a provider take their keys from constants such as JWT_AUTH_SECRET_KEY. */
const SIGN_IN_CONSTANT = /^(?:[A-Z]+_)*?(?:JWT|SAML|OIDC|LDAP|SSO)(?=_)/;

const IMAGE_ROOT = "/var/www/html";
/** What the official image's wp-config.php comes to. */
const IMAGE_CONFIG = `<?php
  define('DB_HOST', getenv_docker('WORDPRESS_DB_HOST', 'mysql'));
  define('DB_NAME', getenv_docker('WORDPRESS_DB_NAME', 'wordpress'));
  define('DB_USER', getenv_docker('WORDPRESS_DB_USER', ''));
  define('DB_PASSWORD', getenv_docker('WORDPRESS_DB_PASSWORD', ''));
  $table_prefix = getenv_docker('WORDPRESS_TABLE_PREFIX', 'wp_');
  eval(getenv_docker('WORDPRESS_CONFIG_EXTRA', ''));`;

/** `place` is the site's folder, or a file such as Debian's /etc/wordpress/config-HOST.php. */
export function readSettings(place: string, runtime = HOST): FoundSettings | undefined {
  const file = findConfig(place);
  if (file === undefined) return undefined;
  // Bedrock keeps these one level above the site.
  const folder = isBedrock(join(file, "../..")) ? join(file, "../..") : dirname(file);
  const variables = variablesOf(runtime, [join(folder, ".env"), join(folder, ".env.local")], /#/);
  const content = runtime.container && isFile(place) ? join(IMAGE_ROOT, "wp-content") : usualContent(place);
  return readWithVariables(runtime, variables, (environment) => readConfig({ file, content }, runtime, environment));
}

/** For a container whose wp-config.php is not on this host. */
export function readImage(runtime: Runtime): FoundSettings | undefined {
  const { container = new Map() } = runtime;
  if (![...container.keys()].some((name) => /^WORDPRESS_DB_/.test(name))) return undefined;
  const [file, content] = [join(IMAGE_ROOT, "wp-config.php"), join(IMAGE_ROOT, "wp-content")];
  return readConfig({ file, content, source: IMAGE_CONFIG }, runtime, (name) => container.get(name));
}

function readConfig(
  { file, content: usual, source }: { file: string; content: string; source?: string },
  runtime: Runtime,
  environment: Environment,
): FoundSettings {
  const env = envFunction(environment);
  const fromImage = (name: Value = null, fallback: Value = null): Value => {
    const variable = textOf(name) ?? "";
    const inFile = environment(`${variable}_FILE`);
    return inFile && inFile !== COMPUTED ? secretIn(runtime, `${variable}_FILE`) : (environment(variable) ?? fallback);
  };
  const { names } = readPhp(file, {
    source,
    environment,
    functions: { env, "env::get": env, getenv_docker: fromImage },
    constants: CLIENT_FLAGS,
    follows: (path) => source === undefined && !/\/wp-settings\.php$|\/vendor\//.test(path),
  });
  const config = new Settings(names);

  const objectCache = (): string | undefined => {
    const content = runtime.onHost(config.text("WP_CONTENT_DIR") ?? usual);
    if (content === undefined) return undefined;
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
    backends: unique([...names.keys()].flatMap((name) => SIGN_IN_CONSTANT.exec(name)?.[0] ?? [])).map((name) => ({
      setting: basename(file),
      name,
    })),
  });
}

function findConfig(place: string): string | undefined {
  if (isFile(place)) return /^(?:wp-config|config-).*\.php$/.test(basename(place)) ? place : undefined;
  if (isBedrock(place)) return firstFile(place, "web/wp-config.php");
  // WordPress also looks one level up, unless that is another installation.
  const above = firstFile(place, "wp-load.php") && !firstFile(place, "../wp-settings.php");
  return firstFile(place, "wp-config.php", ...(above ? ["../wp-config.php"] : []));
}

function isBedrock(folder: string): boolean {
  return ["config/application.php", "web/wp-config.php"].every((path) => existsSync(join(folder, path)));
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
  const login = { user: config.text("DB_USER"), password: config.text("DB_PASSWORD") };
  return storeUrl("mysql", { ...server, ...login, database, tls: tlsOf(config) });
}

/** The files are named by constants that database drop-ins read. */
function tlsOf(config: Settings): Tls {
  const has = (flag: number): boolean => ((config.count("MYSQL_CLIENT_FLAGS") ?? 0) & flag) !== 0;
  const [ca, cert, key] = ["CA", "CERT", "KEY"].map((name) => config.text(`MYSQL_SSL_${name}`));
  if (has(CLIENT_FLAGS.MYSQLI_CLIENT_SSL_DONT_VERIFY_SERVER_CERT)) return { mode: "no-verify", cert, key };
  if (has(CLIENT_FLAGS.MYSQLI_CLIENT_SSL_VERIFY_SERVER_CERT)) return { mode: "verify-full", ca, cert, key };
  return { mode: has(CLIENT_FLAGS.MYSQLI_CLIENT_SSL) ? "require" : undefined, ca, cert, key };
}

function cacheUrl(config: Settings): string {
  for (const name of ["WP_REDIS_CLUSTER", "WP_REDIS_SERVERS", "WP_REDIS_SHARDS", "WP_REDIS_SENTINEL"]) {
    if (config.value(name)) throw new Unsettled(`${name} names several servers`);
  }
  const scheme = config.text("WP_REDIS_SCHEME");
  const [password, user] = config.list("WP_REDIS_PASSWORD")?.reverse() ?? [];
  const context = config.at("WP_REDIS_SSL_CONTEXT");
  return storeUrl("redis", {
    host: scheme === "unix" ? config.required("WP_REDIS_PATH") : (config.text("WP_REDIS_HOST") ?? "127.0.0.1"),
    port: config.text("WP_REDIS_PORT"),
    database: config.text("WP_REDIS_DATABASE"),
    user,
    password,
    tls: redisTls(scheme, { ca: context.text("cafile"), verifies: context.value("verify_peer") !== false }),
  });
}
