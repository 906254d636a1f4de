// Tells whose a DN is, as a group or a connection gives it. It may be the one that an entry had before it was moved.
import { groupBy } from "../../../kit/index.ts";
import type { People, Person } from "../people.ts";
import { dnKey, rdnOf } from "../values.ts";

export interface DnOwner {
  readonly person: Person;
  /** No entry has this DN any more. */
  readonly isFormer: boolean;
}

export function uniqueRdn({ id, dn }: Person): string {
  return `description=${id}+${rdnOf(dn)}`;
}

export function dnOwners(people: People, among: readonly Person[]): (dn: string) => Promise<DnOwner[]> {
  const byDn = new Map(among.map((person) => [dnKey(person.dn), person]));
  const movedByRdn = groupBy(
    among.filter((person) => people.isMoved(person)),
    ({ id, dn }) => dnKey(rdnOf(dn).replace(`description=${id}+`, "").replace(`+description=${id}`, "")),
  );
  return async (dn) => {
    const person = byDn.get(dnKey(dn));
    if (person) return [{ person, isFormer: false }];
    const namesakes = movedByRdn.get(dnKey(rdnOf(dn)));
    if (!namesakes || (await people.server.read(dn, []))) return [];
    return namesakes.map((moved) => ({ person: moved, isFormer: true }));
  };
}
