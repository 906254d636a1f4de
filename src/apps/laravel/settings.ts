// Reads a Laravel app's `.env` and config files.
import { basename, join, resolve } from "node:path";
import { collect, type FoundSettings, ifSettled, readLive } from "../../kit/found-settings.ts";
import { firstFile, folderOf, isFile } from "../../kit/settings/files.ts";
import { type Environment, HOST, readWithVariables, variablesOf } from "../../kit/settings/runtime.ts";
import type { Settings } from "../../kit/settings/values.ts";
import { guardDrivers, inMinutes, resetDriver, resetLifetime, userGuards } from "./auth-config.ts";
import { CACHED_CONFIG, isModern, readConfig } from "./config.ts";
import { accountsConnection, userModels, userTable } from "./models.ts";
import { databaseUrl, redisUrl } from "./stores.ts";

/** `place` is the folder with artisan, or a `.env` file in it. */
export function readSettings(place: string, runtime = HOST): FoundSettings | undefined {
  const named = basename(place).startsWith(".env") ? place : undefined;
  const folder = named ? folderOf(place) : place;
  if (!firstFile(folder, CACHED_CONFIG, "artisan", "config/session.php", "bootstrap/app.php")) return undefined;
  const usual = join(folder, ".env");
  // Laravel loads the first in place of the second where the web server sets APP_ENV.
  const files = [".env.production", ".env"].map((name) => join(folder, name)).filter(isFile);
  const read = (file: string): FoundSettings => {
    const variables = variablesOf(runtime, [file], /#/);
    // A .env is where Laravel's variables are kept. Without one they come from the web server.
    if (isFile(file)) return readWith(file, folder, (name) => variables.get(name));
    return readWithVariables(runtime, variables, (environment) => readWith(folder, folder, environment));
  };
  if (runtime.container) return read(firstFile(folder, `.env.${String(runtime.container.get("APP_ENV"))}`) ?? usual);
  return readLive(files, named, read) ?? read(usual);
}

function readWith(file: string, folder: string, environment: Environment): FoundSettings {
  const config = readConfig(folder, environment);
  const session = config.at("session");
  const driver = (): string => session.required("driver");
  const redis = (): Settings => config.at("database", "redis", session.text("connection") ?? "default");
  const prefixOf = (name: string): string | undefined => config.text("database", "connections", name, "prefix");
  const otherConnection = (): string | undefined => {
    const name = driver() === "database" ? session.text("connection") : undefined;
    return name === undefined || name === config.text("database", "default") ? undefined : name;
  };
  const ifEncrypted = (name: string) => () =>
    session.value("encrypt") ? config.list("app", name)?.join(",") || undefined : undefined;

  return collect(file, {
    database: () => databaseUrl(config, accountsConnection(config, folder), folder),
    sessions: () => {
      if (driver() === "file") return resolve(folder, session.text("files") ?? "storage/framework/sessions");
      if (driver() === "redis") return redisUrl(redis());
      const connection = otherConnection();
      return connection && databaseUrl(config, connection, folder);
    },
    options: {
      sessionDriver: driver,
      sessionLifetime: () => `${session.count("lifetime") ?? 120}m`,
      sessionTable: () => {
        const table = driver() === "database" ? session.text("table") : undefined;
        const connection = otherConnection();
        const prefix = connection && prefixOf(connection);
        return prefix ? `${prefix}${table ?? "sessions"}` : table;
      },
      sessionPrefix: () => {
        if (driver() !== "redis") return undefined;
        const connection =
          redis().text("options", "prefix") ?? config.text("database", "redis", "options", "prefix") ?? "";
        const store = config.at("cache", "stores", session.text("store") ?? "redis");
        const cache = session.text("prefix") ?? store.text("prefix") ?? config.text("cache", "prefix") ?? "";
        return `${connection}${cache}${cache === "" || isModern(folder) ? "" : ":"}`;
      },
      timeZone: () => config.text("app", "timezone") ?? "UTC",
      tablePrefix: () => {
        // Where the connection is not known, the question about the database is enough.
        const name = ifSettled(() => config.text("database", "default"))();
        return name && ifSettled(() => config.value("database", "connections", name))() ? prefixOf(name) : undefined;
      },
      userTable: () => userTable(config.at("auth"), folder),
      userModels: ifSettled(() => userModels(config.at("auth"), folder)),
      guards: ifSettled(() => userGuards(config.at("auth"), folder)),
      resetDriver: ifSettled(() => resetDriver(config.at("auth"))),
      resetLifetime: ifSettled(() => resetLifetime(config.at("auth"))),
      sanctumExpiration: ifSettled(() => inMinutes(config.count("sanctum", "expiration"))),
    },
    secrets: { appKey: ifEncrypted("key"), previousKeys: ifEncrypted("previous_keys") },
    backends: guardDrivers(config.at("auth"), folder),
  });
}
