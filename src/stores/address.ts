// Takes a server's URL apart, and tells a path from a mistyped URL. No message here quotes a password.
import { resolve } from "node:path";
import { Refusal } from "../model/errors.ts";
import { DURATION_HINT, parseDuration } from "../model/time.ts";
import { readUrlOptions } from "./url-options.ts";

export interface Endpoint {
  readonly host: string;
  readonly port?: number;
}

/** A server's URL, taken apart. */
export interface Address extends Endpoint {
  /** For messages: no user and no password. */
  readonly name: string;
  readonly scheme: string;
  readonly user?: string;
  readonly password?: string;
  readonly database?: string;
  readonly options: URLSearchParams;
  /** The `timeout` option: how long one statement or command may take. */
  readonly timeout?: number;
}

// `new URL` rejects postgres://user@/db?host=/run, and reads part of a password with a bare / or ? as the host.
const URL_PARTS = /^([a-z+]+):\/\/(?:([^:/?#]*)(?::([^/?#]*))?@)?([^/?#@]*)(?:\/([^?#@]*))?(?:\?([^#@]*))?$/i;
const ENDPOINT = /^(?:\[([\da-f:.]+)\]|([^\s:,[\]]*))(?::(\d{1,5}))?$/i;
const LOCATING = ["host", "socket", "schema", "master"];
/** A scheme, `user:password@`, or a setting of a connection string. */
const ADDRESS_LIKE = /^\W*[a-z][\w+]+:|:\/\/|:[^/]*@|\b(password|pwd|auth|host|dbname)\s*=/i;

export function parseAddress(url: string, known: readonly string[]): Address {
  const [, scheme, user, password, authority = "", database, query] = URL_PARTS.exec(url.trim()) ?? [];
  if (scheme === undefined) throw malformed();
  const endpoint = parseEndpoint(authority);
  const options = readUrlOptions(scheme, query ?? "", known);
  const located = [...options].filter(([option]) => LOCATING.includes(option));
  // These go into messages, and after a wrong separator they hold the options that follow.
  if ([authority, database ?? "", ...located.map(([, value]) => value)].some((part) => part.includes("=")))
    throw malformed();
  const locating = located.map((pair) => pair.join("="));
  return {
    ...endpoint,
    name: `${scheme}://${authority}${database ? `/${database}` : ""}${locating.length > 0 ? "?" : ""}${locating.join("&")}`,
    scheme: scheme.toLowerCase(),
    user: decode(user) ?? options.get("user") ?? undefined,
    password: decode(password) ?? options.get("password") ?? undefined,
    database: decode(database),
    options,
    timeout: parseTimeout(options.get("timeout")),
  };
}

export function parseEndpoint(text: string): Endpoint {
  const match = ENDPOINT.exec(text);
  if (!match || Number(match[3]) > 65535) throw malformed();
  return { host: match[1] ?? decode(match[2]) ?? "localhost", port: match[3] ? Number(match[3]) : undefined };
}

function parseTimeout(text: string | null): number | undefined {
  if (text === null) return undefined;
  const timeout = parseDuration(text);
  if (!timeout) throw new Refusal(`the URL's timeout must be ${DURATION_HINT}`);
  return timeout;
}

function decode(part: string | undefined): string | undefined {
  try {
    return part ? decodeURIComponent(part) : undefined;
  } catch {
    throw malformed();
  }
}

function malformed(): Refusal {
  return new Refusal(
    "the URL is not of the form scheme://user:password@host:port/database; " +
      "write / ? # % and @ inside a password or an option as %2F %3F %23 %25 and %40",
  );
}

/** The absolute path of a file or folder. A URL in its place would put its password in messages and on the disk. */
export function localPath(folder: string, path: string, expected: string): string {
  if (ADDRESS_LIKE.test(path)) throw new Refusal(`expected ${expected}, but this looks like some other URL`);
  return resolve(folder, path);
}
