// The sentences that an audit's formats share.
import type { AuditResult, Concerned, Policy, Range } from "../../commands/audit/result.ts";
import { fails, SEVERITIES, type Severity } from "../../commands/audit/severity.ts";
import { formatDuration } from "../../model/time.ts";
import type { Bar, Tone } from "../document/model.ts";
import { count } from "../text.ts";

export const TONES: Readonly<Record<Severity | AuditResult["verdict"], Tone>> = {
  critical: "worst",
  high: "bad",
  medium: "waiting",
  low: "mild",
  info: "quiet",
  pass: "good",
  fail: "bad",
  unknown: "unknown",
};

export function verdictSentence({ verdict, findings, failOn }: AuditResult): string {
  const failing = findings.filter((finding) => fails(finding, failOn)).length;
  const accepted = findings.filter((finding) => finding.accepted).length;
  const milder = findings.length - failing - accepted;
  const level = failOn === "critical" ? failOn : `${failOn} or worse`;
  return [
    verdict === "unknown" && "sessctl could not look everywhere, so there may be more.",
    failOn === "none" ? `${count(milder, "finding")}.` : `${count(failing, "finding is", "findings are")} ${level}.`,
    failOn !== "none" && milder > 0 && `${count(milder, "is", "are")} milder.`,
    accepted > 0 && `${count(accepted, "is", "are")} accepted.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function policySentence({ preset, idle, absolute, unusedTokensMs }: Policy): string {
  const range = ({ minMs, maxMs }: Range): string => `${formatDuration(minMs)} to ${formatDuration(maxMs)}`;
  const basis = preset === "default" ? "" : ` (from NIST SP 800-63B-4 ${preset.toUpperCase()})`;
  return `idle limit ${range(idle)}, absolute limit ${range(absolute)}${basis}; tokens unused for at most ${formatDuration(unusedTokensMs)}`;
}

/** How many findings each app has of each severity. Accepted ones are counted apart. */
export function barsOf({ apps, findings }: AuditResult): Bar[] {
  return apps.map(({ app, errors }) => {
    const own = findings.filter((finding) => finding.app === app);
    const parts = [...SEVERITIES, "accepted" as const].map((name) => ({
      name,
      tone: name === "accepted" ? "good" : TONES[name],
      value: own.filter(({ accepted, severity }) => (accepted ? "accepted" : severity) === name).length,
    }));
    return { label: app, parts, remark: errors.length > 0 ? "not fully read" : count(own.length, "finding") };
  });
}

export function holdingsText({ holdings, labels }: Concerned): string {
  const counts = Object.entries(holdings).map(([source, amount]) => `${amount.toLocaleString("en-US")} in ${source}`);
  const named = labels ? ` (${counts.length > 1 ? "among them " : ""}${labels.join(", ")})` : "";
  return `${counts.join(", ")}${named}`;
}
