// The second round of look-ups: the names and addresses of the accounts found, in every app.
// Anybody can type somebody else's address into their profile, so what it finds is reported and never followed.
import {
  type Account,
  allNames,
  answersTo,
  fold,
  type Identity,
  isAddress,
  isSameAccount,
} from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import type { LedgerEntry, Person } from "../../model/journal.ts";
import { groupBy, unique, uniqueBy } from "../../model/lists.ts";
import { type AppPlan, matchesOf } from "./app-plan.ts";
import { candidate, type Doubt, notAsked, notClosed } from "./doubts.ts";
import { isClosed } from "./ledger.ts";
import { Links, namesOf } from "./links.ts";

/** All that the first round has shown of one person. */
interface Trail {
  readonly person: Person;
  readonly logins: readonly string[];
  readonly addresses: readonly string[];
  /** The apps in which they have an account, each with the login names of theirs that this account does not have now. */
  readonly apps: ReadonlyMap<string, readonly string[]>;
  /** When the last of their accounts was closed. Missing if one is not. */
  readonly closedAt?: number;
}

/** Adds the doubts that it finds to each plan. `elsewhere` are closed accounts in apps that have no plan. */
export async function secondRound(
  env: Env,
  plans: readonly AppPlan[],
  people: readonly Person[],
  elsewhere: readonly LedgerEntry[] = [],
): Promise<AppPlan[]> {
  if (elsewhere.length === 0 && plans.every(({ matches }) => matches.length === 0)) return [...plans];
  const stored = groupBy(await env.journal.links.list(), ({ app }) => app);
  const links = new Map([...stored].map(([app, own]) => [app, new Links(own)]));
  for (const plan of plans) if (plan.links) links.set(plan.name, plan.links);
  const trails = trailsOf(plans, people, elsewhere, links);
  const closedAt = new Map(trails.map((trail) => [trail.person.name, trail.closedAt]));
  return Promise.all(
    plans.map(async (plan) => {
      if (!plan.app) return plan;
      try {
        const found = await lookUp(env, plan, plan.app, trails, links.get(plan.name) ?? new Links());
        const doubts = [...(plan.doubts ?? []), ...found];
        return { ...plan, doubts: doubts.map((doubt) => ({ since: closedAt.get(doubt.person), ...doubt })) };
      } catch (error) {
        return { ...plan, secondRoundError: messageOf(error) };
      }
    }),
  );
}

function trailsOf(
  plans: readonly AppPlan[],
  people: readonly Person[],
  elsewhere: readonly LedgerEntry[],
  links: ReadonlyMap<string, Links>,
): Trail[] {
  const given = new Map(people.map((person) => [person.name, person]));
  const found: { app: string; person: string; account: Identity & { deleted?: boolean }; entry?: LedgerEntry }[] = [
    ...plans.flatMap(({ name: app, matches }) =>
      matches.map(({ person, subject, entry }) => ({ app, person, account: subject, entry })),
    ),
    ...elsewhere.map((entry) => ({ ...entry, entry })),
  ];
  return [...groupBy(found, ({ person }) => person)].map(([name, own]) => {
    const linkedAs = own.flatMap(({ app, account }) => links.get(app)?.ownersOf(account) ?? []);
    const person = { name, ...given.get(name), linkedAs };
    // A closed account's former name or address may have been taken by the same person's new one.
    const identitiesOf = (some: typeof own): Identity[] =>
      some.flatMap(({ account, entry }) => (entry && isClosed(entry) ? [account, entry.account] : account));
    const identities = identitiesOf(own);
    const names = unique([...namesOf(person), ...identities.flatMap(allNames)]);
    const emails = identities.flatMap((identity) => identity.emails);
    const isEmail = (each: string): boolean => isAddress(each) || emails.includes(each);
    const unansweredIn = (here: typeof own): string[] =>
      unique([...namesOf(person), ...identitiesOf(here).flatMap(allNames)]).filter(
        (each) => !isEmail(each) && !here.some(({ account }) => !account.deleted && answersTo(account, each)),
      );
    const areClosed = own.every(({ entry }) => isClosed(entry));
    return {
      person,
      logins: names.filter((each) => !isEmail(each)),
      addresses: names.filter(isEmail),
      apps: new Map([...groupBy(own, ({ app }) => app)].map(([app, here]) => [app, unansweredIn(here)])),
      closedAt: areClosed ? Math.max(...own.map(({ entry }) => entry?.since ?? 0)) : undefined,
    };
  });
}

