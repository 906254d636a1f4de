import { tmpdir } from "node:os";
import { dirname, resolve } from "node:path";
import { collect, type FoundSettings, Unsettled } from "../../kit/found-settings.ts";
import { readEnv } from "../../kit/settings/env.ts";
import { firstFile, isFile } from "../../kit/settings/files.ts";
import { moduleFile, readPython } from "../../kit/settings/python.ts";
import { mysqlUrl, parseUrl, postgresUrl, redisUrl, type Server } from "../../kit/settings/urls.ts";
import { Settings } from "../../kit/settings/values.ts";
import { Refusal } from "../../model/errors.ts";
import { readText } from "../../stores/text.ts";
import { pluginOptions } from "./plugin-settings.ts";

/** `place` is the folder with manage.py, or the settings module's file. */
export function readSettings(place: string): FoundSettings | undefined {
  const named = isFile(place) && place.endsWith(".py");
  const root = named ? projectOf(place) : place;
  const manage = firstFile(root, "manage.py");
  if (!named && manage === undefined) return undefined;
  const environment = readEnvironment(root);
  const file = named || manage === undefined ? place : settingsFile(manage, environment);
  const settings = new Settings(readPython(file, { root, environment }));

  const engine = (): string => {
    const name = settings.text("SESSION_ENGINE") ?? "db";
    const known = /^(?:django\.contrib\.sessions\.backends\.)?(db|cached_db|cache|file|signed_cookies)$/.exec(name);
    if (!known?.[1]) throw new Unsettled("SESSION_ENGINE is not one of Django's own");
    return known[1];
  };
  const cache = (): Settings | undefined =>
    engine().startsWith("cache") ? settings.at("CACHES", settings.text("SESSION_CACHE_ALIAS") ?? "default") : undefined;

  return collect(file, {
    database: () => databaseUrl(settings.at("DATABASES", "default"), root),
    sessions: () =>
      engine() === "file" ? resolve(root, settings.text("SESSION_FILE_PATH") ?? tmpdir()) : cacheUrl(cache()),
    options: {
      sessionEngine: engine,
      // With USE_TZ, which is on unless turned off, times are stored in UTC whatever TIME_ZONE says.
      timeZone: () => (settings.value("USE_TZ") === false ? (settings.text("TIME_ZONE") ?? "America/Chicago") : "UTC"),
      userModel: () => settings.text("AUTH_USER_MODEL"),
      cookieName: () => settings.text("SESSION_COOKIE_NAME"),
      cookieAge: () => {
        // Files are purged only by an age that is known, so Django's default is written out for them.
        const seconds = settings.count("SESSION_COOKIE_AGE") ?? (engine() === "file" ? 1_209_600 : undefined);
        return seconds === undefined ? undefined : `${seconds}s`;
      },
      cacheKeyPrefix: () => cache()?.text("KEY_PREFIX"),
      cacheVersion: () => cache()?.count("VERSION"),
      authBackends: () => settings.list("AUTHENTICATION_BACKENDS"),
      ...pluginOptions(settings),
    },
  });
}

function projectOf(file: string): string {
  const manage = firstFile(dirname(file), "manage.py", "../manage.py", "../../manage.py");
  return dirname(manage ?? dirname(file));
}

function readEnvironment(root: string): Map<string, string> {
  const file = firstFile(root, ".env");
  const entries = file === undefined ? [] : [...readEnv(file, /\s#/)];
  return new Map(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

function settingsFile(manage: string, environment: ReadonlyMap<string, string>): string {
  const name =
    environment.get("DJANGO_SETTINGS_MODULE") ??
    /^[^#\n]*DJANGO_SETTINGS_MODULE["']\s*(?:,|\]\s*=)\s*["']([\w.]+)["']/m.exec(readText(manage))?.[1];
  const file = name === undefined ? undefined : moduleFile(dirname(manage), name);
  if (file === undefined) throw new Refusal(`${manage} names no settings module that exists; give its file to init`);
  return file;
}

function databaseUrl(database: Settings, root: string): string {
  // dj-database-url and django-environ turn a URL into the usual dictionary.
  const url = database.text();
  const parsed = url === undefined ? undefined : parseUrl(url, "DATABASES.default");
  const engine = parsed?.scheme ?? database.required("ENGINE");
  const options = database.at("OPTIONS");
  const server: Server = parsed ?? {
    host: database.text("HOST"),
    port: database.text("PORT"),
    user: database.text("USER"),
    password: database.text("PASSWORD"),
    database: database.required("NAME"),
  };
  if (/sqlite|spatialite/.test(engine)) return `sqlite:${resolve(root, server.database ?? "")}`;
  if (engine.includes("mysql")) return mysqlUrl({ ...server, host: options.text("unix_socket") ?? server.host });
  if (!/postg|psql|pgsql/.test(engine)) throw new Unsettled("DATABASES.default is not SQLite, PostgreSQL or MySQL");
  return postgresUrl(server, {
    schema: /search_path=(\S+)/.exec(options.text("options") ?? "")?.[1],
    sslmode: parsed?.query.get("sslmode") ?? options.text("sslmode"),
  });
}

function cacheUrl(cache: Settings | undefined): string | undefined {
  if (!cache?.text("BACKEND")?.toLowerCase().includes("redis")) return undefined;
  // The app's own function names the keys, so a search by prefix would pass for "no sessions".
  if (cache.value("KEY_FUNCTION") !== undefined) return undefined;
  // The first server takes the writes; the others are its replicas.
  const [location = ""] = cache.list("LOCATION")?.[0]?.split(/[;,]/) ?? [];
  const server = parseUrl(location, "the LOCATION of the session cache");
  const options = cache.at("OPTIONS");
  return redisUrl(
    {
      ...server,
      password: server.password ?? options.text("PASSWORD") ?? options.text("password"),
      database: server.database ?? options.text("db"),
    },
    { tls: server.scheme === "rediss" },
  );
}
