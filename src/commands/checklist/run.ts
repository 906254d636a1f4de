// Runs a checklist's steps in order, and logs each.
import { type Env, finishRun, log, startRun } from "../../model/env.ts";
import { digestOf, type History, STEP_EVENT } from "./history.ts";
import type { Checklist, Step } from "./load.ts";
import type { ChecklistResult, ChecklistStepResult, StepOutcome } from "./result.ts";

export interface RunOptions {
  readonly apps: readonly string[];
  readonly dryRun: boolean;
  readonly history?: History;
  perform(step: Step): Promise<StepOutcome>;
}

export function hasFailed({ status }: StepOutcome): boolean {
  return status === "failed" || status === "unknown";
}

/** Each step is logged as it ends, so that a run which was killed can be resumed too. */
export async function runChecklist(env: Env, checklist: Checklist, options: RunOptions): Promise<ChecklistResult> {
  const { apps, dryRun, history, perform } = options;
  const scope = {
    checklist: checklist.name,
    vars: Object.fromEntries(checklist.variables),
    onlyApps: apps,
    resumed: history?.run,
  };
  const running = dryRun ? undefined : await startRun(env, "checklist", scope);
  const steps: ChecklistStepResult[] = [];
  let stoppedBy: string | undefined;
  let hasActed = false;

  for (const step of checklist.steps) {
    const { id, name, kind } = step;
    const digest = digestOf(env.journal, step);
    const began = env.now();
    // An earlier read-back says nothing about the stores after the steps that this run has added.
    const isDone: boolean = history?.passed.has(digest) === true && !(hasActed && readsBack(step));
    hasActed ||= !isDone;
    let ending: StepOutcome;
    if (history && isDone) ending = { status: "passed", detail: `already, in run ${history.run}` };
    else if (env.signal.aborted) ending = { status: "skipped", detail: "the run was interrupted" };
    else if (stoppedBy) ending = { status: "skipped", detail: `step ${stoppedBy} stopped the run` };
    else ending = await perform(step);
    if (hasFailed(ending) && (step.stopOnFailure || ending.cancelled)) stoppedBy = id;

    const result = { id, name, kind, ...ending, tookMs: env.now() - began };
    steps.push(result);
    const data = { ...forTheLog(result), digest };
    if (running) await env.journal.write((journal) => log(journal, running, { event: STEP_EVENT, data }));
  }

  const interrupted = env.signal.aborted && steps.some(({ status }) => status !== "passed");
  const unknown = interrupted || steps.some(({ status }) => status === "unknown");
  const verdict = unknown ? "unknown" : steps.some(hasFailed) ? "fail" : "pass";
  const result: ChecklistResult = { verdict, run: running?.run.id, dryRun: dryRun || undefined, ...scope, steps };
  const logged: ChecklistResult = { ...result, steps: steps.map(forTheLog) };
  if (running) await finishRun(running, logged);
  return result;
}

function readsBack(step: Step): boolean {
  return step.kind === "sessctl" && step.args[0] === "verify" && !step.changes;
}

/** A sessctl step's own run has its whole result. */
function forTheLog(step: ChecklistStepResult): ChecklistStepResult {
  return { ...step, output: undefined };
}
