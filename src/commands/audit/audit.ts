// `audit`: the doors left open, in every app.
import { judgeCoverage } from "../../access/result/verdict.ts";
import type { AppHandle } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { iso } from "../../model/time.ts";
import { auditApp, type Standards } from "./app.ts";
import { noticeFindings } from "./notices.ts";
import type { AuditResult } from "./result.ts";
import { fails, SEVERITIES } from "./severity.ts";

export interface AuditOptions extends Standards, Pick<AuditResult, "failOn"> {}

/** Reads every source once, and changes nothing. */
export async function audit(env: Env, handles: readonly AppHandle[], options: AuditOptions): Promise<AuditResult> {
  const { failOn, policy } = options;
  const at = iso(env.now());
  const audited = await Promise.all(handles.map((handle) => auditApp(env, handle, options)));
  const names = handles.map(({ name }) => name);
  const findings = [...audited.flatMap((each) => each.findings), ...(await noticeFindings(env, names))].sort(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
  const apps = audited.map(({ findings: _, ...app }) => app);
  const isBlind = apps.some(({ errors, unreadable }) => judgeCoverage(errors, unreadable).verdict === "unknown");
  const verdict = isBlind ? "unknown" : findings.some((finding) => fails(finding, failOn)) ? "fail" : "pass";
  const { exists, name } = env.journal;
  const notes = exists ? [] : [`There is no ledger at ${name}, so nothing could be seen to have come back.`];
  return { verdict, at, failOn, policy, findings, apps, notes };
}
