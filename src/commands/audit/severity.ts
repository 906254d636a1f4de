// How grave a finding is, and whether it fails the audit.
import type { AuditResult, Finding } from "./result.ts";

/** The worst first. */
export const SEVERITIES = ["critical", "high", "medium", "low", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export function fails({ severity, accepted }: Finding, failOn: AuditResult["failOn"]): boolean {
  return !accepted && failOn !== "none" && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn);
}
