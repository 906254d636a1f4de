import { finishRun, log, type RunningJob } from "../../model/job.ts";
import type { Person } from "../../model/journal.ts";
import type { AccessResult, AppResult, UntouchedResult } from "../../model/result.ts";
import type { Search } from "../close/search.ts";
import type { AppPlan } from "../who/plan.ts";
import type { AccountTarget } from "../who/target.ts";
import { review, sameAddresses } from "./exposures.ts";
import { exposureResult, summarise, unsearched } from "./summary.ts";
import { judgeAll } from "./verdict.ts";

/** What a command did in one app. */
export interface AppWork {
  readonly plan: AppPlan;
  /** Missing when the app did not answer. */
  readonly search?: Search;
  /** The targets of the search that are to hold nothing. */
  readonly accounts: readonly AccountTarget[];
}

/** Reviews what the searches could not see, and judges the whole. */
export async function conclude(works: readonly AppWork[], people: readonly Person[]): Promise<AccessResult> {
  const everywhere = works.flatMap(({ accounts }) => accounts);
  return judgeAll(await Promise.all(works.map((work) => concludeApp(work, people, everywhere))));
}

async function concludeApp(
  { plan, search, accounts }: AppWork,
  people: readonly Person[],
  everywhere: readonly AccountTarget[],
): Promise<AppResult> {
  const untouched = untouchedIn(plan, people);
  if (!search) return unsearched(plan.name, untouched, plan.error && plan.refused.length === 0 ? [plan.error] : []);
  await review(search, accounts);
  const accepted = await search.accepted();
  for (const [person, exposures] of await sameAddresses(search, everywhere)) {
    const target = accounts.find((each) => each.person === person);
    const index = untouched.findIndex((each) => each.person === person);
    if (target) target.remarks.push(...exposures);
    else {
      untouched[index < 0 ? untouched.length : index] = {
        ...(untouched[index] ?? { person, why: "no-match" }),
        exposures: exposures.map((exposure) => exposureResult(plan.name, undefined, exposure, accepted)),
      };
    }
  }
  return summarise(search, untouched, plan.notes);
}

export function untouchedIn({ matches, refused, error }: AppPlan, people: readonly Person[]): UntouchedResult[] {
  const named = new Set([...matches, ...refused].map(({ person }) => person));
  const why = error === undefined ? "no-match" : "pending";
  return [
    ...refused.map((each): UntouchedResult => ({ ...each, why: "refused", exposures: [] })),
    ...people.flatMap(({ name }): UntouchedResult[] => (named.has(name) ? [] : [{ person: name, why, exposures: [] }])),
  ];
}

/** Logs each account's verdict under its person, then the whole result. */
export async function record(job: RunningJob, judged: AccessResult): Promise<AccessResult> {
  const result = { ...judged, run: job.run.id };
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
  return result;
}
