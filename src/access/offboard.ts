// `offboard` and `contain`: closes the named people in every app.
import type { AppHandle } from "../model/app.ts";
import { type Env, finishRun, refuseUnjournaled, startRun } from "../model/env.ts";
import { Refusal } from "../model/errors.ts";
import type { Mode, Person } from "../model/journal.ts";
import { extended, unique } from "../model/lists.ts";
import type { AccessResult } from "../model/result.ts";
import { closeAll, lookAtAll } from "./close/close.ts";
import { type AppWork, workOn } from "./close/pass.ts";
import { dropPending, leavePending } from "./close/pending.ts";
import { scrub } from "./close/scrub.ts";
import { record } from "./result/conclude.ts";
import { type Confirm, preview } from "./result/preview.ts";
import { type Ask, keepAnswers, planAsking } from "./who/ask.ts";
import { lastAdminsAmong, protectedAmong } from "./who/guards.ts";
import { accountTarget } from "./who/ledger.ts";
import { type AppPlan, answered, type Guard, refuseRefused, refuseUnknown } from "./who/plan.ts";
import { keepSkipped } from "./who/skipped.ts";

export interface CloseOptions {
  readonly mode: Mode;
  readonly force: boolean;
  readonly settle?: number;
  readonly dryRun: boolean;
  /** A name that no app knows is reported instead of refused. */
  readonly skipUnknown: boolean;
  readonly scrub?: boolean;
  readonly ask?: Ask;
  readonly confirm?: Confirm;
}

export async function close(
  env: Env,
  handles: readonly AppHandle[],
  people: readonly Person[],
  options: CloseOptions,
): Promise<AccessResult> {
  const { mode, force, settle } = options;
  const plannings = await planAsking(env, handles, people, {
    namesakes: mode === "contain" ? "take-all" : "refuse",
    takesFormerNames: mode === "contain",
    guard: force ? undefined : closeGuard(env),
    patient: options.dryRun,
    ask: options.ask,
  });
  const early = answered(plannings);
  await refuseDoubtful(early, early.length === handles.length, people, options);

  const workOf = (plan: AppPlan): AppWork =>
    workOn(plan, (app) => plan.matches.map((match) => extended(accountTarget(app, match, mode), { forced: force })));
  if (options.dryRun) return { ...(await lookAtAll(env, early.map(workOf), people)), dryRun: true };
  if (options.confirm) await options.confirm(await preview(env, plannings, workOf, people));

  const running = await startRun(env, mode, { people: people.map(({ name }) => name), force });
  await leavePending(running, plannings, people, options).catch(refuseUnjournaled);
  await keepAnswers(running, early).catch(refuseUnjournaled);
  const works = plannings.map(({ answer }) => answer.then(workOf));
  const afterSweep = ({ plan }: AppWork): Promise<void> => dropPending(env, plan.name, people, mode);
  const result = await closeAll(running, works, { people, settle, afterSweep });

  const refusals = result.apps.flatMap(({ untouched }) => untouched.filter(({ why }) => why === "refused"));
  const didNothing = result.apps.every(({ targets, errors }) => targets.length + errors.length === 0);
  if (didNothing && refusals.length > 0) {
    await finishRun(running, { verdict: "refused" });
    throw new Refusal(unique(refusals.map(({ message }) => message)).join("\n"));
  }
  await keepSkipped(env, await Promise.all(plannings.map(({ answer }) => answer)), people);
  if (!options.scrub) return record(running, result);
  const edited = (await Promise.all(works)).flatMap(({ run }) => (run?.targets.length ? run.app : []));
  const scrubbed = await Promise.all(edited.map((app) => scrub(env, app)));
  return record(running, { ...result, scrubbed: scrubbed.flat() });
}

async function refuseDoubtful(
  plans: readonly AppPlan[],
  allAnswered: boolean,
  people: readonly Person[],
  { mode, skipUnknown }: CloseOptions,
): Promise<void> {
  const matched = plans.some(({ matches, doubts = [] }) => matches.length + doubts.length > 0);
  // In an incident, every app that can be closed is.
  const oneRefusalStopsAll = mode === "offboard" || (allAnswered && !matched);
  if (oneRefusalStopsAll) refuseRefused(plans);
  const skipsUnknown = skipUnknown && matched;
  if (!allAnswered || skipsUnknown) return;
  await refuseUnknown(people, plans, people.length > 1 && matched ? ". To go on without them, add --skip-unknown" : "");
}

export function closeGuard(env: Env): Guard {
  return async (handle, app, matches) => [
    ...protectedAmong(handle, matches),
    ...(await lastAdminsAmong(env, app, matches)),
  ];
}
