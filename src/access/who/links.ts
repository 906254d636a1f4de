// The journal's answers to "is this account theirs?".
import { allNames, fold, type Identity, identityOf, isAddress, isSameAccount } from "../../model/account.ts";
import { log, type RunEnv } from "../../model/env.ts";
import type { Link, Person } from "../../model/journal.ts";
import { groupBy, unique, uniqueBy } from "../../model/lists.ts";

/** One app's links. Of two answers about one person and account, the later counts. */
export class Links {
  readonly #byPerson: Map<string, Link[]>;
  readonly #byId: Map<string, Link[]>;

  constructor(all: readonly Link[] = []) {
    const links = uniqueBy(all, linkKey);
    this.#byPerson = groupBy(links, ({ person }) => fold(person));
    this.#byId = groupBy(links, ({ account }) => account.id);
  }

  /** The login name in a row may be a namesake's, so it leads to no link by itself. */
  of({ name, otherNames = [], linkedAs = [] }: Person): Link[] {
    const names = unique([name, ...otherNames.filter(isAddress), ...linkedAs].map(fold));
    return names.flatMap((each) => this.#byPerson.get(each) ?? []);
  }

  rulesOut(person: Person, account: Identity): boolean {
    return this.of(person).some((link) => !link.same && isSameAccount(link.account, account));
  }

  /** Its own names, less those of a person whose it is not, and the names of the people whose it is. */
  namesFor(account: Identity): string[] {
    return [...allNames(account).filter((name) => !this.rulesOut({ name }, account)), ...this.ownersOf(account)];
  }

  /** The names under which this account is filed as somebody's own. */
  ownersOf(account: Identity): string[] {
    const links = this.#byId.get(account.id) ?? [];
    return links.flatMap((link) => (link.same && isSameAccount(link.account, account) ? link.person : []));
  }
}

export function namesOf({ name, otherNames = [] }: Person): string[] {
  return [name, ...otherNames];
}

export function linkOf(app: string, person: string, account: Identity, same: boolean): Link {
  return { app, person, account: identityOf(account), same };
}

export function linkKey({ person, account }: Link): string {
  return JSON.stringify([fold(person), account.id]);
}

export async function writeLinks(
  env: RunEnv,
  links: readonly Link[],
  event: "link.kept" | "link.forgotten",
): Promise<void> {
  if (links.length === 0) return;
  await env.journal.write(async (journal) => {
    for (const link of links) {
      const { app, person, account, same } = link;
      await (event === "link.kept"
        ? journal.links.put(app, linkKey(link), link)
        : journal.links.drop(app, linkKey(link)));
      await log(journal, env, { event, app, person, data: { linked: account, same } });
    }
  });
}
