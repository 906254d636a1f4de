// OpenLDAP's groups, which name a member by DN or by login name. They are read themselves, since memberOf shows few.
import * as z from "zod";
import {
  fold,
  groupBy,
  LDAP_RESULT,
  type LdapChange,
  type LdapEntry,
  type LdapFilter,
  type LdapServer,
  type Listed,
  listSource,
  matchingAny,
  type Query,
  type Source,
  uniqueBy,
} from "../../../kit/index.ts";
import { isSearchable, tryWriting } from "../attributes.ts";
import { noRightToRead, type People, type Person } from "../people.ts";
import { dnKey, parentOf, rdnOf, timeOf } from "../values.ts";
import { dnOwners } from "./owners.ts";

const BY_DN = ["member", "uniqueMember", "roleOccupant"];
const BY_NAME = "memberUid";
const CLASSES: Readonly<Record<string, string>> = {
  member: "groupOfNames",
  uniqueMember: "groupOfUniqueNames",
  roleOccupant: "organizationalRole",
  memberUid: "posixGroup",
};
/** Stands in a group whose class does not allow it to be empty. */
const NOBODY = "";

const undoSchema = z.object({ group: z.string(), attribute: z.string(), name: z.string().optional() });

interface Membership extends Listed {
  readonly group: string;
  readonly attribute: string;
  readonly value: string;
}

export class Groups {
  readonly #server: LdapServer;
  readonly #root: string;
  /** Those of the member attributes that the schema has. */
  readonly #attributes: readonly string[];

  constructor(server: LdapServer, root: string, known: ReadonlySet<string>) {
    this.#server = server;
    this.#root = root;
    this.#attributes = Object.keys(CLASSES).filter((attribute) => known.has(attribute.toLowerCase()));
  }

  /** Selects the direct members of the groups with these names. */
  async membersOf(names: readonly string[]): Promise<LdapFilter> {
    const groups = await this.#server.search(this.#root, matchingAny(["cn"], names), this.#attributes);
    const values = (attributes: readonly string[]): string[] =>
      groups.flatMap((group) => attributes.flatMap((attribute) => group.values(attribute)));
    // The empty DN is nobody's, and keeps the list from being empty.
    const byName = values([BY_NAME]).map((is) => ({ attribute: "uid", is }));
    return { or: [matchingAny(["entryDN"], [NOBODY, ...values(BY_DN)]), ...byName] };
  }

  naming(dn: string): Promise<LdapEntry[]> {
    return this.#server.search(this.#root, matchingAny(BY_DN, [dn]), BY_DN);
  }

  /** A group keeps the DN that it was given, and whoever is bound under that DN keeps the group's rights. */
  async follow(from: string, to: string): Promise<void> {
    for (const group of await this.naming(from)) {
      const naming = BY_DN.filter((attribute) => group.values(attribute).some((dn) => dnKey(dn) === dnKey(from)));
      for (const attribute of naming) {
        await this.#add(group.dn, attribute, to);
        await this.#remove(group.dn, attribute, from);
      }
    }
  }

