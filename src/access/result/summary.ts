// Turns a run into its result. Nothing here reads a store or the journal.
import { covering, findingId } from "../../model/acceptance.ts";
import { nameOf, type Subject } from "../../model/account.ts";
import { type Exposure, endOf, isNote, type Remark } from "../../model/holding.ts";
import { interning, unique, uniqueBy } from "../../model/lists.ts";
import type {
  AcceptanceResult,
  AccountResult,
  AppResult,
  ExposureResult,
  HoldingResult,
  Judged,
  StepResult,
  TargetResult,
  UntouchedResult,
} from "../../model/result.ts";
import { iso } from "../../model/time.ts";
import { type AppRun, errorsOf, unreadableOf } from "../close/pass.ts";
import { type Tally, talliesOf } from "../close/tally.ts";
import type { Doubt } from "../who/doubts.ts";
import { beganAt, type Target } from "../who/target.ts";
import { holdingResult } from "./holdings.ts";
import { judgeApp, judgeCoverage, judgeTarget } from "./verdict.ts";

/** What a result says besides what the passes saw. */
export interface Findings {
  readonly now: number;
  readonly accepted: ReadonlyMap<string, AcceptanceResult>;
  readonly untouched: readonly UntouchedResult[];
  readonly notes: readonly string[];
  /** By person. Those of somebody who has a target go with it. */
  readonly doubts?: ReadonlyMap<string, readonly Doubt[]>;
  /** From the review. */
  readonly remarks?: ReadonlyMap<Target, readonly Remark[]>;
  /** By account id. */
  readonly factors?: ReadonlyMap<string, readonly HoldingResult[]>;
}

export function toResult(run: AppRun, findings: Findings): AppResult {
  const errors = errorsOf(run);
  const unreadable = unreadableOf(run);
  const coverage = judgeCoverage(errors, unreadable);
  const intern = interning<readonly StepResult[]>();
  return judgeApp({
    app: run.app.name,
    targets: run.targets.map((target) => targetResult(run, target, coverage, findings, intern)),
    untouched: findings.untouched,
    unreadable,
    errors,
    notes: findings.notes,
    searchesBy: run.app.accounts.searchesBy,
  });
}

/** The result of an app that was not searched. */
export function unsearched(app: string, untouched: readonly UntouchedResult[], errors: readonly string[]): AppResult {
  return judgeApp({ app, targets: [], untouched, unreadable: [], errors, notes: [] });
}

export function accountResult(subject: Subject): AccountResult {
  const { id, emails, enabled, admin, deleted } = subject;
  return { id, name: nameOf(subject), emails, enabled, admin, deleted };
}

export function exposureResult(
  app: string,
  accountId: string | undefined,
  { code, summary, remedy, endsAt, appWide }: Exposure,
  accepted: ReadonlyMap<string, AcceptanceResult>,
  since: number,
): ExposureResult {
  const id = findingId(app, code, appWide ? undefined : accountId);
  return { id, summary, remedy, endsAt: iso(endsAt), accepted: covering(accepted.get(id), since) };
}

function targetResult(
  run: AppRun,
  target: Target,
  coverage: Judged,
  findings: Findings,
  intern: (steps: readonly StepResult[]) => readonly StepResult[],
): TargetResult {
  const { now, accepted } = findings;
  const tallies = talliesOf(run, target);
  const steps = intern(tallies.map(stepResult));
  const all = [
    ...target.remarks,
    ...(findings.doubts?.get(target.person) ?? []).flatMap(({ exposure }) => exposure ?? []),
    ...(findings.remarks?.get(target) ?? []),
    ...run.passes.flatMap(({ remarks }) => remarks?.get(target) ?? []),
    ...tallies.flatMap(({ remarks, listed }) => [...remarks, ...listed.flatMap(({ holding }) => holding.leaves ?? [])]),
  ];
  // What still works can undo the edits, so its end counts only if every read-back began after it.
  const readAt = Math.min(now, ...tallies.flatMap(({ readAt }) => readAt ?? []));
  const remarks = all.filter((remark) => endOf(remark) > readAt).sort((a, b) => endOf(a) - endOf(b));
  const exposures = uniqueBy(
    remarks
      .filter((remark): remark is Exposure => !isNote(remark))
      .map((exposure) => exposureResult(run.app.name, target.subject?.id, exposure, accepted, beganAt(target, now))),
    ({ id }) => id,
  );
  return {
    person: target.person,
    account: target.subject ? accountResult(target.subject) : null,
    ...judgeTarget(coverage, steps, exposures),
    owners: target.owners?.size
      ? [...target.owners.values()].map((owner) => accountResult({ ...owner, deleted: false }))
      : undefined,
    steps,
    holdings: tallies.flatMap(({ source, listed }) => listed.map((found) => holdingResult(source, found, now))),
    factors: target.subject && findings.factors?.get(target.subject.id),
    exposures,
    notes: unique(remarks.filter(isNote).map(({ note }) => note)),
  };
}

function stepResult({
  source,
  rights,
  found,
  removed,
  remaining,
  returned,
  cameBack,
  revokedAt,
  checkedAt,
}: Tally): StepResult {
  return {
    source: source.name,
    kind: source.kind,
    enables: source.enables || undefined,
    rights: rights.length > 0 ? rights : undefined,
    found,
    removed,
    remaining: remaining ?? null,
    returned,
    cameBack: cameBack || undefined,
    revokedAt: iso(revokedAt),
    checkedAt: iso(checkedAt),
  };
}
