// What a command is about to do, for the question that comes before it.
import { acceptancesOf } from "../../model/acceptance.ts";
import type { Job } from "../../model/job.ts";
import type { Person } from "../../model/journal.ts";
import type { AppResult } from "../../model/result.ts";
import { type AppWork, sourcesOf, withPass } from "../close/pass.ts";
import { look } from "../close/scan.ts";
import { type AppPlan, answered, type Planning } from "../who/plan.ts";
import { untouchedIn } from "./conclude.ts";
import { toResult, unsearched } from "./summary.ts";

/** What a command is about to do. A step whose `remaining` is null is searched only after the accounts are locked. */
export interface Preview {
  readonly apps: readonly AppResult[];
  /** Apps that have not answered yet. They join in when they do. */
  readonly waiting: readonly string[];
}

/** Throws a Refusal unless the operator agrees. */
export type Confirm<T = Preview> = (plan: T) => Promise<void>;

export async function preview(
  job: Job,
  plannings: readonly Planning[],
  workOf: (plan: AppPlan) => AppWork,
  people: readonly Person[],
): Promise<Preview> {
  const waiting = plannings.filter(({ plan }) => !plan).map(({ handle }) => handle.name);
  const apps = answered(plannings).map(async (plan) => {
    const { run } = workOf(plan);
    const untouched = untouchedIn(plan, people);
    if (!run) return unsearched(plan.name, untouched, plan.error === undefined ? [] : [plan.error]);
    const quick = run.targets.every(({ subject }) => subject) ? sourcesOf(run).filter(({ slow }) => !slow) : [];
    const findings = { now: job.now(), accepted: await acceptancesOf(job, plan.name), untouched, notes: plan.notes };
    return toResult(withPass(run, await look(job, run, quick)), findings);
  });
  return { apps: await Promise.all(apps), waiting };
}
