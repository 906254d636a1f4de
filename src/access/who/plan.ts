import type { App, AppHandle } from "../../model/app.ts";
import { messageOf, Refusal } from "../../model/errors.ts";
import { type Job, stopIfInterrupted, waitAtMost } from "../../model/job.ts";
import type { Person } from "../../model/journal.ts";
import { unique } from "../../model/lists.ts";
import { SECOND } from "../../model/time.ts";
import { type Match, type Refused, type Resolution, resolve } from "./resolve.ts";

/** How long the apps that answered wait for one that has not. */
const DEADLINE = 3 * SECOND;

/** Who is meant in one app. With no `app`, it did not answer, and `error` says why. */
export interface AppPlan extends Resolution {
  readonly name: string;
  readonly app?: App;
  readonly error?: string;
}

export interface Planning {
  readonly handle: AppHandle;
  /** Never rejects. */
  readonly answer: Promise<AppPlan>;
  /** Set once it has answered. */
  plan?: AppPlan;
}

export type Guard = (handle: AppHandle, app: App, matches: readonly Match[]) => Promise<Refused[]>;

export async function planApp(job: Job, handle: AppHandle, people: readonly Person[], guard?: Guard): Promise<AppPlan> {
  const { name } = handle;
  job.progress(name, "connecting");
  try {
    const app = await handle.open();
    const found = await resolve(app, people, await job.journal.entries.list(name));
    const refused = [...found.refused, ...((await guard?.(handle, app, found.matches)) ?? [])];
    const matches = found.matches.filter((match) => !refused.some(({ person }) => person === match.person));
    return { ...found, name, app, matches, refused };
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

/** Asks every app at once. A slow one is waited for past the deadline only while somebody has no match at all. */
export async function planAll(
  job: Job,
  handles: readonly AppHandle[],
  people: readonly Person[],
  guard?: Guard,
): Promise<Planning[]> {
  const plannings = handles.map((handle) => {
    const planning: Planning = {
      handle,
      answer: planApp(job, handle, people, guard).then((plan) => {
        planning.plan = plan;
        return plan;
      }),
    };
    return planning;
  });
  await waitAtMost(DEADLINE, Promise.all(plannings.map(({ answer }) => answer)));
  for (;;) {
    stopIfInterrupted(job);
    const waiting = plannings.flatMap(({ plan, answer }) => (plan ? [] : answer));
    if (waiting.length === 0 || unknownAmong(people, answered(plannings)).length === 0) return plannings;
    await Promise.race(waiting);
  }
}

export function answered(plannings: readonly Planning[]): AppPlan[] {
  return plannings.flatMap(({ plan }) => plan ?? []);
}

function unknownAmong(people: readonly Person[], plans: readonly AppPlan[]): string[] {
  const known = new Set(plans.flatMap(({ matches, refused }) => [...matches, ...refused]).map(({ person }) => person));
  return people.map(({ name }) => name).filter((name) => !known.has(name));
}

/** A name that no app knows is refused, provided that every app answered. */
export function refuseUnknown(people: readonly Person[], plans: readonly AppPlan[], hint = ""): void {
  const unknown = unknownAmong(people, plans);
  if (unknown.length === 0 || plans.some(({ error }) => error !== undefined)) return;
  const names = unknown.map((name) => `"${name}"`).join(", ");
  const apps = plans.map(({ name }) => name).join(", ");
  throw new Refusal(
    [`no account is named ${names} in ${apps}${hint}`, ...plans.flatMap(({ notes }) => notes)].join("\n"),
  );
}

export function refuseRefused(plans: readonly AppPlan[]): void {
  const messages = unique(plans.flatMap(({ refused }) => refused.map(({ message }) => message)));
  if (messages.length > 0) throw new Refusal(messages.join("\n"));
}

/** For commands that are in no hurry: every app's answer, with doubtful and unknown names refused. */
export async function planStrictly(
  job: Job,
  handles: readonly AppHandle[],
  people: readonly Person[],
): Promise<AppPlan[]> {
  const plans = await Promise.all(handles.map((handle) => planApp(job, handle, people)));
  refuseRefused(plans);
  refuseUnknown(people, plans);
  return plans;
}
