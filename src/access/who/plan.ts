// Asks every app who is meant, and weighs the answers against each other.
import { describe, fold } from "../../model/account.ts";
import type { App, AppHandle } from "../../model/app.ts";
import { type Env, stopIfInterrupted, waitAtMost } from "../../model/env.ts";
import { messageOf, Refusal } from "../../model/errors.ts";
import type { Link, Person } from "../../model/journal.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { SECOND } from "../../model/time.ts";
import { type AppPlan, matchesOf } from "./app-plan.ts";
import { unsearchable } from "./doubts.ts";
import { withFormerNames } from "./former-names.ts";
import { Links } from "./links.ts";
import { type Namesakes, weighNamesakes } from "./namesakes.ts";
import { skipInOtherApps, skipNewcomers } from "./newcomers.ts";
import { type Match, type Refused, resolve } from "./resolve.ts";

export type { AppPlan };

/** How long the apps that answered wait for one that has not. */
const DEADLINE = 3 * SECOND;

export interface Planning {
  readonly handle: AppHandle;
  /** Never rejects. */
  readonly answer: Promise<AppPlan>;
  /** Set once it has answered. */
  plan?: AppPlan;
}

export type Guard = (handle: AppHandle, app: App, matches: readonly Match[]) => Promise<Refused[]>;

export interface PlanOptions {
  readonly namesakes: Namesakes;
  readonly guard?: Guard;
  /** Links that count as if the journal had them. */
  readonly answers?: readonly Link[];
  /** An account that a snapshot shows under the name is a match, and not only a candidate. */
  readonly takesFormerNames?: boolean;
  /** Waits for every app, however slow. */
  readonly patient?: boolean;
}

/** One app's answer, not yet weighed against the others'. */
export async function planApp(
  env: Env,
  handle: AppHandle,
  people: readonly Person[],
  options: Pick<PlanOptions, "guard" | "answers" | "takesFormerNames"> = {},
): Promise<AppPlan> {
  const { name } = handle;
  env.progress(name, "connecting");
  const answers = options.answers?.filter(({ app }) => app === name) ?? [];
  try {
    const app = await handle.open();
    const ledger = await env.journal.entries.list(name);
    const links = new Links([...(await env.journal.links.list(name)), ...answers]);
    const current = await resolve(app, people, ledger, links);
    const takes = options.takesFormerNames ?? false;
    const resolved = {
      ...(await withFormerNames(env, app, people, current, { ledger, links, takes })),
      name,
      app,
      links,
      answers,
    };
    const plan = await skipNewcomers(env, resolved, people, ledger);
    const unsafe = plan.matches.flatMap(({ person, subject }) =>
      subject.doubt ? { person, message: `${describe(subject)} in ${name}: ${subject.doubt}` } : [],
    );
    const refused = [...plan.refused, ...unsafe, ...((await options.guard?.(handle, app, plan.matches)) ?? [])];
    const stopped = new Set(refused.map(({ person }) => person));
    const matches = plan.matches.filter(({ person }) => !stopped.has(person));
    return { ...plan, matches, barred: plan.matches.filter(({ person }) => stopped.has(person)), refused };
  } catch (error) {
    const nothing = { name, matches: [], refused: [], notes: [] };
    if (!(error instanceof Refusal)) return { ...nothing, error: messageOf(error) };
    return {
      ...nothing,
      error: error.message,
      refused: people.map(({ name }) => ({ person: name, message: error.message })),
    };
  }
}

/** Asks every app at once. An account that `link` has filed under another name brings that name's accounts with it. */
export async function planAll(
  env: Env,
  handles: readonly AppHandle[],
  named: readonly Person[],
  options: PlanOptions,
): Promise<Planning[]> {
  const first = await askAll(env, handles, named, options);
  const people = withLinkedNames(named, answered(first));
  const plannings = people ? await askAll(env, handles, people, options) : first;

  const weigh = (plans: readonly AppPlan[], earlier: readonly AppPlan[] = []): AppPlan[] => {
    const skipped = skipInOtherApps([...earlier, ...plans]).slice(earlier.length);
    return weighNamesakes(skipped, named, options.namesakes, earlier.flatMap(matchesOf));
  };
  const early = weigh(answered(plannings));
  return plannings.map(({ handle, answer }) => {
    const plan = early.find(({ name }) => name === handle.name);
    if (plan) return { handle, plan, answer: Promise.resolve(plan) };
    return planningOf(
      handle,
      answer.then((late) => weigh([late], early)[0] ?? late),
    );
  });
}

