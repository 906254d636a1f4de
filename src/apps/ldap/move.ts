// Moves a closed entry to another branch. In OpenLDAP a connection that is still bound then stops being "self".

import { listSource, type Query, type Source } from "../../kit/index.ts";
import type { People, Person } from "./people.ts";
import { dnKey, parentOf, rdnOf } from "./values.ts";

export interface Moving {
  /** The name to take where a namesake was moved there before. */
  uniqueRdn(person: Person): string;
  /** Makes the groups name the entry by its new DN. */
  follow?(from: string, to: string): Promise<void>;
  mayMove(person: Person, to: string): Promise<void>;
}

/** `contain` moves the entry too, so it counts as an enabled flag. */
export function moveSource(people: People, { uniqueRdn, follow, mayMove }: Moving): Source[] {
  const { server, branches } = people;
  const { moveTo } = branches;
  if (moveTo === undefined) return [];

  async function newPlaceOf(person: Person): Promise<string> {
    const usual = `${rdnOf(person.dn)},${moveTo}`;
    return (await server.read(usual, [])) ? `${uniqueRdn(person)},${moveTo}` : usual;
  }
  async function move({ dn }: Person, to: string): Promise<void> {
    if (dnKey(dn) === dnKey(to)) return;
    await server.move(dn, to);
    await follow?.(dn, to);
  }
  const inPlace = async (query: Query): Promise<Person[]> =>
    (await people.of(query)).filter((person) => !people.isMoved(person));

  return [
    listSource({
      name: "place",
      kind: "grant",
      enables: true,
      store: server,
      list: async (query) =>
        (await inPlace(query)).map(({ id, dn }) => ({ owner: id, key: "place", label: parentOf(dn), undo: dn })),
      remove: (entries) =>
        people.edit(entries, async (person) => people.isMoved(person) || move(person, await newPlaceOf(person))),
      putBack: async ({ id }, dn) => move(await people.one(id), String(dn)),
      async rehearse() {
        for (const person of await people.samples()) {
          if (!people.isMoved(person)) await mayMove(person, await newPlaceOf(person));
        }
      },
    }),
  ];
}
