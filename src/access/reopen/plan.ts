// Which accounts a restore is about: those of some people, or those that one run closed.

import { describe, fold } from "../../model/account.ts";
import type { App, AppHandle, Source } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { messageOf, Refusal } from "../../model/errors.ts";
import { isCredential, isFactor } from "../../model/holding.ts";
import type { LedgerEntry, Person, Run } from "../../model/journal.ts";
import { uniqueBy } from "../../model/lists.ts";
import { quoted } from "../../model/shell.ts";
import type { LeftResult } from "../results.ts";
import { accountsOf, accountTarget, isClosed, mayBeNamesake, withoutTakenNames } from "../who/ledger.ts";
import { type AppPlan, planStrictly } from "../who/plan.ts";
import type { Match } from "../who/resolve.ts";
import type { AccountTarget } from "../who/target.ts";

export type Whom = { readonly people: readonly Person[] } | { readonly run: string };

/** One account to restore, with its entry as it was when the restore was planned. */
export interface Reopening {
  readonly app: App;
  readonly target: AccountTarget;
  readonly entry: LedgerEntry;
  /** The address that the operator has vouched for. */
  readonly address?: string;
}

export interface RestorePlan {
  readonly people: readonly Person[];
  readonly plans: readonly AppPlan[];
  readonly reopenings: readonly Reopening[];
  readonly left: readonly LeftResult[];
}

export async function planRestore(
  env: Env,
  handles: readonly AppHandle[],
  whom: Whom,
  keepFactors: boolean,
): Promise<RestorePlan> {
  const found = "run" in whom ? await planRun(env, handles, whom.run) : await planPeople(env, handles, whom.people);
  const reopenings = found.plans.flatMap((plan) => reopeningsIn(plan, keepFactors));
  const pending = (await Promise.all(handles.map(({ name }) => env.journal.pending.list(name)))).flat();
  const waiting = [
    ...found.plans.flatMap(({ matches }) => matches.filter(({ entry }) => entry)).map(({ person }) => person),
    ...pending.map(({ person }) => person.name),
  ];
  const known = new Set(waiting.map(fold));
  const idle = found.people.filter(({ name }) => !known.has(fold(name))).map(({ name }) => `"${name}"`);
  const allAnswered = found.plans.every(({ error }) => error === undefined);
  if (allAnswered && found.people.length === 0) {
    throw new Refusal(
      ["that run has left no account to restore", ...found.left.map(({ message }) => message)].join("\n"),
    );
  }
  if (allAnswered && idle.length > 0) {
    throw new Refusal(`the ledger has no closed account of ${idle.join(", ")}, so there is nothing to restore`);
  }
  return { ...found, reopenings: uniqueBy(reopenings, ({ entry }) => entry.key) };
}

type Found = Omit<RestorePlan, "reopenings">;

async function planPeople(env: Env, handles: readonly AppHandle[], people: readonly Person[]): Promise<Found> {
  return { people, plans: await planStrictly(env, handles, people, "as-closed"), left: [] };
}

