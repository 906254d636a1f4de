// What the audit log proves of one closure. Its verdict comes from the same rules as a command's.
import { judge, judgeExposure, judgeStep } from "../../access/result/verdict.ts";
import { covering } from "../../model/acceptance.ts";
import { fold } from "../../model/account.ts";
import { unique } from "../../model/lists.ts";
import type {
  AcceptanceResult,
  AccountResult,
  ExposureResult,
  Judged,
  TargetResult,
  Verdict,
} from "../../model/result.ts";
import type { AccountEvidence, ExposureEvidence, HeldEvidence, StepEvidence, Verification } from "./result.ts";

/** A run's end, as far as one app's result goes. */
export interface Observation {
  readonly run: string;
  readonly command: string;
  readonly at: string;
  /** Why the app was not fully read. */
  readonly errors: readonly string[];
}

/** The acceptances that the log has, with the latest for each id. */
export type Acceptances = ReadonlyMap<string, AcceptanceResult>;

/** One account from the run that began to close it, through every later look, until it is restored. */
export class Closure {
  /** The names that operators gave, in lower case. */
  readonly people = new Set<string>();
  /** The runs that changed it, or meant to. */
  readonly runs = new Set<string>();
  action: AccountEvidence["action"];
  restoredAt: string | undefined;
  restoredWith: string | undefined;
  /** Set from `account.started`, or a failed check, until a run's end is seen. */
  unfinished = false;
  #steps: StepEvidence[] = [];
  readonly #exposures = new Map<string, ExposureEvidence>();
  readonly #held = new Map<string, HeldEvidence>();
  #latest: (Observation & { readonly target?: TargetResult }) | undefined;
  #cleanSince: string | undefined;
  #verification: Verification | undefined;

  constructor(
    readonly app: string,
    readonly account: AccountResult | null,
    readonly person: string,
    public startedAt: string,
  ) {
    this.people.add(fold(person));
  }

  get names(): string[] {
    return [...this.people, ...(this.account ? [this.account.name, ...this.account.emails].map(fold) : [])];
  }

  get seenAt(): string {
    return this.#latest?.at ?? this.startedAt;
  }

