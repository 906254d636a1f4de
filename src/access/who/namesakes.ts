// Accounts that share a login name and have different addresses may be two people's.
import { answersTo, describeFully, fold, type Identity, isAddress } from "../../model/account.ts";
import type { Person } from "../../model/journal.ts";
import { groupBy } from "../../model/lists.ts";
import { quoted } from "../../model/shell.ts";
import { type AppPlan, matchesOf, setAside } from "./app-plan.ts";
import { candidate, linkArgument } from "./doubts.ts";
import { isClosed } from "./ledger.ts";
import { namesOf } from "./links.ts";
import type { Match } from "./resolve.ts";

/**
 * What a command does about namesakes. Where one of them is known to be meant, the others are candidates; otherwise
 * "refuse" refuses and "show" keeps all. "take-all" keeps all in either case. "as-closed" refuses unless one run closed them.
 */
export type Namesakes = "refuse" | "show" | "take-all" | "as-closed";

/** An account in another app that is already taken to be the person's. */
export interface Settled {
  readonly person: string;
  readonly subject: Identity;
}

type Placed = Match & { readonly app: string };

export function weighNamesakes(
  plans: readonly AppPlan[],
  people: readonly Person[],
  policy: Namesakes,
  settled: readonly Settled[] = [],
): AppPlan[] {
  const placed = plans.flatMap((plan) => matchesOf(plan).map((match): Placed => ({ ...match, app: plan.name })));
  const byPerson = groupBy(placed, ({ person }) => person);
  const settledOf = groupBy(settled, ({ person }) => fold(person));
  const findings = new Map(
    people.map((person) => [
      person.name,
      compare(person, byPerson.get(person.name) ?? [], settledOf.get(fold(person.name)) ?? [], policy),
    ]),
  );
  return plans.map((plan) => {
    const here = matchesOf(plan).flatMap((match) => {
      const finding = findings.get(match.person);
      const isDoubtful = finding?.doubtful.some(({ app, subject }) => app === plan.name && subject === match.subject);
      return finding && isDoubtful ? { match, ...finding } : [];
    });
    const kept = here.filter(({ hasAnchor }) => policy === "take-all" || (policy === "show" && !hasAnchor));
    const aside = here.filter((each) => !kept.includes(each));
    const doubts = aside.map(({ match: { person, subject } }) =>
      candidate(plan.name, person, subject, "same-name", `has the login name given for ${person} but another address`),
    );
    const next = setAside(plan, doubts);
    const refused = aside.flatMap(({ match: { person }, hasAnchor, doubtful }) =>
      hasAnchor ? [] : { person, message: choices(person, doubtful) },
    );
    const notes = kept.map(({ match }) => keptNote(plan.name, match));
    return { ...next, refused: [...next.refused, ...refused], notes: [...next.notes, ...notes] };
  });
}

/** With an anchor, some address is known to be the person's, and `doubtful` are the accounts that do not lead to it. */
function compare(
  person: Person,
  matches: readonly Placed[],
  settled: readonly Settled[],
  policy: Namesakes,
): { doubtful: Placed[]; hasAnchor: boolean } {
  const given = namesOf(person);
  const addresses = given.filter(isAddress);
  const hasGivenName = ({ subject }: Settled): boolean => given.some((name) => answersTo(subject, name));
  const wasOffboarded = ({ entry }: Match): boolean => isClosed(entry) && entry?.mode === "offboard";
  const isCertain = (match: Match): boolean =>
    match.aliased ||
    match.linked === true ||
    addresses.some((address) => answersTo(match.subject, address)) ||
    (policy !== "as-closed" && wasOffboarded(match));
  const relevant = matches.filter((match) => hasGivenName(match) && (policy !== "as-closed" || match.entry));
  const anchors = [...relevant.filter(isCertain), ...settled.filter(hasGivenName)];
  const known = [...addresses, ...anchors.flatMap(({ subject }) => subject.emails)];
  const uncertain = relevant.filter((match) => !isCertain(match) && match.subject.emails.length > 0);
  const closedTogether = (a: Match, b: Match): boolean => policy === "as-closed" && a.entry?.run === b.entry?.run;

  if (known.length > 0) {
    const rest = uncertain.filter((match) => !relevant.some((each) => isCertain(each) && closedTogether(each, match)));
    // Nothing that `restore` prints would show a candidate, so it refuses instead.
    return { doubtful: unconnected(rest, known), hasAnchor: policy !== "as-closed" };
  }
  const [first, ...others] = uncertain;
  const apart = first ? unconnected(others, first.subject.emails).filter((each) => !closedTogether(first, each)) : [];
  return { doubtful: apart.length > 0 ? uncertain : [], hasAnchor: false };
}

/** Those that share no address with these, directly or through one another. */
function unconnected(matches: readonly Placed[], addresses: readonly string[]): Placed[] {
  const known = new Set(addresses.map(fold));
  const joined = matches.filter(({ subject }) => subject.emails.some((email) => known.has(fold(email))));
  const rest = matches.filter((match) => !joined.includes(match));
  const further = joined.flatMap(({ subject }) => subject.emails);
  return joined.length > 0 ? unconnected(rest, further) : rest;
}

function choices(person: string, namesakes: readonly Placed[]): string {
  const link = `sessctl link ${quoted(person)}`;
  const named = namesakes.map(({ app, subject }) => linkArgument(app, subject));
  return [
    `"${person}" may be more than one person: ${namesakes.map(({ app, subject }) => `${describeFully(subject)} in ${app}`).join(", ")}.`,
    `If all are one person's: ${link} ${named.join(" ")}`,
    ...named.map((account) => `If this one is somebody else's: ${link} --not ${account}`),
  ].join("\n");
}

function keptNote(app: string, { person, subject }: Match): string {
  return `${describeFully(subject)} is included, although the accounts named ${person} have different addresses and may be different people's. To leave it out from now on: sessctl link ${quoted(person)} --not ${linkArgument(app, subject)}`;
}
