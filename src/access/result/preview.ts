// What a command is about to do, for the question that comes before it.
import type { Env } from "../../model/env.ts";
import type { Person } from "../../model/journal.ts";
import type { AccessResult, AppResult } from "../../model/result.ts";
import { type AppWork, sourcesOf, withErrors, withPass } from "../close/pass.ts";
import { look } from "../close/scan.ts";
import { type AppPlan, answered, type Planning } from "../who/plan.ts";
import { secondRound } from "../who/second-round.ts";
import { skippedIn, skippedResults } from "../who/skipped.ts";
import { findingsOf, planToFollow } from "./conclude.ts";
import { toResult, unsearched } from "./summary.ts";

/** What a command is about to do. A step whose `remaining` is null is searched only after the accounts are locked. */
export interface Preview extends Pick<AccessResult, "notCovered" | "passedOver"> {
  readonly apps: readonly AppResult[];
  /** Apps that have not answered yet. They join in when they do. */
  readonly waiting: readonly string[];
}

/** Throws a Refusal unless the operator agrees. */
export type Confirm<T = Preview> = (plan: T) => Promise<void>;

export async function preview(
  env: Env,
  plannings: readonly Planning[],
  workOf: (plan: AppPlan) => AppWork,
  people: readonly Person[],
): Promise<Preview> {
  const waiting = plannings.filter(({ plan }) => !plan).map(({ handle }) => handle.name);
  const plans = await secondRound(
    env,
    answered(plannings).map((plan) => planToFollow(workOf(plan), people)),
    people,
  );
  const apps = answered(plannings).map(async (plan, index) => {
    const { run } = workOf(plan);
    const findings = await findingsOf(env, plans[index] ?? plan, people);
    if (!run) return unsearched(plan.name, findings.untouched, plan.error === undefined ? [] : [plan.error]);
    const quick = run.targets.every(({ subject }) => subject) ? sourcesOf(run).filter(({ slow }) => !slow) : [];
    const differences = (await run.app.settingsDiffer?.()) ?? [];
    return toResult(withErrors(withPass(run, await look(env, run, quick)), differences), findings);
  });
  const passedOver = await skippedResults(env, skippedIn(answered(plannings), people));
  return { apps: await Promise.all(apps), waiting, notCovered: env.leftOut, passedOver };
}
