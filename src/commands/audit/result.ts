import type { AcceptanceResult } from "../../model/acceptance.ts";
import type { UnreadableResult } from "../../model/result.ts";
import type { Policy } from "./policy.ts";

/** The worst first. */
export const SEVERITIES = ["critical", "high", "medium", "low", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** One account's part in a finding. */
export interface Concerned {
  /** Accepting this id covers this account alone. */
  readonly id: string;
  /** Null where the entries name no account's id. */
  readonly accountId: string | null;
  readonly name: string;
  /** How many entries, by source. */
  readonly holdings: Readonly<Record<string, number>>;
  /** Of the first few: roles, or tokens' names. */
  readonly labels?: readonly string[];
  readonly fix: string;
  readonly accepted?: AcceptanceResult;
}

export interface Finding {
  readonly id: string;
  readonly app: string;
  readonly code: string;
  readonly severity: Severity;
  readonly summary: string;
  readonly remedy: string;
  /** Missing where each account has its own. */
  readonly fix?: string;
  /** Of accounts where they are listed, else of entries. */
  readonly count?: number;
  /** When the oldest expired entry ended. */
  readonly oldest?: string;
  readonly accounts: readonly Concerned[];
  /** Its own acceptance, or the last one's if every account has one. */
  readonly accepted?: AcceptanceResult;
}

/** A finding that names no accounts, before it has an id. Without `fix`, the command is to accept it. */
export type Draft = Omit<Finding, "id" | "app" | "accounts" | "accepted"> & { readonly about: string };

export interface AppAudit {
  readonly app: string;
  /** How many accounts and entries were read. */
  readonly accounts: number;
  readonly entries: number;
  readonly unreadable: readonly UnreadableResult[];
  readonly errors: readonly string[];
  readonly notes: readonly string[];
}

export interface AuditResult {
  /** "fail": a finding at or above `failOn` is not accepted. "unknown": not everything could be read. */
  readonly verdict: "pass" | "fail" | "unknown";
  readonly at: string;
  readonly failOn: Severity | "none";
  readonly policy: Policy;
  /** The worst first. */
  readonly findings: readonly Finding[];
  readonly apps: readonly AppAudit[];
  readonly notes: readonly string[];
}

export function fails({ severity, accepted }: Finding, failOn: AuditResult["failOn"]): boolean {
  return !accepted && failOn !== "none" && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn);
}
