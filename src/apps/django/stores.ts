// Turns Django's DATABASES and CACHES into store URLs.
import { resolve } from "node:path";
import { Unsettled } from "../../kit/found-settings.ts";
import { engineOf, parseUrl, redisTls, type Server, storeUrl, type Tls, tlsIn } from "../../kit/settings/urls.ts";
import type { Settings } from "../../kit/settings/values.ts";

export function databaseUrl(database: Settings, root: string): string {
  // dj-database-url and django-environ turn a URL into the usual dictionary.
  const url = database.text();
  const parsed = url === undefined ? undefined : parseUrl(url, "DATABASES.default");
  const engine = engineOf(parsed?.scheme ?? database.required("ENGINE"), "DATABASES.default");
  const server: Server = parsed ?? {
    host: database.text("HOST"),
    port: database.text("PORT"),
    user: database.text("USER"),
    password: database.text("PASSWORD"),
    database: database.required("NAME"),
  };
  if (engine === "sqlite") return storeUrl(engine, { database: resolve(root, server.database ?? "") });
  const options = database.at("OPTIONS");
  // The MySQL clients also take their files as `ssl: {ca, cert, key}`.
  const option = (name: string): string | undefined =>
    parsed?.query.get(name) ?? options.text(name) ?? options.text("ssl", name.replace("ssl_", ""));
  const tls = tlsIn(option);
  return storeUrl(engine, {
    ...server,
    host: option("unix_socket") ?? server.host,
    schema: /search_path=(\S+)/.exec(option("options") ?? "")?.[1],
    tls: { ...tls, mode: tls.mode ?? (options.value("ssl") ? "require" : undefined) },
  });
}

export function cacheUrl(cache: Settings | undefined): string | undefined {
  if (!cache?.text("BACKEND")?.toLowerCase().includes("redis")) return undefined;
  // The app's own function names the keys, so a search by prefix would pass for "no sessions".
  if (cache.value("KEY_FUNCTION") !== undefined) return undefined;
  const options = cache.at("OPTIONS");
  // With these clients the first server takes the writes, and the others are its replicas.
  const [location = "", another] = cache.list("LOCATION")?.flatMap((each) => each.split(/[;,]/)) ?? [];
  const client = options.text("CLIENT_CLASS") ?? "DefaultClient";
  const isSpread = another !== undefined && !/(?:Default|Herd)Client$/.test(client);
  if (isSpread || /Sentinel/.test(client)) throw new Unsettled("the session cache is spread over several servers");
  const server = parseUrl(location, "the LOCATION of the session cache");
  return storeUrl("redis", {
    ...server,
    password: server.password ?? options.text("PASSWORD") ?? options.text("password"),
    database: server.database ?? options.text("db"),
    tls: server.scheme === "rediss" ? cacheTls(server.query, options) : undefined,
  });
}

/** Django's own backend passes its options to redis-py, and django-redis passes CONNECTION_POOL_KWARGS. */
function cacheTls(query: URLSearchParams, options: Settings): Tls {
  const pool = options.value("CONNECTION_POOL_KWARGS") ? options.at("CONNECTION_POOL_KWARGS") : options;
  const checks = query.get("ssl_cert_reqs") ?? pool.value("ssl_cert_reqs");
  const verifies = checks !== null && !/none/i.test(String(checks));
  return redisTls("rediss", { ...tlsIn((name) => query.get(name) ?? pool.text(name)), verifies });
}
