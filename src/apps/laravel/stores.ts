// Turns Laravel's database and Redis connections into store URLs.
import { resolve } from "node:path";
import { Unsettled } from "../../kit/found-settings.ts";
import { engineOf, parseUrl, redisTls, type Server, storeUrl, type Tls, tlsIn } from "../../kit/settings/urls.ts";
import type { Settings } from "../../kit/settings/values.ts";

interface Connection extends Server {
  readonly scheme?: string;
  option(name: string): string | undefined;
}

/** The query of a connection's `url` wins over the URL's other parts, and those win over the connection's keys. */
function connectionOf(settings: Settings): Connection {
  const url = settings.text("url");
  const parsed = url === undefined ? undefined : parseUrl(url, "the connection's url");
  const option = (name: string, inUrl?: string): string | undefined =>
    parsed?.query.get(name) ?? inUrl ?? settings.text(name);
  return {
    option,
    scheme: parsed?.scheme,
    host: option("host", parsed?.host ?? settings.list("write", "host")?.[0] ?? settings.list("host")?.[0]),
    port: option("port", parsed?.port),
    user: option("username", parsed?.user),
    password: option("password", parsed?.password),
    database: option("database", parsed?.database),
  };
}

export function databaseUrl(config: Settings, name: string, folder: string): string {
  const settings = config.at("database", "connections", name);
  const { scheme, option, ...server } = connectionOf(settings);
  const engine = engineOf(scheme ?? settings.required("driver"), "the connection");
  if (engine === "sqlite") {
    return storeUrl(engine, { database: resolve(folder, server.database ?? "database/database.sqlite") });
  }
  if (engine === "mysql") {
    const tls = pdoTls(settings.at("options"), folder);
    return storeUrl(engine, { ...server, host: option("unix_socket") ?? server.host, tls });
  }
  const schema = option("search_path") ?? (settings.list("search_path") ?? settings.list("schema"))?.join(",");
  return storeUrl(engine, { ...server, schema, tls: tlsIn(option) });
}

/** The cached config has the numbers of PDO's constants in place of their names. */
const PDO_NUMBERS = { KEY: "1007", CERT: "1008", CA: "1009", VERIFY_SERVER_CERT: "1014" };

function pdoTls(options: Settings, folder: string): Tls {
  const option = (name: keyof typeof PDO_NUMBERS): unknown =>
    options.value(`MYSQL_ATTR_SSL_${name}`) ?? options.value(`ATTR_SSL_${name}`) ?? options.value(PDO_NUMBERS[name]);
  const [ca, cert, key] = [option("CA"), option("CERT"), option("KEY")].map((path) =>
    typeof path === "string" && path !== "" ? resolve(folder, path) : undefined,
  );
  const isUnverified = ca !== undefined && option("VERIFY_SERVER_CERT") === false;
  return isUnverified ? { mode: "no-verify", cert, key } : { ca, cert, key };
}

export function redisUrl(settings: Settings): string {
  const { option, scheme = option("scheme"), ...server } = connectionOf(settings);
  const address = scheme === "unix" ? (option("path") ?? server.host) : server.host;
  if (address === undefined) throw new Unsettled("the Redis connection of the sessions names no single server");
  const [, ownScheme = scheme, host] = /^(?:(\w+):\/\/)?(.*)$/s.exec(address) ?? [];
  // Predis takes PHP's stream options as `ssl`, and phpredis as `context.stream`.
  const stream = settings.value("ssl") ? settings.at("ssl") : settings.at("context", "stream");
  const tls = redisTls(ownScheme, { ca: stream.text("cafile"), verifies: stream.value("verify_peer") !== false });
  return storeUrl("redis", { ...server, host, tls });
}
