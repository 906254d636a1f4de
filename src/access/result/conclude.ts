// The last two steps, review and judge, over all apps; and the record of their result.
import { acceptancesOf } from "../../model/acceptance.ts";
import { fold, isAddress } from "../../model/account.ts";
import { type Env, finishRun, log, type RunEnv, refuseUnjournaled } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import type { LedgerEntry, Person } from "../../model/journal.ts";
import { groupBy } from "../../model/lists.ts";
import type { AccessResult, AppResult } from "../../model/result.ts";
import { type AppWork, withErrors } from "../close/pass.ts";
import type { AppPlan } from "../who/plan.ts";
import { secondRound } from "../who/second-round.ts";
import { skippedIn, skippedResults } from "../who/skipped.ts";
import { accountsAmong } from "../who/target.ts";
import { factorsOf, unlistedNotes } from "./factors.ts";
import { settleProviders } from "./providers.ts";
import { review } from "./review.ts";
import { type Findings, toResult, unsearched } from "./summary.ts";
import { foldUnchanged, type LoggedResult } from "./unchanged.ts";
import { untouchedIn } from "./untouched.ts";
import { amend, judgeAll } from "./verdict.ts";

/** `elsewhere` are closed accounts in the apps that the command does not open. */
export async function conclude(
  env: Env,
  works: readonly AppWork[],
  people: readonly Person[],
  elsewhere: readonly LedgerEntry[] = [],
): Promise<AccessResult> {
  const plans = await secondRound(
    env,
    works.map((work) => planToFollow(work, people)),
    people,
    elsewhere,
  );
  const apps = await Promise.all(
    works.map(({ plan, run }, index) => concludeApp(env, { plan: plans[index] ?? plan, run }, people)),
  );
  return {
    ...judgeAll(
      settleProviders(
        apps,
        works.map(({ plan }) => plan.app),
      ),
    ),
    notCovered: env.leftOut,
    passedOver: await skippedResults(env, skippedIn(plans, people)),
  };
}

/** The accounts that `revoke --except` spares, or that are being restored, lead to no candidates. */
export function planToFollow({ plan, run }: AppWork, people: readonly Person[]): AppPlan {
  const accounts = accountsAmong(run?.targets ?? []);
  if (accounts.some(({ intent }) => intent === "reopen")) return { ...plan, matches: [], doubts: [] };
  return people.length > 0 || accounts.length > 0 ? plan : { ...plan, matches: [] };
}

async function concludeApp(env: Env, { plan, run }: AppWork, people: readonly Person[]): Promise<AppResult> {
  const findings = await findingsOf(env, plan, people);
  if (!run)
    return unsearched(plan.name, findings.untouched, plan.error && plan.refused.length === 0 ? [plan.error] : []);
  const { remarks, errors } = await review(env, run);
  // `verify` would repeat the list in the log every hour.
  const contained = accountsAmong(run.targets).filter(
    ({ contained, intent }) => contained && (intent === "close" || intent === "reopen"),
  );
  const factors = await factorsOf(env, run.app, contained);
  const notes = [...findings.notes, ...unlistedNotes(factors)];
  const ofPlan = [plan.error, plan.secondRoundError].filter((error) => error !== undefined);
  // A change in the app's settings counts where no account matched too.
  const differences = (await run.app.settingsDiffer?.()) ?? [];
  return toResult(withErrors(run, [...differences, ...errors, ...ofPlan]), {
    ...findings,
    notes,
    remarks,
    factors: factors.held,
  });
}

/** What a plan adds to an app's result. */
export async function findingsOf(env: Env, plan: AppPlan, people: readonly Person[]): Promise<Findings> {
  const [now, accepted] = [env.now(), await acceptancesOf(env, plan.name)];
  const doubts = groupBy(plan.doubts ?? [], ({ person }) => person);
  return { now, accepted, doubts, untouched: untouchedIn(plan, people, accepted, now), notes: plan.notes };
}

/**
 * Puts the result in the audit log, in short if it `isRoutine`. If the journal fails now, the operator is still told
 * what was done.
 */
export async function record(env: RunEnv, judged: AccessResult, isRoutine = false): Promise<AccessResult> {
  const result = { ...judged, run: env.run.id };
  try {
    await logResult(env, isRoutine ? foldUnchanged(result) : result);
    return result;
  } catch (error) {
    const steps = result.apps.flatMap(({ targets }) => targets.flatMap(({ steps }) => steps));
    const changedNothing = env.run.command !== "verify" && steps.every(({ revokedAt }) => revokedAt === undefined);
    if (changedNothing) refuseUnjournaled(error);
    const failure = `this result is not in the journal: ${messageOf(error)}`;
    return amend(result, ({ errors }) => ({ errors: [...errors, failure] }));
  }
}

/** Each account's verdict under its person, then the whole result. */
async function logResult(env: RunEnv, result: LoggedResult): Promise<void> {
  await env.journal.write(async (journal) => {
    for (const { app, targets, untouched, searchesBy } of result.apps) {
      for (const { person: name, why } of searchesBy === "name" ? untouched : []) {
        if (why === "no-match" && !isAddress(name)) await journal.asked.put(app, fold(name), { name, at: env.now() });
      }
      for (const { person, account, verdict, closesAt, steps } of targets) {
        const removed = steps.reduce((sum, step) => sum + step.removed, 0);
        const data = { command: env.run.command, account, verdict, closesAt, removed };
        await log(journal, env, { event: "account.checked", app, person, data });
      }
    }
  });
  await finishRun(env, result);
}
