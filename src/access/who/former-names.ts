// Finds accounts by a name or address that a snapshot shows they had, and that somebody has changed since.
import { answersTo, describe, fold } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import { type Env, lookBackOf } from "../../model/env.ts";
import type { LedgerEntry, Person } from "../../model/journal.ts";
import { groupBy } from "../../model/lists.ts";
import { continues, type History, seenIn, snapshotsFrom } from "../../model/snapshot.ts";
import { iso } from "../../model/time.ts";
import { candidate } from "./doubts.ts";
import { isClosed, withLedgerEntry } from "./ledger.ts";
import { type Links, namesOf } from "./links.ts";
import type { Resolution } from "./resolve.ts";

/** With `takes`, such an account is a match unless another has the name now. Otherwise it is a candidate. */
export async function withFormerNames(
  env: Env,
  app: App,
  people: readonly Person[],
  resolved: Resolution,
  { ledger, links, takes }: { ledger: readonly LedgerEntry[]; links: Links; takes: boolean },
): Promise<Resolution> {
  const snapshots = snapshotsFrom(await env.journal.snapshots.list(app.name), lookBackOf(env));
  const sought = people.filter(({ aliases }) => !aliases?.some((alias) => alias.app === app.name));
  if (snapshots.length === 0 || sought.length === 0) return resolved;
  const wanted = new Set(sought.flatMap(namesOf).map(fold));
  const histories: { name: string; history: History }[] = [];
  for await (const page of env.journal.histories.pages(app.name, [...wanted])) {
    for (const history of page) {
      histories.push(...history.names.flatMap((name) => (wanted.has(name) ? { name, history } : [])));
    }
  }
  const settled = new Set([
    ...resolved.matches.map(({ subject }) => subject.id),
    ...(resolved.doubts ?? []).map(({ account }) => account?.id),
  ]);
  const others = histories.filter(({ history }) => !settled.has(history.id));
  if (others.length === 0) return resolved;
  const byName = groupBy(others, ({ name }) => name);
  const accounts = groupBy(await app.accounts.withIds(others.map(({ history }) => history.id)), ({ id }) => id);
  const entries = groupBy(ledger, ({ account }) => account.id);

  const [matches, doubts, notes] = [[...resolved.matches], [...(resolved.doubts ?? [])], [...resolved.notes]];
  for (const person of sought) {
    const found = namesOf(person).flatMap((name) =>
      (byName.get(fold(name)) ?? []).flatMap(({ history }) => {
        const seen = seenIn(snapshots, history).findLast(({ state }) => state && answersTo(state, name));
        const [account] = accounts.get(history.id) ?? [];
        if (!seen || !account || answersTo(account, name) || links.rulesOut(person, account)) return [];
        const known = withLedgerEntry(account, entries.get(account.id) ?? []);
        const isCertain = continues(seen, account);
        const isSuccessor = !isCertain && account.createdAt !== undefined;
        const because = `had the name or address ${name} at the review of ${iso(seen.snapshot.at).slice(0, 10)}`;
        return isSuccessor || isClosed(known.entry) ? [] : { ...known, isCertain, because };
      }),
    );
    const isOnlyOne = found.length === 1 && !resolved.matches.some((match) => match.person === person.name);
    for (const { subject, entry, isCertain, because } of found) {
      if (takes && isCertain && isOnlyOne) {
        matches.push({ subject, entry, person: person.name, aliased: true });
        notes.push(`${describe(subject)} is included: it ${because}, and that has been changed since.`);
      } else doubts.push(candidate(app.name, person.name, subject, "same-address", because));
    }
  }
  return { ...resolved, matches, doubts, notes };
}