/** It goes by the ledger and not by names, so that it undoes this run and no other decision. */
async function planRun(env: Env, handles: readonly AppHandle[], id: string): Promise<Found> {
  const runs = await env.journal.runs.list();
  const run = runs.find((each) => each.id === id);
  if (run?.command !== "offboard" && run?.command !== "contain") {
    throw new Refusal(`${id} is not a run of offboard or contain. sessctl log lists the runs`);
  }
  const named = await peopleOf(env, run);
  const fixes = new Set(runs.flatMap((each) => (each.command === "verify" ? each.id : [])));
  const left: LeftResult[] = [];
  const pending: Person[] = [];

  async function planIn(handle: AppHandle): Promise<AppPlan> {
    const { name } = handle;
    const nothing = { name, matches: [], refused: [], notes: [] };
    const leave = ({ person, account }: LedgerEntry, why: LeftResult["why"], because: string): void =>
      void left.push({ app: name, person, why, message: `${describe(account)} in ${name} ${because}` });
    const own: LedgerEntry[] = [];
    for (const entry of await env.journal.entries.list(name)) {
      const relation = relationOf(entry, run as Run, named, fixes);
      const remedy = `so it stays closed. To restore it too, run: sessctl restore ${quoted(entry.person)}`;
      if (relation === "own") own.push(entry);
      else if (relation === "closed-earlier") leave(entry, relation, `was closed before this run, ${remedy}`);
      else if (relation === "closed-again")
        leave(entry, relation, `was closed again by run ${entry.decidedIn}, ${remedy}`);
    }
    const waiting = await env.journal.pending.list(name);
    pending.push(
      ...waiting.flatMap(({ person, since }) =>
        named.has(fold(person.name)) && isDuring(run as Run, since) ? person : [],
      ),
    );
    if (own.length === 0) return nothing;
    try {
      const app = await handle.open();
      const { known } = await accountsOf(app, own);
      const matches = own.flatMap((entry): Match | [] => {
        const each = known.get(entry);
        if (each && !each.subject.deleted) return { ...each, person: entry.person, aliased: entry.aliased };
        leave(entry, "deleted", "has been deleted.");
        return [];
      });
      return { ...nothing, app, matches: await withoutTakenNames(app, matches) };
    } catch (error) {
      return { ...nothing, error: messageOf(error) };
    }
  }

  const plans = await Promise.all(handles.map(planIn));
  const matched = plans.flatMap(({ matches }) => matches.map(({ person }): Person => ({ name: person })));
  return { people: uniqueBy([...matched, ...pending], ({ name }) => fold(name)), plans, left };
}

/** The names that the run was given, in lower case. */
async function peopleOf(env: Env, { id }: Run): Promise<Set<string>> {
  let names: readonly string[] = [];
  for await (const { event, data } of env.journal.readLog({ run: id })) {
    if (event === "run.started") names = (data as { people?: string[] }).people ?? [];
  }
  return new Set(names.map(fold));
}

function isDuring({ startedAt, finishedAt = Number.POSITIVE_INFINITY }: Run, time: number): boolean {
  return time >= startedAt && time <= finishedAt;
}

/** `fixes` are the runs of `verify`, which finish a run in the apps that did not answer it. */
function relationOf(
  entry: LedgerEntry,
  run: Run,
  named: ReadonlySet<string>,
  fixes: ReadonlySet<string>,
): "own" | "closed-earlier" | "closed-again" | undefined {
  const isNamed = named.has(fold(entry.person));
  const isOlder = entry.since < run.startedAt;
  const beganIt = !isOlder && (entry.run === run.id || (isNamed && fixes.has(entry.run)));
  if (!isClosed(entry)) return beganIt ? "own" : undefined;
  if (beganIt && (entry.decidedIn ?? entry.run) === entry.run) return "own";
  if (!beganIt && !isNamed && entry.decidedIn !== run.id) return undefined;
  return isOlder ? "closed-earlier" : "closed-again";
}

function reopeningsIn({ app, matches }: AppPlan, keepFactors: boolean): Reopening[] {
  return matches.flatMap((match) => {
    const { entry, subject } = match;
    if (!app || !entry) return [];
    if (subject.deleted) {
      throw new Refusal(`${describe(subject)} has been deleted from ${app.name}; leave that app out with --app`);
    }
    if (mayBeNamesake(app, match)) {
      throw new Refusal(
        `${describe(subject)} in ${app.name} works without the mark that sessctl left on it, so it may be somebody new; leave that app out with --app`,
      );
    }
    const closing = accountTarget(app, match, entry.mode);
    const isRight = (source: Source): boolean => source.kind === "grant" && !source.enables;
    const dropsFactors = closing.contained && !keepFactors;
    // Rights that have turned up since the closure go too: the account gets back what it had, and never more.
    const takes = (source: Source): boolean =>
      isFactor(source.kind) ? dropsFactors : isCredential(source.kind) || (isRight(source) && closing.takes(source));
    return { app, entry, target: { ...closing, intent: "reopen", takes } };
  });
}