  source(people: People): Source {
    return listSource<Membership>({
      name: "groups",
      kind: "grant",
      store: this.#server,
      slow: true,
      list: (query) => this.#memberships(people, query),
      remove: async (entries) => {
        for (const { group, attribute, value } of entries) await this.#remove(group, attribute, value);
      },
      putBack: async ({ id }, undo) => {
        const { group, attribute, name } = undoSchema.parse(undo);
        await this.#add(group, attribute, name ?? (await people.one(id)).dn);
      },
      rehearse: async () => {
        for (const attribute of this.#attributes) {
          const samples = uniqueBy(await this.#holding(attribute), ({ dn }) => dnKey(parentOf(dn)));
          for (const { dn } of samples) await tryWriting(this.#server, dn, attribute, "cn=nobody at all");
        }
      },
    });
  }

  async *#memberships(people: People, query: Query): AsyncIterable<Membership> {
    const among = await people.of(query, [], ["memberOf"]);
    const [byDn, byName] = [dnOwners(people, among), await nameOwners(people, among)];
    const seen = new Set<string>();
    for (const attribute of this.#attributes) {
      for (const { dn: group, values } of await this.#holding(attribute)) {
        seen.add(dnKey(group));
        const place = {
          group,
          attribute,
          key: `${attribute} ${dnKey(group)}`,
          label: rdnOf(group).replace(/^\w+=/, ""),
        };
        for (const value of values(attribute)) {
          if (attribute === BY_NAME) {
            const undo = { group, attribute, name: value };
            for (const owner of byName(value)) yield { ...place, ...owner, key: `${place.key} ${value}`, value, undo };
            continue;
          }
          // A DN that no entry has may have been a namesake's, so it is given back only as it was.
          for (const { person, isFormer } of await byDn(value)) {
            yield { ...place, owner: person.id, value, undo: { group, attribute, ...(isFormer && { name: value }) } };
          }
        }
      }
    }
    for (const group of new Set(among.flatMap((person) => person.values("memberOf")))) {
      const isHidden = !seen.has(dnKey(group)) && !(await this.#server.read(group, []));
      if (isHidden) throw noRightToRead(this.#server, "the members", group);
    }
  }

  /** The groups that have this attribute, with its values. Throws if one hides them. */
  async #holding(attribute: string): Promise<LdapEntry[]> {
    const search = (filter: LdapFilter, attributes: string[] = []): Promise<LdapEntry[]> =>
      this.#server.search(this.#root, filter, attributes);
    const ofClass = { attribute: "objectClass", is: CLASSES[attribute] ?? "" };
    const searchable = new Set((await search({ and: [ofClass, isSearchable(attribute)] })).map(({ dn }) => dn));
    const groups = await search({ has: attribute }, [attribute]);
    const hidden =
      (await search(ofClass)).find(({ dn }) => !searchable.has(dn)) ??
      groups.find((group) => group.values(attribute).length === 0);
    if (hidden) throw noRightToRead(this.#server, attribute, hidden.dn);
    return groups;
  }

  async #remove(group: string, attribute: string, value: string): Promise<void> {
    const { noSuchValue, noSuchEntry, classViolation } = LDAP_RESULT;
    const removal: LdapChange = { operation: "delete", attribute, values: [value] };
    const isLastMember =
      (await this.#server.modify(group, [removal], noSuchValue, noSuchEntry, classViolation)) === classViolation;
    if (isLastMember) await this.#server.modify(group, [{ operation: "add", attribute, values: [NOBODY] }, removal]);
  }

  async #add(group: string, attribute: string, value: string): Promise<void> {
    const { valueExists, noSuchValue } = LDAP_RESULT;
    await this.#server.modify(group, [{ operation: "add", attribute, values: [value] }], valueExists);
    if (attribute === BY_NAME) return;
    await this.#server.modify(group, [{ operation: "delete", attribute, values: [NOBODY] }], noSuchValue);
  }
}

/**
 * Whose a memberUid is. It is compared exactly, as the server does. People may be able to add a colleague's uid to their
 * own entry, so a shared one belongs to the entry that is named by it, or else is left in place.
 */
async function nameOwners(
  people: People,
  among: readonly Person[],
): Promise<(uid: string) => Pick<Listed, "owner" | "kept">[]> {
  const holders = await people.having(
    ["uid"],
    among.flatMap((person) => person.values("uid")),
  );
  const pairs = holders.flatMap((person) => person.values("uid").map((uid) => ({ uid, person })));
  const byUid = groupBy(pairs, ({ uid }) => uid);
  return (uid) => {
    const all = byUid.get(uid)?.map(({ person }) => person) ?? [];
    const named = all.filter(({ dn }) => dnKey(rdnOf(dn)).endsWith(dnKey(`uid=${uid}`)));
    const claimants = named.length > 0 ? named : all;
    // A login name that was given out again is the newcomer's, also once both have left.
    const inUse = claimants.filter((person) => !people.isMoved(person));
    const candidates = inUse.length > 0 ? inUse : claimants.toSorted(byArrival).slice(-1);
    const kept = {
      code: `shared-uid/${fold(uid).replace(/[^\w.-]+/g, "-")}`,
      summary: `Groups list the login name ${uid}, which ${candidates.length} entries have. It was left in them.`,
      remedy: "Remove the uid from the entry whose it is not, and run this again.",
    };
    return candidates.map(({ id }) => ({ owner: id, kept: candidates.length > 1 ? kept : undefined }));
  };
}

/** Within one second, the longer DN is that of the namesake who was moved later. */
function byArrival(a: Person, b: Person): number {
  const createdAt = ({ values }: Person): number => timeOf(values("createTimestamp")[0]) ?? 0;
  return createdAt(a) - createdAt(b) || a.dn.length - b.dn.length;
}
