// One bound connection to an LDAP server, encrypted by the same rules as every other store.
import { connect, type Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import type * as ldapts from "ldapts";
import { codeOf, messageOf } from "../../model/errors.ts";
import type { Address } from "../address.ts";
import { type Failure, within } from "../circuit-breaker.ts";
import { connectEncrypted, type Encryption } from "../tls.ts";

export interface LdapLogin {
  readonly dn: string;
  readonly password: string;
}

export interface LdapConnection {
  readonly library: typeof ldapts;
  readonly client: ldapts.Client;
  readonly socket: Socket;
}

/** Result codes, from RFC 4511. `noOperation` is OpenLDAP's answer to an edit that was only tried. */
export const LDAP_RESULT = {
  protocolError: 2,
  sizeLimit: 4,
  strongerAuthRequired: 8,
  referral: 10,
  noSuchValue: 16,
  valueExists: 20,
  noSuchEntry: 32,
  invalidCredentials: 49,
  noRight: 50,
  unavailable: 52,
  unwilling: 53,
  classViolation: 65,
  entryExists: 68,
  noOperation: 0x410e,
} as const;

export function isResult(error: unknown, ...codes: readonly number[]): boolean {
  return codes.includes(Number(codeOf(error)));
}

export async function connectLdap(
  address: Address,
  encryption: Encryption,
  login: LdapLogin,
  timeout: number,
): Promise<LdapConnection> {
  const library = await import("ldapts");
  const { host, scheme, port = scheme === "ldaps" ? 636 : 389 } = address;

  async function open(tls?: ConnectionOptions): Promise<LdapConnection> {
    const isSecureAtOnce = tls !== undefined && scheme === "ldaps";
    const socket = isSecureAtOnce ? (await import("node:tls")).connect({ ...tls, port }) : connect(port, host);
    // Left to itself, the library replaces a lost connection with an anonymous one, which is shown nothing.
    const unused = [socket];
    const createConnection = (): Socket => {
      const only = unused.pop();
      if (!only) throw new Error("the connection was lost");
      return only;
    };
    const client = new library.Client({ url: "ldap://localhost", createConnection });
    const signIn = async (): Promise<LdapConnection> => {
      await new Promise((resolve, reject) =>
        socket.once(isSecureAtOnce ? "secureConnect" : "connect", resolve).once("error", reject),
      );
      if (tls && !isSecureAtOnce) {
        await client.startTLS({ ...tls }).catch((error: unknown) => {
          const { protocolError, unavailable, unwilling } = LDAP_RESULT;
          throw isResult(error, protocolError, unavailable, unwilling) ? new NoTls() : error;
        });
      }
      await client.bind(login.dn, login.password);
      return { library, client, socket };
    };
    return within(timeout, signIn(), () => socket.destroy()).catch((error: unknown) => {
      socket.destroy();
      throw error;
    });
  }

  if (scheme === "ldaps") return open(encryption.optionsFor(host));
  return connectEncrypted(encryption, host, open, (error) => error instanceof NoTls);
}

class NoTls extends Error {}

/** `doing` ends the sentence "could not …". */
export function explainLdap(error: unknown, doing: string): Failure | undefined {
  if (Number.isNaN(Number(codeOf(error)))) return undefined;
  const { invalidCredentials, strongerAuthRequired, noRight, referral } = LDAP_RESULT;
  if (isResult(error, invalidCredentials)) return { reason: "bindDn and bindPassword were not accepted" };
  if (isResult(error, strongerAuthRequired)) return { reason: "it takes a password only over TLS" };
  if (isResult(error, noRight)) return { kind: "withheld", reason: `no right to ${doing}` };
  if (isResult(error, referral)) return { reason: `could not ${doing}: it refers to another server; use the primary` };
  const said = messageOf(error).replace(/\s*Code: 0x\w+$/, "");
  return { reason: `could not ${doing}: ${said} (result ${codeOf(error)})` };
}
