// Turns the servers that apps' settings describe into store URLs, and takes the apps' own URLs apart.
import { existsSync } from "node:fs";
import { Unsettled } from "../found-settings.ts";

export type Engine = "sqlite" | "mysql" | "postgres" | "redis";

/** How the app secures its connection. The files are absolute paths. */
export interface Tls {
  /** In libpq's or MySQL's words. There `require` checks the certificate only if a CA is given. */
  readonly mode?: string;
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

export interface Server {
  /** A name, an address, or the path of a socket. */
  readonly host?: string;
  readonly port?: string;
  readonly user?: string;
  readonly password?: string;
  /** For SQLite, the absolute path. */
  readonly database?: string;
  /** PostgreSQL's search path, separated by commas. */
  readonly schema?: string;
  readonly tls?: Tls;
}

/** Where distributions put the socket that MySQL's own clients take "localhost" to mean. */
const MYSQL_SOCKETS = ["/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/tmp/mysql.sock"];
export const DEFAULT_PORTS: Readonly<Record<string, string>> = {
  postgres: "5432",
  postgresql: "5432",
  mysql: "3306",
  mariadb: "3306",
  redis: "6379",
  rediss: "6379",
};
export const LOOPBACK = /^(?:localhost|127\.0\.0\.1|::1)$/i;

/** The engine that a driver's name, class or URL scheme stands for. */
export function engineOf(driver: string, setting: string): Engine {
  if (/sqlite|spatialite/.test(driver)) return "sqlite";
  if (/mysql|mariadb/.test(driver)) return "mysql";
  if (/postg|psql|pgsql/.test(driver)) return "postgres";
  throw new Unsettled(`${setting} is not SQLite, PostgreSQL or MySQL`);
}

export function storeUrl(engine: Engine, server: Server): string {
  if (engine === "sqlite") return `sqlite:${server.database}`;
  const host = usualSocket(engine, server) ?? server.host ?? "localhost";
  const tls = host.startsWith("/") ? {} : (server.tls ?? {});
  const { ca, cert, key } = tls;
  const sslmode = sslmodeOf(tls, host);
  if (engine === "postgres") {
    const path = server.schema?.replace(/["'\s]/g, "");
    const schema = path === "public" ? undefined : path;
    return url(engine, { ...server, host }, "host", { schema, sslmode, sslrootcert: ca, sslcert: cert, sslkey: key });
  }
  if (engine === "mysql") return url(engine, { ...server, host }, "socket", { sslmode, ca, cert, key });
  const isSecure = sslmode !== undefined && sslmode !== "prefer";
  const parameters = isSecure ? { sslmode: sslmode === "verify-full" ? undefined : sslmode, ca, cert, key } : {};
  return url(
    isSecure ? "rediss" : "redis",
    { ...server, host, database: server.database ?? "0" },
    "socket",
    parameters,
  );
}

function usualSocket(engine: Engine, { host, port = "3306" }: Server): string | undefined {
  if (engine === "postgres" && host === undefined) return ["/run/postgresql"].find((path) => existsSync(path));
  const isLocalMysql = engine === "mysql" && (host ?? "localhost") === "localhost" && port === "3306";
  return isLocalMysql ? MYSQL_SOCKETS.find((path) => existsSync(path)) : undefined;
}

/** The URL's mode is never weaker than the app's, and never checks more than the app's certificate is known to pass. */
function sslmodeOf({ mode = "", ca, cert }: Tls, host: string): string | undefined {
  const word = mode.toLowerCase().replace("_", "-");
  if (/^verify-(?:full|identity)$/.test(word)) return "verify-full";
  if (word === "verify-ca") return word;
  if (word === "no-verify") return word;
  // An app that turns TLS off has declared plain text. TLS is still used where the server offers it.
  if (/^disabled?$/.test(word)) return LOOPBACK.test(host) || host.startsWith("/") ? undefined : "prefer";
  if (!/^(?:|allow|prefer(?:red)?|required?)$/.test(word)) throw new Unsettled("the TLS mode is not a known one");
  if (ca) return "verify-ca";
  return cert || word.startsWith("require") ? "no-verify" : undefined;
}

/** TLS from a driver's options or a URL's query, under the names of libpq, the MySQL clients and redis-py. */
export function tlsIn(option: (name: string) => string | null | undefined): Tls {
  const first = (...names: string[]): string | undefined =>
    names.map((name) => option(name)).find(Boolean) ?? undefined;
  return {
    mode: first("sslmode", "ssl_mode", "ssl-mode"),
    ca: first("sslrootcert", "ssl_ca", "ssl-ca", "ssl_ca_certs"),
    cert: first("sslcert", "ssl_cert", "ssl-cert", "ssl_certfile"),
    key: first("sslkey", "ssl_key", "ssl-key", "ssl_keyfile"),
  };
}

/** TLS to a Redis whose scheme asks for it, which checks the certificate unless the app says otherwise. */
export function redisTls(
  scheme: string | undefined,
  { verifies = true, ...files }: Tls & { verifies?: boolean } = {},
): Tls {
  return /^(?:rediss|tls|ssl)$/.test(scheme ?? "") ? { ...files, mode: verifies ? "verify-full" : "no-verify" } : {};
}

/** `host`, `host:port`, `[::1]:port`, a bare IPv6 address, `/socket` or `/socket:port`. */
export function hostAndPort(text: string | undefined): Server {
  if (text === undefined) return {};
  const [, bracketed, plain, port] = /^(?:\[(.*)\]|([^:]*))(?::(\d*))?$/.exec(text) ?? [undefined, text];
  return { host: bracketed ?? (plain || undefined), port: port || undefined };
}

/** A URL in an app's settings, taken apart. */
export function parseUrl(text: string, setting: string): Server & { scheme: string; query: URLSearchParams } {
  const parts = /^([\w+]+):\/\/(?:([^:/?]*)(?::([^/?]*))?@)?([^/?]*)([^?]*)(?:\?(.*))?$/.exec(text);
  if (!parts) throw new Unsettled(`${setting} is not a URL`);
  const [scheme = "", user, password, host, path] = parts.slice(1, 6).map((part) => decode(part ?? "", setting));
  const query = new URLSearchParams(parts[6]);
  const server = { scheme, query, user: user || undefined, password: password || query.get("password") || undefined };
  if (/^unix$|\+socket$/.test(scheme)) {
    return { ...server, host: `${host}${path}`, database: query.get("db")?.replace("/", "") };
  }
  return { ...server, ...hostAndPort(host), database: path?.slice(1) || query.get("db") || undefined };
}

function decode(part: string, setting: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new Unsettled(`${setting} has a % that starts no escape`);
  }
}

function url(
  scheme: string,
  { host = "localhost", port, user, password, database }: Server,
  socketParameter: string,
  parameters: Record<string, string | undefined> = {},
): string {
  const encode = (text = ""): string => encodeURIComponent(Buffer.from(text).toString());
  const socket = host.startsWith("/") ? host : undefined;
  const login = user || password ? `${encode(user)}${password ? `:${encode(password)}` : ""}@` : "";
  const name = socket ? "localhost" : host.includes(":") ? `[${host}]` : host;
  if (/[/\\?#@%\s]/.test(name) || !/^\d*$/.test(port ?? "") || !URL.canParse(`${scheme}://${name}:${port ?? ""}`)) {
    throw new Unsettled(`the ${scheme} server's host or port is not a valid one`);
  }
  const query = Object.entries({ [socketParameter]: socket, ...parameters })
    .flatMap(([key, value]) => (value ? [`${key}=${encode(value).replace(/%2[FC]/g, decodeURIComponent)}`] : []))
    .join("&");
  // PostgreSQL names its socket after the port.
  const suffix = port && (!socket || scheme === "postgres") ? `:${port}` : "";
  return `${scheme}://${login}${name}${suffix}/${encode(database)}${query && `?${query}`}`;
}
