import { basename, dirname, resolve } from "node:path";
import { collect, type FoundSettings, Unsettled } from "../../kit/found-settings.ts";
import { mysqlUrl, parseUrl, postgresUrl, redisUrl, type Server } from "../../kit/settings/urls.ts";
import type { Settings } from "../../kit/settings/values.ts";
import { inMinutes, resetDriver, resetLifetime, userGuards } from "./auth-config.ts";
import { isModern, readConfig } from "./config.ts";
import { ifSettled, userModels, userTable } from "./models.ts";

/** `place` is the folder with artisan, or its `.env`. */
export function readSettings(place: string): FoundSettings | undefined {
  const folder = basename(place) === ".env" ? dirname(place) : place;
  const found = readConfig(folder);
  if (found === undefined) return undefined;
  const { config, file } = found;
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
    database: () => databaseUrl(config, config.required("database", "default"), folder),
    sessions: () => {
      if (driver() === "file") return resolve(folder, session.text("files") ?? "storage/framework/sessions");
      if (driver() === "redis") return cacheUrl(redis());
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
        const cache = store.text("prefix") ?? config.text("cache", "prefix") ?? "";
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
  });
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
