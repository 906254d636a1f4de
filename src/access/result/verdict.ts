// The one place where verdicts are decided, for commands and for reports alike.
import { groupBy } from "../../model/lists.ts";
import type {
  AccessResult,
  AppResult,
  ExposureResult,
  Judged,
  PersonResult,
  StepResult,
  UnreadableResult,
  UntouchedResult,
  Verdict,
} from "../../model/result.ts";

const WORST_FIRST: readonly Verdict[] = ["unknown", "open", "closing"];

function only(verdict: Verdict, closesAt?: string): Judged {
  return { verdict, verdicts: [verdict], closesAt };
}

/** Closed only if every part is. */
export function judge(parts: readonly Judged[]): Judged {
  const verdicts = WORST_FIRST.filter((verdict) => parts.some((part) => part.verdicts.includes(verdict)));
  const closesAt = parts
    .flatMap((part) => part.closesAt ?? [])
    .sort()
    .at(-1);
  return verdicts[0] ? { verdict: verdicts[0], verdicts, closesAt } : only("closed");
}

export function judgeStep({ remaining }: Pick<StepResult, "remaining">): Judged {
  if (remaining === null) return only("unknown");
  return only(remaining > 0 ? "open" : "closed");
}

export function judgeExposure({ accepted, endsAt }: ExposureResult): Judged {
  if (accepted) return only("closed");
  return endsAt === undefined ? only("open") : only("closing", endsAt);
}

/** What could not be seen may be anybody's. */
export function judgeCoverage(errors: readonly string[], unreadable: readonly UnreadableResult[]): Judged {
  return only(errors.length > 0 || unreadable.some(({ count, accepted }) => count > accepted) ? "unknown" : "closed");
}

export function judgeTarget(
  coverage: Judged,
  steps: readonly StepResult[],
  exposures: readonly ExposureResult[],
): Judged {
  return judge([coverage, ...steps.map(judgeStep), ...exposures.map(judgeExposure)]);
}

function judgeUntouched({ why, exposures }: UntouchedResult): Judged {
  // For the other causes, the exposures say what is left to do.
  const verdict = why === "pending" ? "unknown" : why === "refused" ? "open" : "closed";
  return judge([only(verdict), ...exposures.map(judgeExposure)]);
}

export function judgeApp(app: Omit<AppResult, keyof Judged>): AppResult {
  const parts = [judgeCoverage(app.errors, app.unreadable), ...app.targets, ...app.untouched.map(judgeUntouched)];
  return { ...judge(parts), ...app };
}

/** For an app's result that has changed since it was judged. */
export function rejudgeApp({ verdict: _, verdicts: __, closesAt: ___, ...app }: AppResult): AppResult {
  return judgeApp(app);
}

export function judgeAll(apps: readonly AppResult[]): AccessResult {
  const parts = apps.flatMap(({ targets, untouched }) => [
    ...targets.flatMap((target) => (target.account ? { ...target, accounts: 1 } : [])),
    ...untouched.map((each) => ({ ...judgeUntouched(each), person: each.person, accounts: 0 })),
  ]);
  const people = [...groupBy(parts, ({ person }) => person)].map(
    ([person, own]): PersonResult => ({
      person,
      ...judge(own),
      accounts: own.reduce((sum, { accounts }) => sum + accounts, 0),
    }),
  );
  return { ...judge(apps), people, apps };
}

/** Changes some of each app's result, and judges the whole again. */
export function amend(result: AccessResult, change: (app: AppResult) => Partial<AppResult>): AccessResult {
  const apps = result.apps.map((app) => ({ ...app, ...change(app) }));
  return { ...result, ...judgeAll(apps.map(rejudgeApp)) };
}

/** `tolerate` is how long an exposure with a known end may still last, in milliseconds. */
export function exitStatusOf({ verdict, closesAt }: Judged, now: number, tolerate?: number): 0 | 1 | 3 {
  if (verdict === "unknown") return 3;
  if (verdict === "closing") return tolerate !== undefined && Date.parse(closesAt ?? "") <= now + tolerate ? 0 : 1;
  return verdict === "open" ? 1 : 0;
}
