// What `link` adds to a name, for the commands that read the journal alone.
import { allNames, fold } from "../../model/account.ts";
import type { Link } from "../../model/journal.ts";
import { groupBy, unique } from "../../model/lists.ts";

/** Gives the links of whoever has these names: those under the names, and under the one person whose account has one. */
export function linksByName(links: readonly Link[]): (names: readonly string[]) => Link[] {
  const byPerson = groupBy(links, ({ person }) => fold(person));
  const byAccountName = groupBy(
    links.flatMap(({ same, person, account }) =>
      same ? allNames(account).map((name) => ({ name: fold(name), person: fold(person) })) : [],
    ),
    ({ name }) => name,
  );
  return (names) => {
    const owners = names.flatMap((name) => {
      const people = unique(byAccountName.get(fold(name))?.map(({ person }) => person) ?? []);
      return people.length === 1 ? people : [];
    });
    return unique([...names.map(fold), ...owners]).flatMap((name) => byPerson.get(name) ?? []);
  };
}

export function isAbout({ app, account }: Link, other: { app?: string; account?: { id: string } | null }): boolean {
  return app === other.app && account.id === other.account?.id;
}
