import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { codeOf, Refusal, StoreError } from "../model/errors.ts";
import { DURATION_HINT, parseDuration } from "../model/time.ts";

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
/** Apps put these in their own URLs. None of them changes which data is reached. */
const IGNORED = ["application_name", "charset", "connect_timeout", "connection_limit", "pool_timeout", "serverVersion"];
const LOCATING = ["host", "socket", "schema", "master"];

export function parseAddress(url: string, known: readonly string[]): Address {
  const [, scheme, user, password, authority = "", database, query] = URL_PARTS.exec(url.trim()) ?? [];
  if (scheme === undefined) throw malformed();
  const endpoint = parseEndpoint(authority);
  const options = new URLSearchParams(query);
  const allowed = [...known, "timeout"];
  if ([...options.keys()].some((option) => !allowed.includes(option) && !IGNORED.includes(option))) {
    throw new Refusal(`the ${scheme} URL has an unknown option; it takes ${allowed.join(", ")}`);
  }
  const locating = [...options].filter(([option]) => LOCATING.includes(option)).map((pair) => pair.join("="));
  return {
    ...endpoint,
    name: `${scheme}://${authority}${database ? `/${database}` : ""}${locating.length > 0 ? "?" : ""}${locating.join("&")}`,
    scheme: scheme.toLowerCase(),
    user: decode(user),
    password: decode(password),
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

const TLS_MODES = ["disable", "require", "verify-full", "verify-ca", "no-verify"];

/** Checks the TLS options now, and gives a function that reads the CA when it is time to connect. */
export function tlsOf(
  address: Address,
  folder: string,
  { caOption, implied = false }: { caOption: string; implied?: boolean },
): (() => ConnectionOptions) | undefined {
  const ca = address.options.get(caOption);
  const mode = address.options.get("sslmode") ?? (implied || ca ? "verify-full" : "disable");
  if (!TLS_MODES.includes(mode)) throw new Refusal(`${address.name}: sslmode must be one of ${TLS_MODES.join(", ")}`);
  if (mode === "disable") return undefined;
  return () => ({
    ca: ca && ca !== "system" ? readCa(address, resolve(folder, ca)) : undefined,
    rejectUnauthorized: mode !== "no-verify",
    // Importing node:tls would slow the start of every command.
    checkServerIdentity:
      mode === "verify-ca" ? () => undefined : process.getBuiltinModule("node:tls").checkServerIdentity,
  });
}

function readCa(address: Address, path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new StoreError(`${address.name}: cannot read the CA file ${path} (${codeOf(error)})`);
  }
}
