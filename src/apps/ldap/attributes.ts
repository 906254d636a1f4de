// Attributes of a person's own entry: reading them for certain, and removing those that are credentials.
import {
  groupBy,
  LDAP_RESULT,
  type LdapChange,
  type LdapFilter,
  type LdapServer,
  listSource,
  type Query,
  type Remark,
  type Source,
} from "../../kit/index.ts";
import { noRightToRead, type People, type Person } from "./people.ts";

/** True of an entry whether it has the attribute or not, but OpenLDAP says so only to those who may search it. */
export function isSearchable(attribute: string): LdapFilter {
  return { or: [{ has: attribute }, { not: { has: attribute } }] };
}

/** The people who have the attribute, with its values. An attribute that may not be read looks absent, so that throws. */
export async function holdersOf(people: People, query: Query, attribute: string): Promise<Person[]> {
  const searchable = new Set((await people.of(query, [isSearchable(attribute)])).map(({ id }) => id));
  const holders = await people.of(query, [{ has: attribute }], [attribute]);
  const hidden =
    (await people.of(query)).find(({ id }) => !searchable.has(id)) ??
    holders.find((person) => person.values(attribute).length === 0);
  if (hidden) throw noRightToRead(people.server, attribute, hidden.dn);
  return holders;
}

/** Deletes a value that is not there. OpenLDAP checks the right first, so this throws without it. */
export async function tryWriting(server: LdapServer, dn: string, attribute: string, absent: string): Promise<void> {
  await server.modify(dn, [{ operation: "delete", attribute, values: [absent] }], LDAP_RESULT.noSuchValue);
}

interface Credentials extends Pick<Source, "name" | "kind"> {
  readonly attributes: readonly string[];
  /** What outlives the removal of this person's values. */
  leaves?(person: Person): Remark | undefined;
  /** Throws unless the attribute of this person may be written. */
  mayWrite(person: Person, attribute: string): Promise<void>;
}

/** Removes every value. Any text in a password's place, even "!", would be the new password. */
export function credentialSource(people: People, { attributes, leaves, mayWrite, ...traits }: Credentials): Source {
  const { server } = people;
  const marks = { keys: "reusable", publicKey: traits.kind === "token" } as const;
  return listSource({
    ...traits,
    store: server,
    async *list(query) {
      for (const attribute of attributes) {
        for (const person of await holdersOf(people, query, attribute)) {
          const values = person.values(attribute);
          for (const key of values) {
            const label = attribute === "sshPublicKey" ? sshLabel(key) : attribute;
            yield { owner: person.id, key, label, attribute, among: values.length, leaves: leaves?.(person), ...marks };
          }
        }
      }
    },
    remove: (entries) =>
      people.edit(entries, async ({ id, dn }) => {
        const own = entries.filter(({ owner }) => owner === id);
        for (const [attribute, taken] of groupBy(own, (entry) => entry.attribute)) {
          // `revoke` may take one value and leave the others.
          const change: LdapChange = taken.some(({ among }) => among > taken.length)
            ? { operation: "delete", attribute, values: taken.map(({ key }) => key) }
            : { operation: "replace", attribute, values: [] };
          await server.modify(dn, [change], LDAP_RESULT.noSuchValue);
        }
      }),
    async rehearse() {
      for (const person of await people.samples())
        for (const attribute of attributes) await mayWrite(person, attribute);
    },
  });
}

/** A key's type and comment. */
function sshLabel(key: string): string {
  return key
    .replace(/ AAAA\S+/, "")
    .trim()
    .slice(0, 80);
}
