import type { AppHandle } from "../model/app.ts";
import type { Job } from "../model/job.ts";
import type { Mode, Person } from "../model/journal.ts";
import type { AccessResult } from "../model/result.ts";
import { Search } from "./close/search.ts";
import { type AppWork, conclude } from "./result/conclude.ts";
import { accountTarget } from "./who/ledger.ts";
import { type AppPlan, planStrictly } from "./who/plan.ts";

/** A session source's limits, in milliseconds. */
export interface LimitResult {
  readonly app: string;
  readonly source: string;
  readonly idle?: number;
  readonly absolute?: number;
}

export interface InspectResult extends AccessResult {
  readonly limits: readonly LimitResult[];
}

export async function inspect(job: Job, handles: readonly AppHandle[], person: Person): Promise<InspectResult> {
  const plans = await planStrictly(job, handles, [person]);
  const limits: LimitResult[] = [];
  const works = await Promise.all(
    plans.map(async (plan) => {
      const work = workOn(job, plan, "offboard");
      await work.search?.look();
      await work.search?.attempt("limits", async () => {
        for (const source of work.search?.sources ?? []) {
          if (source.kind !== "session" || !source.limits) continue;
          limits.push({ app: plan.name, source: source.name, ...(await source.limits()) });
        }
      });
      return work;
    }),
  );
  return { ...(await conclude(works, [person])), limits };
}

/** A search, not yet begun, for all that the matched accounts hold. */
export function workOn(job: Job, plan: AppPlan, mode: Mode): AppWork {
  const { app } = plan;
  if (!app) return { plan, accounts: [] };
  const accounts = plan.matches.map((match) => accountTarget(app, match, mode));
  return { plan, accounts, search: new Search(job, app, accounts) };
}