  /** An edit that is tried again is logged again, so the first record of its removal counts. */
  noteHeld(holdings: readonly HeldEvidence[]): void {
    for (const holding of holdings) {
      const key = `${holding.source}/${holding.fingerprint}`;
      if (!this.#held.get(key)?.takenAt) this.#held.set(key, holding);
    }
  }

  /** Without a target, a `verify` could not reach the app. */
  see(observation: Observation, target?: TargetResult): void {
    const { run, command, at } = observation;
    const isVerify = command === "verify";
    this.#latest = { ...observation, target };
    this.#verification = isVerify ? { run, at, verdict: target?.verdict ?? "unknown" } : undefined;
    if (!target) return;
    this.unfinished = false;
    const { steps, exposures, factors = [] } = target;
    this.noteHeld(factors.map((factor) => ({ ...factor, run })));
    const removed = steps.some((step) => step.removed > 0);
    if (removed || !isVerify) this.runs.add(run);
    if (removed || steps.some(({ remaining }) => remaining)) this.#cleanSince = undefined;
    if (steps.every(({ remaining }) => remaining === 0)) {
      this.#cleanSince ??= latestOf(steps.map(({ checkedAt }) => checkedAt)) ?? at;
    }

    const isFirst = this.#steps.length === 0;
    for (const step of steps) {
      const waiting = this.#steps.filter(({ source, closedAt }) => source === step.source && closedAt === undefined);
      const closedAt = step.remaining === 0 ? (step.revokedAt ?? step.checkedAt) : undefined;
      for (const each of waiting) each.closedAt = closedAt;
      // Cron repeats a check every hour, and only what is news is a step.
      const isNews = isFirst || step.removed > 0 || (step.found > 0 && waiting.length === 0);
      if (isNews) this.#steps.push({ ...step, run, closedAt });
    }
    // `verify` does not look again at what outlives a revocation, so there only a known end can pass.
    const isOver = ({ endsAt }: ExposureEvidence): boolean =>
      this.action !== "revoke" || (endsAt !== undefined && steps.every(({ checkedAt = "" }) => checkedAt > endsAt));
    for (const [id, gone] of target.verdict === "unknown" ? [] : this.#exposures) {
      const endedAt = gone.accepted?.at ?? (gone.endsAt && gone.endsAt < at ? gone.endsAt : at);
      if (isOver(gone)) this.#exposures.set(id, { ...gone, closedAt: gone.closedAt ?? endedAt });
    }
    for (const exposure of exposures) this.#exposures.set(exposure.id, exposure);
  }

  /** `settled` are the ids of candidates about which `link` has an answer. */
  evidence(acceptances: Acceptances, now: string, settled: ReadonlySet<string>): AccountEvidence {
    const { app, account, action, startedAt, restoredAt } = this;
    const { target, at = now, errors = [] } = this.#latest ?? {};
    const exposures = [...this.#exposures.values()]
      .filter(({ id }) => !settled.has(id))
      .map((each) => {
        // An older sessctl let an acceptance cover later closures.
        const accepted = covering(each.accepted, Date.parse(startedAt));
        return asOfNow({ ...each, accepted }, at, acceptances, now);
      });
    const status = restoredAt ? "restored" : this.#verdict(exposures);
    const unproved = this.unfinished || !this.#latest ? ["The audit log has no read-back of this account."] : [];
    return {
      app,
      account,
      action,
      status,
      startedAt,
      closedAt:
        status === "closed" ? latestOf([this.#cleanSince, ...exposures.map((each) => each.closedAt)]) : undefined,
      closesAt:
        status === "closing" ? latestOf(exposures.map((each) => (each.closedAt ? undefined : each.endsAt))) : undefined,
      restoredAt,
      restoredWith: this.restoredWith,
      steps: this.#steps,
      held: this.#held.size > 0 ? [...this.#held.values()].sort(byAge) : undefined,
      exposures,
      verification: this.#verification,
      notes: unique([...unproved, ...errors, ...(target?.notes ?? [])]),
    };
  }

  #verdict(exposures: readonly ExposureEvidence[]): Verdict {
    const target = this.#latest?.target;
    if (this.unfinished || !target || target.verdict === "unknown") return "unknown";
    return judge([...target.steps.map(judgeStep), ...inForce(exposures)]).verdict;
  }
}

/** What has no time comes first. */
export function byAge(a: HeldEvidence, b: HeldEvidence): number {
  const timeOf = ({ startedAt, lastUsedAt }: HeldEvidence): string => startedAt ?? lastUsedAt ?? "";
  return timeOf(a).localeCompare(timeOf(b));
}

/** Since it was last seen, an exposure may have been accepted, or its acceptance lapsed. Its end counts only once read back. */
export function asOfNow(
  exposure: ExposureResult & { readonly closedAt?: string },
  seenAt: string,
  acceptances: Acceptances,
  now: string,
): ExposureEvidence {
  if (exposure.closedAt) return exposure;
  const later = acceptances.get(exposure.id);
  const given = later && later.at >= seenAt ? later : exposure.accepted;
  const accepted = given?.until && given.until <= now ? undefined : given;
  return { ...exposure, accepted, closedAt: accepted?.at };
}

export function verdictOn(exposures: readonly ExposureEvidence[]): Verdict {
  return judge(inForce(exposures)).verdict;
}

function inForce(exposures: readonly ExposureEvidence[]): Judged[] {
  return exposures.filter(({ closedAt }) => !closedAt).map(judgeExposure);
}

/** ISO times in UTC sort as text. */
export function latestOf(times: readonly (string | undefined)[]): string | undefined {
  return times.filter(Boolean).sort().at(-1);
}
