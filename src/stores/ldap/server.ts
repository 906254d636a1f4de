// An LDAP server as a store: whole searches, whatever its size limit, and edits that name the results they expect.
import type * as ldapts from "ldapts";
import type { Store } from "../../model/app.ts";
import { Refusal, StoreError } from "../../model/errors.ts";
import { type Address, parseAddress } from "../address.ts";
import { CircuitBreaker, within } from "../circuit-breaker.ts";
import { Queue } from "../queue.ts";
import { type Encryption, encryptionOf } from "../tls.ts";
import { connectLdap, explainLdap, isResult, LDAP_RESULT, type LdapConnection, type LdapLogin } from "./connection.ts";
import { byUuid, compileFilter, type LdapFilter, type Share } from "./filter.ts";

const PAGE = 500;
const BINARY = ["objectSid"];
/** OpenLDAP checks an edit that has this control, and does not make it. */
const NO_OP = "1.3.6.1.4.1.4203.666.5.2";

export interface LdapEntry {
  readonly dn: string;
  /** An attribute that may not be read looks absent. What is not UTF-8 comes as hex. */
  values(attribute: string): string[];
}

export interface LdapChange {
  readonly operation: "add" | "delete" | "replace";
  readonly attribute: string;
  readonly values: readonly string[] | readonly Buffer[];
}

interface Search {
  readonly scope?: "base" | "sub";
  readonly share?: Share;
}

export class LdapServer implements Store {
  readonly name: string;
  readonly #address: Address;
  readonly #encryption: Encryption;
  readonly #login: LdapLogin;
  readonly #breaker: CircuitBreaker;
  /** OpenLDAP keeps one paged search for each connection. */
  readonly #queue = new Queue();
  #connection: LdapConnection | undefined;

  constructor(url: string, folder: string, login: LdapLogin) {
    if (!/^ldaps?:\/\/[^/?@]+\/?(\?|$)/i.test(url.trim())) {
      throw new Refusal("expected ldaps://HOST or ldap://HOST; the base, the login and its password are options");
    }
    this.#address = parseAddress(url, []);
    this.name = this.#address.name;
    this.#encryption = encryptionOf(this.#address, folder, this.#address.scheme === "ldaps");
    this.#login = login;
    this.#breaker = new CircuitBreaker(this.name, { statement: this.#address.timeout });
  }

  transaction<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  async check(): Promise<void> {
    await this.read("", ["objectClass"]);
  }

  async close(): Promise<void> {
    this.#connection?.socket.destroy();
  }

  /** Undefined if there is no such entry, or none that this login may know of. */
  async read(dn: string, attributes: readonly string[]): Promise<LdapEntry | undefined> {
    return (await this.search(dn, { has: "objectClass" }, attributes, { scope: "base" }))[0];
  }

  /** Every match, or an error. Only with the scope "base" may the base be missing. */
  async search(
    base: string,
    filter: LdapFilter,
    attributes: readonly string[],
    how: Search = {},
  ): Promise<LdapEntry[]> {
    const { scope = "sub", share = byUuid() } = how;
    const expected = scope === "base" ? LDAP_RESULT.noSuchEntry : LDAP_RESULT.sizeLimit;
    const found: LdapEntry[] = [];
    const result = await this.#send(`search ${base}`, [expected], async ({ library, client }, inTime) => {
      const options = {
        scope,
        filter: compileFilter(library, share.filters.length > 0 ? { and: [filter, ...share.filters] } : filter),
        attributes: attributes.length > 0 ? [...attributes] : ["1.1"],
        explicitBufferAttributes: BINARY,
      };
      const keep = (page: ldapts.SearchResult): void => void found.push(...page.searchEntries.map(entryOf));
      if (scope === "base") return keep(await inTime(client.search(base, options)));
      const pages = client.searchPaginated(base, { ...options, paged: { pageSize: PAGE } });
      for (let page = await inTime(pages.next()); !page.done; page = await inTime(pages.next())) keep(page.value);
    });
    if (result !== LDAP_RESULT.sizeLimit) return found;

    const parts: LdapEntry[][] = [];
    for (const part of share.split()) parts.push(await this.search(base, filter, attributes, { share: part }));
    if (parts.flat().length > found.length) return parts.flat();
    throw new StoreError(`${this.name}: its size limit cut off a search of ${base}; lift the limit for bindDn`);
  }

  /** Resolves to 0, or to the one of the `expected` results that came. Any other is an error. */
  modify(dn: string, changes: readonly LdapChange[], ...expected: readonly number[]): Promise<number> {
    const doing = `change ${[...new Set(changes.map(({ attribute }) => attribute))].join(", ")} of ${dn}`;
    return this.#send(doing, expected, ({ library: { Attribute, Change }, client }, inTime) => {
      const compiled = changes.map(({ operation, attribute: type, values }) => {
        const modification = new Attribute({ type, values: values.map((value) => Buffer.from(value)) });
        return new Change({ operation, modification });
      });
      return inTime(client.modify(dn, compiled));
    });
  }

  async move(dn: string, to: string, { onlyTry = false } = {}): Promise<void> {
    await this.#send(`move ${dn} to ${to}`, [LDAP_RESULT.noOperation], ({ library, client }, inTime) => {
      class NoOp extends library.Control {}
      return inTime(client.modifyDN(dn, to, onlyTry ? new NoOp(NO_OP, { critical: true }) : undefined));
    });
  }

  #send(
    doing: string,
    expected: readonly number[],
    work: (connection: LdapConnection, inTime: <T>(request: Promise<T>) => Promise<T>) => Promise<void>,
  ): Promise<number> {
    return this.#queue.run(async () => {
      const timeouts = this.#breaker.timeouts();
      try {
        if (!this.#connection?.socket.writable) {
          this.#connection = await connectLdap(this.#address, this.#encryption, this.#login, timeouts.connect);
        }
        const { socket } = this.#connection;
        await work(this.#connection, (request) => within(timeouts.statement, request, () => socket.destroy()));
        return 0;
      } catch (error) {
        const result = expected.find((code) => isResult(error, code));
        if (result === undefined) throw this.#breaker.failed(error, (cause) => explainLdap(cause, doing));
        return result;
      }
    });
  }
}

function entryOf({ dn, ...attributes }: ldapts.Entry): LdapEntry {
  const byName = new Map<string, string[]>();
  for (const [description, values] of Object.entries(attributes)) {
    // Active Directory sends a long list in ranges.
    if (/;range=/i.test(description)) throw new Error(`${dn} has more values than the server sends at once`);
    const name = description.toLowerCase().replace(/;.*/, "");
    const texts = [values].flat().map((value) => (typeof value === "string" ? value : value.toString("hex")));
    byName.set(name, [...(byName.get(name) ?? []), ...texts]);
  }
  return { dn, values: (attribute) => byName.get(attribute.toLowerCase()) ?? [] };
}
