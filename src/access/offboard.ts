import { fold } from "../model/account.ts";
import type { AppHandle } from "../model/app.ts";
import { messageOf, Refusal } from "../model/errors.ts";
import { finishRun, type Job, log, type RunningJob, startRun } from "../model/job.ts";
import type { Mode, Person } from "../model/journal.ts";
import type { AccessResult } from "../model/result.ts";
import { lockBarrier, lockOut } from "./close/lock.ts";
import { scrub } from "./close/scrub.ts";
import { workOn } from "./inspect.ts";
import { type AppWork, conclude, record, untouchedIn } from "./result/conclude.ts";
import { type Confirm, preview } from "./result/preview.ts";
import { lastAdminsAmong, protectedAmong } from "./who/guards.ts";
import {
  type AppPlan,
  answered,
  type Guard,
  type Planning,
  planAll,
  refuseRefused,
  refuseUnknown,
} from "./who/plan.ts";

export interface CloseOptions {
  readonly mode: Mode;
  readonly force: boolean;
  readonly settle: number;
  readonly dryRun: boolean;
  /** A name that no app knows is reported instead of refused. */
  readonly skipUnknown: boolean;
  readonly scrub?: boolean;
  readonly confirm?: Confirm;
}

/** `offboard` and `contain`. */
export async function close(
  job: Job,
  handles: readonly AppHandle[],
  people: readonly Person[],
  options: CloseOptions,
): Promise<AccessResult> {
  const { mode, force, confirm } = options;
  const plannings = await planAll(job, handles, people, force ? undefined : closeGuard(job));
  if (options.dryRun) await Promise.all(plannings.map(({ answer }) => answer));
  const early = answered(plannings);
  const matched = early.some(({ matches }) => matches.length > 0);
  // In an incident, every app that can be closed is.
  if (mode === "offboard" || (!matched && early.length === handles.length)) refuseRefused(early);
  if (early.length === handles.length && !(options.skipUnknown && matched)) {
    refuseUnknown(people, early, people.length > 1 && matched ? ". To go on without them, add --skip-unknown" : "");
  }

  if (options.dryRun) {
    const works = early.map((plan) => workOn(job, plan, mode));
    await Promise.all(works.map(({ search }) => search?.look()));
    return { ...(await conclude(works, people)), dryRun: true };
  }
  if (confirm)
    await confirm(
      await preview(
        plannings,
        (plan) => workOn(job, plan, mode),
        (plan) => untouchedIn(plan, people),
      ),
    );

  const running = await startRun(job, mode, { people: people.map(({ name }) => name), force });
  await leavePending(running, plannings, people, options);
  const allLocked = lockBarrier(early.filter(({ matches }) => matches.length > 0).length);
  const works = await Promise.all(
    plannings.map(async ({ answer }) => closeApp(running, await answer, people, options, allLocked)),
  );
  const plans = works.map(({ plan }) => plan);
  if (
    plans.every(({ matches, error }) => matches.length === 0 && !error) &&
    plans.some(({ refused }) => refused.length > 0)
  ) {
    await finishRun(running, { verdict: "refused" });
    refuseRefused(plans);
  }
  const result = await conclude(works, people);
  if (!options.scrub) return record(running, result);
  const edited = works.flatMap(({ search, accounts }) => (search && accounts.length > 0 ? search.app : []));
  const scrubbed = await Promise.all(edited.map((app) => scrub(job, app)));
  return record(running, { ...result, scrubbed: scrubbed.flat() });
}

export function closeGuard(job: Job): Guard {
  return async (handle, app, matches) => [
    ...protectedAmong(handle, matches),
    ...(await lastAdminsAmong(job, app, matches)),
  ];
}

/** Written before any edit, so that `verify --fix` can finish in an app that this run never reaches. */
async function leavePending(
  job: RunningJob,
  plannings: readonly Planning[],
  people: readonly Person[],
  { mode, force }: CloseOptions,
): Promise<void> {
  await job.journal.write(async (journal) => {
    for (const { handle, plan } of plannings) {
      const earlier = await journal.pending.list(handle.name);
      const offboarding = new Set(earlier.flatMap((each) => (each.mode === "offboard" ? fold(each.person.name) : [])));
      for (const person of people) {
        const key = fold(person.name);
        const pending = {
          app: handle.name,
          person,
          mode: offboarding.has(key) ? "offboard" : mode,
          force,
          since: job.now(),
        };
        await journal.pending.put(handle.name, key, pending);
        if (!plan?.app)
          await log(journal, job, { event: "account.pending", app: handle.name, person: person.name, data: { mode } });
      }
    }
  });
}

async function closeApp(
  job: RunningJob,
  plan: AppPlan,
  people: readonly Person[],
  { mode, force, settle }: CloseOptions,
  allLocked: () => Promise<void>,
): Promise<AppWork> {
  const work = workOn(job, plan, mode);
  const { search, accounts } = work;
  if (!search) return work;
  let done = work;
  try {
    if (accounts.length > 0) {
      await lockOut(job, search, accounts, { settle, allLocked, forced: () => force, guarded: () => !force });
    }
  } catch (error) {
    if (!(error instanceof Refusal)) {
      search.errors.set("journal", messageOf(error));
      return work;
    }
    const refused = [...plan.refused, ...plan.matches.map(({ person }) => ({ person, message: error.message }))];
    done = workOn(job, { ...plan, matches: [], refused }, mode);
  }
  await dropPending(job, plan.name, people, mode);
  return done;
}

export async function dropPending(job: Job, app: string, people: readonly Person[], done: Mode): Promise<void> {
  const names = new Set(people.map(({ name }) => fold(name)));
  await job.journal.write(async (journal) => {
    for (const { person, mode } of await journal.pending.list(app)) {
      const key = fold(person.name);
      if (names.has(key) && (done === "offboard" || mode === done)) await journal.pending.drop(app, key);
    }
  });
}