/** A slow app is waited for past the deadline only while somebody has no match at all. */
async function askAll(
  env: Env,
  handles: readonly AppHandle[],
  people: readonly Person[],
  options: PlanOptions,
): Promise<Planning[]> {
  const plannings = handles.map((handle) => planningOf(handle, planApp(env, handle, people, options)));
  const all = Promise.all(plannings.map(({ answer }) => answer));
  await (options.patient ? all : waitAtMost(DEADLINE, all));
  for (;;) {
    stopIfInterrupted(env);
    const waiting = plannings.flatMap(({ plan, answer }) => (plan ? [] : answer));
    if (waiting.length === 0 || unknownAmong(people, answered(plannings)).length === 0) return plannings;
    await Promise.race(waiting);
  }
}

function planningOf(handle: AppHandle, answer: Promise<AppPlan>): Planning {
  const planning: Planning = {
    handle,
    answer: answer.then((plan) => {
      planning.plan = plan;
      return plan;
    }),
  };
  return planning;
}

/** Undefined if no match leads to another name. Matches that are filed under different people lead nowhere. */
function withLinkedNames(people: readonly Person[], plans: readonly AppPlan[]): Person[] | undefined {
  const filed = weighNamesakes(plans, people, "show").flatMap((plan) =>
    matchesOf(plan).map(({ person, subject }) => ({ person, owners: plan.links?.ownersOf(subject).map(fold) ?? [] })),
  );
  const byPerson = groupBy(
    filed.filter(({ owners }) => owners.length > 0),
    ({ person }) => person,
  );
  const widened = people.map((person): Person => {
    const own = byPerson.get(person.name) ?? [];
    const isShared = (name: string): boolean => own.every(({ owners }) => owners.includes(name));
    const linkedAs = own[0]?.owners.filter((name) => isShared(name) && name !== fold(person.name)) ?? [];
    return linkedAs.length > 0 ? { ...person, linkedAs } : person;
  });
  return widened.some((person, index) => person !== people[index]) ? widened : undefined;
}

export function answered(plannings: readonly Planning[]): AppPlan[] {
  return plannings.flatMap(({ plan }) => plan ?? []);
}

export function unknownAmong(people: readonly Person[], plans: readonly AppPlan[]): string[] {
  const known = new Set(
    plans
      .flatMap(({ matches, refused, doubts = [] }) => [...matches, ...refused, ...doubts])
      .map(({ person }) => person),
  );
  return people.map(({ name }) => name).filter((name) => !known.has(name));
}

/** A name that no app knows is refused, provided that every app answered. */
export async function refuseUnknown(people: readonly Person[], plans: readonly AppPlan[], hint = ""): Promise<void> {
  const unknown = unknownAmong(people, plans);
  if (unknown.length === 0 || plans.some(({ error }) => error !== undefined)) return;
  const names = unknown.map((name) => `"${name}"`).join(", ");
  const apps = plans.map(({ name }) => name).join(", ");
  const notes = [...unsearchable(plans, unknown), ...plans.flatMap(({ notes }) => notes)];
  for (const { name, app } of plans) {
    const differences = (await app?.settingsDiffer?.()) ?? [];
    notes.push(...differences.map((difference) => `${name} may have been searched in the wrong place: ${difference}`));
  }
  throw new Refusal([`no account is named ${names} in ${apps}${hint}`, ...notes].join("\n"));
}

export function refuseRefused(plans: readonly AppPlan[]): void {
  const messages = unique(plans.flatMap(({ refused }) => refused.map(({ message }) => message)));
  if (messages.length > 0) throw new Refusal(messages.join("\n"));
}

/** For commands that are in no hurry: every app's answer, with doubtful and unknown names refused. */
export async function planStrictly(
  env: Env,
  handles: readonly AppHandle[],
  people: readonly Person[],
  namesakes: Namesakes = "show",
): Promise<AppPlan[]> {
  const plans = answered(await planAll(env, handles, people, { namesakes, patient: true }));
  refuseRefused(plans);
  await refuseUnknown(people, plans);
  return plans;
}
