import { type AcceptanceResult, findingId } from "../../model/acceptance.ts";
import { nameOf, type Subject } from "../../model/account.ts";
import type { Source } from "../../model/app.ts";
import { type Exposure, hasExpired, isNote, type Remark } from "../../model/holding.ts";
import { unique, uniqueBy } from "../../model/lists.ts";
import type {
  AccountResult,
  AppResult,
  ExposureResult,
  HoldingResult,
  StepResult,
  TargetResult,
  UntouchedResult,
} from "../../model/result.ts";
import { iso } from "../../model/time.ts";
import type { Search } from "../close/search.ts";
import type { Found, Target } from "../who/target.ts";
import { judge, judgeApp, judgeExposure, judgeSight, judgeStep } from "./verdict.ts";

/** What a search has seen so far, as a result. */
export async function summarise(
  search: Search,
  untouched: readonly UntouchedResult[] = [],
  notes: readonly string[] = [],
): Promise<AppResult> {
  const accepted = await search.accepted();
  return judgeApp({
    app: search.app.name,
    targets: search.targets.map((target) => targetResult(search, target, accepted)),
    untouched,
    unreadable: [...search.unreadable.values()],
    errors: search.errorMessages(),
    notes,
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
): ExposureResult {
  const id = findingId(app, code, appWide ? undefined : accountId);
  return { id, summary, remedy, endsAt: iso(endsAt), accepted: accepted.get(id) };
}

function targetResult(search: Search, target: Target, accepted: ReadonlyMap<string, AcceptanceResult>): TargetResult {
  const now = search.job.now();
  const tallies = [...search.tallies(target)];
  const steps = tallies.map(
    ([source, tally]): StepResult => ({
      source: source.name,
      kind: source.kind,
      found: tally.found,
      removed: tally.removed,
      remaining: tally.remaining ?? null,
      returned: tally.returned,
      revokedAt: iso(tally.revokedAt),
      checkedAt: iso(tally.checkedAt),
    }),
  );
  const leaving = tallies.flatMap(([, { listed }]) => listed.flatMap(({ holding }) => holding.leaves ?? []));
  const remarks = [...target.remarks, ...leaving].filter((remark) => endOf(remark) > now).sort(byEnd);
  const exposures = uniqueBy(
    remarks.flatMap((remark) =>
      isNote(remark) ? [] : exposureResult(search.app.name, target.subject?.id, remark, accepted),
    ),
    ({ id }) => id,
  );
  const sight = judgeSight(search.errorMessages(), [...search.unreadable.values()]);
  return {
    person: target.person,
    account: target.subject ? accountResult(target.subject) : null,
    ...judge([sight, ...steps.map(judgeStep), ...exposures.map(judgeExposure)]),
    steps,
    holdings: tallies.flatMap(([source, { listed }]) => listed.map((found) => holdingResult(source, found, now))),
    exposures,
    notes: unique(remarks.filter(isNote).map(({ note }) => note)),
  };
}

function holdingResult(source: Source, { holding, fingerprint }: Found, now: number): HoldingResult {
  return {
    source: source.name,
    kind: source.kind,
    fingerprint,
    label: holding.label,
    startedAt: iso(holding.startedAt),
    lastUsedAt: iso(holding.lastUsedAt),
    expiresAt: iso(holding.expiresAt),
    absoluteAt: iso(holding.absoluteAt),
    expired: hasExpired(holding, now),
    signsIn: source.signsIn,
  };
}

export function endOf(remark: Remark): number {
  return (isNote(remark) ? remark.revivesUntil : remark.endsAt) ?? Number.MAX_VALUE;
}

function byEnd(a: Remark, b: Remark): number {
  return endOf(a) - endOf(b);
}
