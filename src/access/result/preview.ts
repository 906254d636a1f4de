import type { AppResult, UntouchedResult } from "../../model/result.ts";
import type { AppPlan, Planning } from "../who/plan.ts";
import type { AppWork } from "./conclude.ts";
import { summarise, unsearched } from "./summary.ts";

/** What a command is about to do. A step whose `remaining` is null is searched only after the accounts are locked. */
export interface Preview {
  readonly apps: readonly AppResult[];
  /** Apps that have not answered yet. They join in when they do. */
  readonly waiting: readonly string[];
}

/** Throws a Refusal unless the operator agrees. */
export type Confirm<T = Preview> = (plan: T) => Promise<void>;

export async function preview(
  plannings: readonly Planning[],
  workOf: (plan: AppPlan) => AppWork,
  untouchedOf: (plan: AppPlan) => UntouchedResult[],
): Promise<Preview> {
  const waiting = plannings.flatMap(({ handle, plan }) => (plan ? [] : handle.name));
  const apps = plannings
    .flatMap(({ plan }) => plan ?? [])
    .map(async (plan) => {
      const { search } = workOf(plan);
      if (!search) return unsearched(plan.name, untouchedOf(plan), plan.error === undefined ? [] : [plan.error]);
      if (search.targets.every(({ subject }) => subject)) await search.look(search.sources.filter(({ slow }) => !slow));
      return summarise(search, untouchedOf(plan), plan.notes);
    });
  return { apps: await Promise.all(apps), waiting };
}
