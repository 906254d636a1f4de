// Decides whether a connection is encrypted: always where the server offers it, and plain text only to this host or
// where the URL declares it.
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { codeOf, StoreError } from "../model/errors.ts";
import type { Address } from "./address.ts";

/** What a URL asks for. */
export interface Encryption {
  /** The URL's `sslmode`. "auto" is the default: TLS where it is offered, with no check of the certificate. */
  readonly mode: string;
  /** For a connection to this host, which may be one that a Cluster or a sentinel has named. Reads the files. */
  optionsFor(host: string): ConnectionOptions;
  /** Throws unless plain text may go to this host. */
  allowPlainText(host: string): void;
}

/** `implied` is for a URL whose scheme or other options ask for verified TLS. */
export function encryptionOf(address: Address, folder: string, implied = false): Encryption {
  const { name, options } = address;
  const mode = options.get("sslmode") ?? (implied || options.has("ca") ? "verify-full" : "auto");
  const read = (option: string, what: string): string | undefined => {
    const path = options.get(option);
    if (!path || path === "system") return undefined;
    try {
      return readFileSync(resolve(folder, path), "utf8");
    } catch (error) {
      throw new StoreError(`${name}: cannot read the ${what} file that the URL names (${codeOf(error)})`);
    }
  };
  return {
    mode,
    optionsFor: (host) => ({
      host,
      servername: [host, address.host].find((each) => isIP(each) === 0 && !/^[\d.]+$|^\//.test(each)),
      ca: read("ca", "CA"),
      cert: read("cert", "certificate"),
      key: read("key", "key"),
      rejectUnauthorized: mode === "verify-full" || mode === "verify-ca",
      checkServerIdentity(_name, certificate) {
        if (mode !== "verify-full") return undefined;
        // Importing node:tls would slow the start of every command.
        const { checkServerIdentity } = process.getBuiltinModule("node:tls");
        // A hosted Cluster's nodes often share the certificate of the name in the URL.
        const fitsUrl = address.host !== "" && checkServerIdentity(address.host, certificate) === undefined;
        return fitsUrl ? undefined : checkServerIdentity(host, certificate);
      },
    }),
    allowPlainText(host) {
      if (mayBePlain(mode, host)) return;
      throw new StoreError(
        mode === "auto"
          ? `${name}: ${host} offers no TLS, so passwords and session ids would cross the network in plain text. ` +
              "Turn TLS on there, or add sslmode=disable to the URL to allow that"
          : `${name}: it offers no TLS, which the URL asks for`,
      );
    },
  };
}

/** For servers that say whether they offer TLS. `offersNone` knows the driver's error for that. */
export async function connectEncrypted<T>(
  encryption: Encryption,
  host: string,
  connect: (tls?: ConnectionOptions) => Promise<T>,
  offersNone: (error: unknown) => boolean,
): Promise<T> {
  const { mode } = encryption;
  const isSocket = host.startsWith("/");
  if (mode === "disable" || (isSocket && mayBePlain(mode, host))) return connect();
  try {
    return await connect(encryption.optionsFor(host));
  } catch (error) {
    if (!offersNone(error)) throw error;
    encryption.allowPlainText(host);
    return connect();
  }
}

function mayBePlain(mode: string, host: string): boolean {
  const isDeclared = mode === "disable" || mode === "prefer";
  return isDeclared || (mode === "auto" && isThisHost(host));
}

/** A loopback address, or the path of a socket. */
export function isThisHost(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1|\/.*)$/i.test(host);
}
