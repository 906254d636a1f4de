// Finds the accounts that some people mean in one app.
import { describe, isSameAccount } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { LedgerEntry, Person } from "../../model/journal.ts";
import { extended, uniqueBy } from "../../model/lists.ts";
import { Directory } from "./directory.ts";
import { candidate, type Doubt } from "./doubts.ts";
import { isClosed, type LedgerSubject, withoutTakenNames } from "./ledger.ts";
import { Links, namesOf } from "./links.ts";

export interface Match extends LedgerSubject {
  readonly person: string;
  readonly aliased: boolean;
  /** `link` has it as the person's. */
  readonly linked?: boolean;
}

export interface Refused {
  readonly person: string;
  readonly message: string;
}

/** Who is meant in one app. */
export interface Resolution {
  readonly matches: readonly Match[];
  readonly refused: readonly Refused[];
  readonly notes: readonly string[];
  readonly doubts?: readonly Doubt[];
}

/** Names are compared whole: exactly, then ignoring case, then through the ledger. Two matches are refused. */
export async function resolve(
  app: App,
  people: readonly Person[],
  ledger: readonly LedgerEntry[],
  links = new Links(),
): Promise<Resolution> {
  const aliasesOf = (person: Person): NonNullable<Person["aliases"]> =>
    person.aliases?.filter((alias) => alias.app === app.name) ?? [];
  const aliasValues = (by: "name" | "id"): string[] =>
    people.flatMap(aliasesOf).flatMap((alias) => (alias.by === by ? alias.value : []));
  const names = [...people.flatMap(namesOf), ...aliasValues("name")];
  const ids = aliasValues("id");
  const linkedIds = people.flatMap((person) => links.of(person)).map(({ account }) => account.id);
  const directory = await Directory.load(app, ledger, names, [...ids, ...linkedIds]);

  const matches: Match[] = [];
  const refused: Refused[] = [];
  const notes: string[] = [];
  const doubts: Doubt[] = [];
  const add = (person: Person, aliased: boolean, known: readonly LedgerSubject[]): void => {
    matches.push(...known.map((each) => extended(each, { person: person.name, aliased })));
  };
  const named = (some: readonly string[]): LedgerSubject[] =>
    uniqueBy(
      some.flatMap((name) => directory.named(name)),
      ({ subject }) => subject.id,
    );
  const addOne = (person: Person, aliased: boolean, some: readonly string[], candidates = named(some)): void => {
    if (candidates.length === 1) add(person, aliased, candidates);
    else refused.push({ person: person.name, message: whyNotOne(app, some.join(" or "), candidates) });
  };
  const addById = (person: Person, id: string): void => {
    const known = directory.withId(id);
    const living = named(namesOf(person)).filter(({ subject }) => !subject.deleted && !ids.includes(subject.id));
    // A mistyped id would pass for a deleted account that left nothing behind.
    if (!known.subject.deleted || known.entry || living.length === 0) add(person, true, [known]);
    else refused.push({ person: person.name, message: whyNotDeleted(app, person, id, living) });
  };

  for (const person of people) {
    const aliases = aliasesOf(person);
    const mayBeTheirs = ({ subject }: LedgerSubject): boolean => !links.rulesOut(person, subject);
    const remembered = directory.aliasedTo(person.name).filter(mayBeTheirs);
    for (const { by, value } of aliases) {
      if (by === "id") addById(person, value);
      else addOne(person, true, [value]);
    }
    if (aliases.length > 0) continue;
    const byName = named(namesOf(person)).filter(mayBeTheirs);
    const linked = links.of(person).flatMap(({ same, account }) => {
      const known = directory.withId(account.id);
      return same && isSameAccount(account, known.subject) && mayBeTheirs(known) ? known : [];
    });
    if (linked.some(({ subject }) => !subject.deleted)) {
      add(person, true, remembered);
      matches.push(...linked.map((known) => ({ ...known, person: person.name, aliased: false, linked: true })));
      const others = byName.filter(
        (one) => !one.subject.deleted && ![...linked, ...remembered].some((own) => isSame(own, one)),
      );
      const because = `is named ${person.name}, who is linked to another account here`;
      doubts.push(...others.map(({ subject }) => candidate(app.name, person.name, subject, "same-name", because)));
    } else if (remembered.length > 0) {
      const others = directory
        .named(person.name)
        .filter((one) => mayBeTheirs(one) && !remembered.some((own) => isSame(own, one)));
      if (others.length > 0 && !remembered.some(({ subject, entry }) => isClosed(entry) && !subject.deleted)) {
        refused.push({ person: person.name, message: whyNotOne(app, person.name, [...remembered, ...others]) });
        continue;
      }
      add(person, true, remembered);
      notes.push(
        ...others.map(({ subject }) => `${describe(subject)} is left alone: ${aliasNote(app, person, subject.id)}`),
      );
    } else if (byName.length > 0) addOne(person, false, namesOf(person), byName);
    else notes.push(...directory.reusedNotes(person.name));
  }
  return { matches: await withoutTakenNames(app, uniqueBy(matches, keyOf)), refused, notes, doubts };
}

function keyOf({ subject, person }: Match): string {
  return JSON.stringify([subject.id, person]);
}

function isSame(a: LedgerSubject, b: LedgerSubject): boolean {
  return a.subject.id === b.subject.id;
}

function aliasNote(app: App, { name }: Person, id: string): string {
  return `the ledger knows ${name} under another account here. To mean this one, add --id ${app.name}=${id}.`;
}

function whyNotDeleted(app: App, { name }: Person, id: string, living: readonly LedgerSubject[]): string {
  const list = living.map(({ subject }) => describe(subject)).join(", ");
  return `${app.name} has no account with id ${id}, and "${name}" is ${list}. If you mean a deleted account, give USER as a name that nobody has, such as former-${name}`;
}

function whyNotOne(app: App, name: string, candidates: readonly LedgerSubject[]): string {
  if (candidates.length === 0) return `no account in ${app.name} is named "${name}"`;
  const list = candidates.map(({ subject }) => describe(subject)).join(", ");
  return `"${name}" matches ${candidates.length} accounts in ${app.name}: ${list}. Choose with --id ${app.name}=ID`;
}
