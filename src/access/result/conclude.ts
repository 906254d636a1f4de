// The last two steps, review and judge, over all apps; and the record of their result.
import { acceptancesOf } from "../../model/acceptance.ts";
import { messageOf, Refusal } from "../../model/errors.ts";
import type { Exposure } from "../../model/holding.ts";
import { finishRun, type Job, log, type RunningJob } from "../../model/job.ts";
import type { Person } from "../../model/journal.ts";
import type { AccessResult, AppResult, UntouchedResult } from "../../model/result.ts";
import { type AppWork, attempt, withErrors } from "../close/pass.ts";
import type { AppPlan } from "../who/plan.ts";
import { type AccountTarget, accountsAmong } from "../who/target.ts";
import { review, sameAddresses } from "./review.ts";
import { exposureResult, toResult, unsearched } from "./summary.ts";
import { amend, judgeAll } from "./verdict.ts";

export async function conclude(job: Job, works: readonly AppWork[], people: readonly Person[]): Promise<AccessResult> {
  const everywhere = works
    .flatMap(({ run }) => accountsAmong(run?.targets ?? []))
    .filter(({ intent }) => intent !== "reopen");
  return judgeAll(await Promise.all(works.map((work) => concludeApp(job, work, people, everywhere))));
}

async function concludeApp(
  job: Job,
  { plan, run }: AppWork,
  people: readonly Person[],
  everywhere: readonly AccountTarget[],
): Promise<AppResult> {
  const untouched = untouchedIn(plan, people);
  if (!run) return unsearched(plan.name, untouched, plan.error && plan.refused.length === 0 ? [plan.error] : []);
  const reviewed = await review(job, run);
  const remarks = new Map(reviewed.remarks);
  const accepted = await acceptancesOf(job, plan.name);
  let sharing = new Map<string, Exposure[]>();
  const errors = await attempt(async () => {
    sharing = await sameAddresses(job, run, everywhere);
  });
  for (const [person, exposures] of sharing) {
    const target = accountsAmong(run.targets).find((each) => each.person === person);
    const index = untouched.findIndex((each) => each.person === person);
    if (target) remarks.set(target, [...(remarks.get(target) ?? []), ...exposures]);
    else {
      untouched[index < 0 ? untouched.length : index] = {
        ...(untouched[index] ?? { person, why: "no-match" }),
        exposures: exposures.map((exposure) => exposureResult(plan.name, undefined, exposure, accepted)),
      };
    }
  }
  const findings = { now: job.now(), accepted, untouched, notes: plan.notes, remarks };
  return toResult(withErrors(run, [...reviewed.errors, ...errors, ...(plan.error ? [plan.error] : [])]), findings);
}

export function untouchedIn({ matches, refused, error }: AppPlan, people: readonly Person[]): UntouchedResult[] {
  const named = new Set([...matches, ...refused].map(({ person }) => person));
  const why = error === undefined ? "no-match" : "pending";
  return [
    ...refused.map((each): UntouchedResult => ({ ...each, why: "refused", exposures: [] })),
    ...people.flatMap(({ name }): UntouchedResult[] => (named.has(name) ? [] : [{ person: name, why, exposures: [] }])),
  ];
}

/** Puts the result in the audit log. If the journal fails now, the operator is still told what was done. */
export async function record(job: RunningJob, judged: AccessResult): Promise<AccessResult> {
  const result = { ...judged, run: job.run.id };
  try {
    await logResult(job, result);
    return result;
  } catch (error) {
    const steps = result.apps.flatMap(({ targets }) => targets.flatMap(({ steps }) => steps));
    const changedNothing = job.run.command !== "verify" && steps.every(({ revokedAt }) => revokedAt === undefined);
    if (changedNothing) refuseUnjournaled(error);
    const failure = `this result is not in the journal: ${messageOf(error)}`;
    return amend(result, ({ errors }) => ({ errors: [...errors, failure] }));
  }
}

/** Each account's verdict under its person, then the whole result. */
async function logResult(job: RunningJob, result: AccessResult): Promise<void> {
  await job.journal.write(async (journal) => {
    for (const { app, targets } of result.apps) {
      for (const { person, account, verdict, closesAt, steps } of targets) {
        const removed = steps.reduce((sum, step) => sum + step.removed, 0);
        const data = { command: job.run.command, account, verdict, closesAt, removed };
        await log(journal, job, { event: "account.checked", app, person, data });
      }
    }
  });
  await finishRun(job, result);
}

export function refuseUnjournaled(error: unknown): never {
  throw new Refusal(`the journal cannot be written, so nothing was changed: ${messageOf(error)}`);
}