async function lookUp(env: Env, plan: AppPlan, app: App, trails: readonly Trail[], links: Links): Promise<Doubt[]> {
  // In an app where the person has an account, a login name from another app proves nothing.
  const loginsOf = ({ apps, logins }: Trail): readonly string[] => apps.get(app.name) ?? logins;
  const refused = new Set(plan.refused.map(({ person }) => person));
  const open = trails.filter(({ person }) => !refused.has(person.name));
  const wanted = unique(open.flatMap((trail) => [...trail.addresses, ...loginsOf(trail)]));
  const matched = new Set(matchesOf(plan).map(({ subject }) => subject.id));
  const linkedIds = open
    .flatMap(({ person }) => links.of(person))
    .flatMap(({ same, account: { id } }) => (same && !matched.has(id) ? id : []));
  const others = [
    ...(wanted.length > 0 ? await app.accounts.find(wanted, { ignoreCase: true }) : []),
    ...(linkedIds.length > 0 ? await app.accounts.withIds(linkedIds) : []),
  ].filter(({ id }) => !matched.has(id));
  const closed = others.length > 0 ? (await env.journal.entries.list(app.name)).filter(isClosed) : [];
  const closedById = groupBy(closed, ({ account }) => account.id);
  const inUse = others.filter(
    (other) => !closedById.get(other.id)?.some(({ account }) => isSameAccount(account, other)),
  );
  const byId = new Map(inUse.map((account) => [account.id, account]));
  const byName = groupBy(
    inUse.flatMap((account) => allNames(account).map((name) => ({ name: fold(name), account }))),
    ({ name }) => name,
  );
  const holding = (names: readonly string[]): Account[] =>
    names.flatMap((name) => byName.get(fold(name))?.map(({ account }) => account) ?? []);
  const earlier = groupBy(plan.doubts ?? [], ({ person }) => person);
  const { searchesBy } = app.accounts;
  const asked = new Map(searchesBy && (await env.journal.asked.list(app.name)).map(({ name, at }) => [fold(name), at]));

  return open.flatMap((trail) => {
    const { person, closedAt = Infinity } = trail;
    const isNews = (account: Account): boolean =>
      !links.rulesOut(person, account) && !earlier.get(person.name)?.some((doubt) => doubt.account?.id === account.id);
    const linked = links.of(person).flatMap((link) => {
      const account = byId.get(link.account.id);
      return link.same && account && isSameAccount(link.account, account) ? account : [];
    });
    // Of two doubts about one account, the later one here is kept.
    const doubts = [
      ...holding(loginsOf(trail))
        .filter(({ createdAt = 0 }) => createdAt <= closedAt)
        .map((account) =>
          candidate(app.name, person.name, account, "same-name", `shares a login name with ${person.name}`),
        ),
      ...holding(trail.addresses).map((account) =>
        candidate(app.name, person.name, account, "same-address", `has the same e-mail address as ${person.name}`),
      ),
      ...linked.map((account) => notClosed(person.name, account)),
    ].filter(({ account }) => account && isNews(account));
    const hasAnswer = doubts.length > 0 || trail.apps.has(app.name) || earlier.has(person.name);
    if (hasAnswer || !searchesBy || wasAsked(trail, searchesBy, asked) || links.of(person).length > 0) {
      return uniqueBy(doubts, ({ account }) => account?.id ?? "");
    }
    return notAsked(app.name, person.name, searchesBy, searchesBy === "name" ? trail.logins : []);
  });
}

/** An address is the person's in any app. A login name from another app is a guess, until an operator gives it. */
function wasAsked(trail: Trail, searchesBy: "name" | "address", asked: ReadonlyMap<string, number>): boolean {
  const { person, logins, addresses, closedAt = Infinity } = trail;
  if (searchesBy === "address") return addresses.length > 0;
  const isAnswered = (login: string): boolean => (asked.get(fold(login)) ?? -Infinity) >= closedAt;
  return namesOf(person).some((name) => !isAddress(name)) || logins.some(isAnswered);
}
