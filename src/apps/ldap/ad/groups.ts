// Active Directory's groups. The primary group is in neither member nor memberOf, and every account must have one.
import * as z from "zod";
import {
  LDAP_RESULT,
  type Listed,
  listSource,
  type Query,
  type Source,
  StoreError,
  uniqueBy,
} from "../../../kit/index.ts";
import { type People, type Person, required } from "../people.ts";
import { dnKey, parentOf, rdnOf } from "../values.ts";
import { mayWrite } from "./rights.ts";

const DOMAIN_USERS = "513";

const undoSchema = z.object({ group: z.string(), primary: z.string().optional() });

interface Membership extends Listed {
  readonly group: string;
  readonly isPrimary?: boolean;
}

export function groupSource(people: People): Source {
  const { server, branches } = people;
  const dnsBySid = new Map<string, string>();

  /** The group with this relative id, in the person's own domain. */
  async function groupOf({ id }: Person, rid: string): Promise<string> {
    const sid = id.replace(/\d+$/, rid);
    const dn =
      dnsBySid.get(sid) ?? (await server.search(branches.root, { attribute: "objectSid", is: sid }, []))[0]?.dn;
    if (dn === undefined) throw new StoreError(`${server.name}: no right to read the group ${sid}`);
    dnsBySid.set(sid, dn);
    return dn;
  }
  const join = (group: string, { dn }: Person): Promise<number> =>
    server.modify(
      group,
      [{ operation: "add", attribute: "member", values: [dn] }],
      LDAP_RESULT.entryExists,
      LDAP_RESULT.valueExists,
    );
  const makePrimary = ({ dn }: Person, rid: string): Promise<number> =>
    server.modify(dn, [{ operation: "replace", attribute: "primaryGroupID", values: [rid] }]);

  async function* list(query: Query): AsyncIterable<Membership> {
    for (const person of await people.of(query, [], ["memberOf"])) {
      const held = (group: string): Membership => ({
        ...{ owner: person.id, key: dnKey(group), label: rdnOf(group).replace(/^\w+=/, "") },
        ...{ group, undo: { group } },
      });
      const primary = required(server, person, "primaryGroupID");
      if (primary !== DOMAIN_USERS) {
        const group = await groupOf(person, primary);
        yield { ...held(group), isPrimary: true, undo: { group, primary } };
      }
      // Either side of the link may be hidden, so a person who is being closed is looked for on both.
      const naming =
        query === "everyone" ? [] : await server.search(branches.root, { attribute: "member", is: person.dn }, []);
      const everybody = dnKey(await groupOf(person, DOMAIN_USERS));
      const groups = uniqueBy([...person.values("memberOf"), ...naming.map(({ dn }) => dn)], dnKey);
      yield* groups.filter((group) => dnKey(group) !== everybody).map(held);
    }
  }

  return listSource<Membership>({
    name: "groups",
    kind: "grant",
    store: server,
    list,
    remove: (entries) =>
      people.edit(entries, async (person) => {
        for (const { group, isPrimary } of entries.filter(({ owner }) => owner === person.id)) {
          if (isPrimary && person.values("primaryGroupID")[0] !== DOMAIN_USERS) {
            await join(await groupOf(person, DOMAIN_USERS), person);
            await makePrimary(person, DOMAIN_USERS);
          }
          // "Unwilling" is the answer for somebody who has left already. The read-back shows if it meant anything else.
          const { unwilling, noSuchValue } = LDAP_RESULT;
          await server.modify(
            group,
            [{ operation: "delete", attribute: "member", values: [person.dn] }],
            unwilling,
            noSuchValue,
          );
        }
      }),
    async putBack({ id }, undo) {
      const { group, primary } = undoSchema.parse(undo);
      const person = await people.one(id);
      if (primary !== undefined && person.values("primaryGroupID")[0] === primary) return;
      await join(group, person);
      if (primary !== undefined) await makePrimary(person, primary);
    },
    async rehearse() {
      for (const { dn } of await people.samples()) await mayWrite(server, dn, "primaryGroupID");
      const isOwnMade = { not: { attribute: "isCriticalSystemObject", is: "TRUE" } };
      const groups = await server.search(branches.root, { and: [{ has: "member" }, isOwnMade] }, []);
      for (const { dn } of uniqueBy(groups, (group) => dnKey(parentOf(group.dn)))) await mayWrite(server, dn, "member");
    },
  });
}
