import { existsSync } from "node:fs";
import { Unsettled } from "../found-settings.ts";

export interface Server {
  /** A name, an address, or the path of a socket. */
  readonly host?: string;
  readonly port?: string;
  readonly user?: string;
  readonly password?: string;
  readonly database?: string;
}

/** Where distributions put the socket that MySQL's own clients take "localhost" to mean. */
const MYSQL_SOCKETS = ["/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/tmp/mysql.sock"];

export function mysqlUrl(server: Server): string {
  const local = (server.host ?? "localhost") === "localhost" && (server.port ?? "3306") === "3306";
  const socket = local ? MYSQL_SOCKETS.find((path) => existsSync(path)) : undefined;
  return url("mysql", { ...server, host: socket ?? server.host }, "socket");
}

export function postgresUrl(server: Server, parameters: { schema?: string; sslmode?: string }): string {
  const schema = parameters.schema?.split(",")[0]?.trim();
  const host = server.host ?? (existsSync("/run/postgresql") ? "/run/postgresql" : undefined);
  return url("postgres", { ...server, host }, "host", {
    schema: schema === "public" ? undefined : schema,
    sslmode: parameters.sslmode === "prefer" ? undefined : parameters.sslmode,
  });
}

export function redisUrl(server: Server, { tls = false } = {}): string {
  return url(tls ? "rediss" : "redis", { ...server, database: server.database ?? "0" }, "socket");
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
    .flatMap(([key, value]) => (value ? [`${key}=${encode(value).replaceAll("%2F", "/")}`] : []))
    .join("&");
  // PostgreSQL names its socket after the port.
  const suffix = port && (!socket || scheme === "postgres") ? `:${port}` : "";
  return `${scheme}://${login}${name}${suffix}/${encode(database)}${query && `?${query}`}`;
}
