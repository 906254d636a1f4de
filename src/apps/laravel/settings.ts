import { basename, dirname, resolve } from "node:path";
import { collect, type FoundSettings, Unsettled } from "../../kit/found-settings.ts";
import { mysqlUrl, parseUrl, postgresUrl, redisUrl, type Server } from "../../kit/settings/urls.ts";
import type { Settings } from "../../kit/settings/values.ts";
import { inMinutes, resetDriver, resetLifetime, userGuards } from "./auth-config.ts";
import { isModern, readConfig } from "./config.ts";

/** `place` is the folder with artisan, or its `.env`. */
export function readSettings(place: string): FoundSettings | undefined {
  const folder = basename(place) === ".env" ? dirname(place) : place;
  const found = readConfig(folder);
  if (found === undefined) return undefined;
  const { config, file } = found;
  const session = config.at("session");
  const driver = (): string => session.required("driver");
  const redis = (): Settings => config.at("database", "redis", session.text("connection") ?? "default");
  const ifEncrypted = (name: string) => () =>
    session.value("encrypt") ? config.list("app", name)?.join(",") || undefined : undefined;

  return collect(file, {
    database: () => databaseUrl(config, config.required("database", "default"), folder),
    sessions: () => {
      if (driver() === "file") return resolve(folder, session.text("files") ?? "storage/framework/sessions");
      if (driver() === "redis") return cacheUrl(redis());
      const connection = driver() === "database" ? session.text("connection") : undefined;
      if (connection === undefined || connection === config.text("database", "default")) return undefined;
      return databaseUrl(config, connection, folder);
    },
    options: {
      sessionDriver: driver,
      sessionLifetime: () => `${session.count("lifetime") ?? 120}m`,
      sessionTable: () => (driver() === "database" ? session.text("table") : undefined),
      sessionPrefix: () => {
        if (driver() !== "redis") return undefined;
        const connection =
          redis().text("options", "prefix") ?? config.text("database", "redis", "options", "prefix") ?? "";
        const store = config.at("cache", "stores", session.text("store") ?? "redis");
        const cache = store.text("prefix") ?? config.text("cache", "prefix") ?? "";
        return `${connection}${cache}${cache === "" || isModern(folder) ? "" : ":"}`;
      },
      timeZone: () => config.text("app", "timezone") ?? "UTC",
      guards: ifSettled(() => userGuards(config.at("auth"), folder)),
      resetDriver: ifSettled(() => resetDriver(config.at("auth"))),
      resetLifetime: ifSettled(() => resetLifetime(config.at("auth"))),
      sanctumExpiration: ifSettled(() => inMinutes(config.count("sanctum", "expiration"))),
    },
    secrets: { appKey: ifEncrypted("key"), previousKeys: ifEncrypted("previous_keys") },
  });
}

/** For options that the profile is safe without. They are not worth a question. */
function ifSettled<T>(read: () => T): () => T | undefined {
  return () => {
    try {
      return read();
    } catch (error) {
      if (error instanceof Unsettled) return undefined;
      throw error;
    }
  };
}

/** The parts of a connection's `url` win over its other keys. */
function serverOf(connection: Settings): Server & { scheme?: string } {
  const url = connection.text("url");
  const parsed = url === undefined ? undefined : parseUrl(url, "the connection's url");
  return {
    scheme: parsed?.scheme,
    host: parsed?.host ?? connection.list("write", "host")?.[0] ?? connection.list("host")?.[0],
    port: parsed?.port ?? connection.text("port"),
    user: parsed?.user ?? connection.text("username"),
    password: parsed?.password ?? connection.text("password"),
    database: parsed?.database ?? connection.text("database"),
  };
}

function databaseUrl(config: Settings, name: string, folder: string): string {
  const connection = config.at("database", "connections", name);
  const server = serverOf(connection);
  const driver = server.scheme ?? connection.required("driver");
  if (driver.startsWith("sqlite")) return `sqlite:${resolve(folder, server.database ?? "database/database.sqlite")}`;
  if (/^(?:mysql|mariadb)/.test(driver)) {
    return mysqlUrl({ ...server, host: connection.text("unix_socket") ?? server.host });
  }
  if (!/^(?:pgsql|postgres)/.test(driver)) throw new Unsettled("the connection is not SQLite, PostgreSQL or MySQL");
  return postgresUrl(server, {
    schema: connection.list("search_path")?.[0] ?? connection.list("schema")?.[0],
    sslmode: connection.text("sslmode"),
  });
}

function cacheUrl(connection: Settings): string {
  const server = serverOf(connection);
  const scheme = server.scheme ?? connection.text("scheme");
  const host = scheme === "unix" ? (connection.text("path") ?? server.host) : server.host;
  if (host === undefined) throw new Unsettled("the Redis connection of the sessions names no single server");
  const tls = scheme === "tls" || scheme === "rediss" || host.startsWith("tls://");
  return redisUrl({ ...server, host: host.replace(/^\w+:\/\//, "") }, { tls });
}
