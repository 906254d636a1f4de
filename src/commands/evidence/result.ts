import type { Attribution } from "../../model/app.ts";
import type { LogCheck, Mode } from "../../model/journal.ts";
import type {
  AccountResult,
  ExposureResult,
  HoldingResult,
  StepResult,
  UntouchedResult,
  Verdict,
} from "../../model/result.ts";

/** The worst first. */
export const STATUSES = [
  "unknown",
  "never-offboarded",
  "open",
  "contained",
  "restored",
  "closing",
  "closed",
  "no-account",
  "not-due",
] as const;
export type Status = (typeof STATUSES)[number];

export interface RunEvidence extends Partial<Attribution> {
  readonly id: string;
  readonly command?: string;
  readonly startedAt: string;
  /** Missing if it was killed, or is still running. */
  finishedAt?: string;
  verdict?: string;
}

export interface StepEvidence extends StepResult {
  readonly run: string;
  /** When what it found was gone, in this run or a later one. */
  closedAt?: string;
}

export interface ExposureEvidence extends ExposureResult {
  /** When it ran out, was accepted, or was no longer found. */
  readonly closedAt?: string;
}

/** One thing that a contained account held. */
export interface HeldEvidence extends HoldingResult {
  /** When sessctl began to remove it. Missing for a second factor or a further address that is still there. */
  readonly takenAt?: string;
  readonly run: string;
}

/** A checklist's step that a person had to do. */
export interface ManualEvidence {
  readonly checklist: string;
  readonly id: string;
  readonly name: string;
  readonly done: boolean;
  readonly detail: string;
  readonly at: string;
  readonly run: string;
  readonly operator?: string;
}

export interface Verification {
  readonly run: string;
  readonly at: string;
  readonly verdict: Verdict;
}

export interface AccountEvidence {
  readonly app: string;
  /** Null for `revoke --all` and `revoke --fingerprint`. */
  readonly account: AccountResult | null;
  /** Missing where the account was only looked at. */
  readonly action?: Mode | "revoke";
  readonly status: Verdict | "restored";
  readonly startedAt: string;
  /** Since when no way in has remained. */
  readonly closedAt?: string;
  readonly closesAt?: string;
  readonly restoredAt?: string;
  /** The address that was confirmed when it was restored. */
  readonly restoredWith?: string;
  readonly steps: readonly StepEvidence[];
  /** After `contain`, the oldest first. */
  readonly held?: readonly HeldEvidence[];
  readonly exposures: readonly ExposureEvidence[];
  /** The latest `verify` since it was closed. */
  readonly verification?: Verification;
  readonly notes: readonly string[];
}

/** An app in which nothing was done for the person. */
export interface AppGap {
  readonly app: string;
  /** As in the run's result, where "not-asked" also means that no run on record looked for them there. */
  readonly why: UntouchedResult["why"];
  readonly message?: string;
  readonly exposures: readonly ExposureEvidence[];
}

export interface PersonEvidence {
  readonly person: string;
  readonly status: Status;
  /** YYYY-MM-DD, from the list. */
  readonly leavesOn?: string;
  /** The start of that day on this host. */
  readonly leftAt?: string;
  readonly closedAt?: string;
  readonly closesAt?: string;
  /** From `leftAt` to `closedAt`. Negative if access ended earlier. */
  readonly leavingToClosureMs?: number;
  /** The runs that acted on them or verified them last, in order. */
  readonly runs: readonly string[];
  /** By run: the ticket in their row of its list, which takes the place of the run's own. */
  readonly tickets?: Readonly<Record<string, string>>;
  readonly accounts: readonly AccountEvidence[];
  readonly untouched: readonly AppGap[];
  readonly manualSteps?: readonly ManualEvidence[];
}

export interface Control {
  readonly id: string;
  readonly about: string;
}

export interface ReportResult {
  readonly verdict: Verdict | "restored";
  readonly at: string;
  /** What it reports on: a run's id, or a list's name. */
  readonly of: { readonly run: string } | { readonly list: string };
  /** Configured apps that `--app` left out, or where no run looked for one of these people. */
  readonly notCovered: readonly string[];
  /** The worst first. */
  readonly people: readonly PersonEvidence[];
  readonly runs: readonly RunEvidence[];
  readonly log: LogCheck;
  /** The controls that this is evidence for. It does not show that they are met. */
  readonly controls: readonly Control[];
}
