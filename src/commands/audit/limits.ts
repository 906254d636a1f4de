// The findings about an app's session limits.
import type { Limits } from "../../model/app.ts";
import { formatDuration, MINUTE } from "../../model/time.ts";
import type { Census } from "./census.ts";
import type { Draft, Policy, Range } from "./result.ts";

/** Holds an app's session limits against the policy. */
export async function limitDrafts(censuses: readonly Census[], policy: Policy): Promise<Draft[]> {
  const drafts: Draft[] = [];
  let sessionLength: number | undefined;
  for (const { source, longestAbsolute, longestLife } of censuses) {
    if (source.kind !== "session") continue;
    const declared: Limits = (await source.limits?.()) ?? {};
    // Some apps, as WordPress, fix each session's end at its start and have no setting to read.
    const absolute = declared.absolute ?? (inMinutes(longestAbsolute) || undefined);
    sessionLength ??= absolute;
    const lasting =
      longestLife > 0 && longestLife < Infinity ? ` Those stored last up to ${lengthOf(longestLife)}.` : "";
    drafts.push(...judged("absolute", source.name, absolute, policy.absolute, lasting));
    // A short enough absolute limit does an idle limit's work.
    if (declared.idle !== undefined || (absolute ?? Infinity) > policy.idle.maxMs) {
      drafts.push(...judged("idle", source.name, declared.idle, policy.idle, ""));
    }
  }
  for (const { source, longestLife } of censuses) {
    if (!source.signsIn || inMinutes(longestLife) <= policy.absolute.maxMs) continue;
    const stated = sessionLength
      ? `Sessions end after ${formatDuration(sessionLength)}, but`
      : "Whenever sessions end,";
    const span = longestLife === Infinity ? "with no end" : `for up to ${lengthOf(longestLife)}`;
    drafts.push({
      code: "effective-length",
      about: source.name,
      severity: "medium",
      summary: `${stated} ${source.name} opens new ones ${span}. The policy allows ${formatDuration(policy.absolute.maxMs)}.`,
      remedy: "Shorten these tokens' life in the app, or turn them off.",
    });
  }
  return drafts;
}

function judged(limit: string, source: string, value: number | undefined, range: Range, more: string): Draft[] {
  const { minMs, maxMs } = range;
  if (value !== undefined && value >= minMs && value <= maxMs) return [];
  const allowed = `${formatDuration(minMs)} to ${formatDuration(maxMs)}`;
  const common = { code: `${limit}-limit`, about: source };
  if (value === undefined) {
    const summary = `No ${limit} limit is known for ${source}.${more} The policy asks for ${allowed}.`;
    const remedy = "Set one in the app. If it has one, add it to the source's mapping, or accept this.";
    return [{ ...common, severity: "medium", summary, remedy }];
  }
  const summary = `The ${limit} limit of ${source} is ${formatDuration(value)}, outside the policy's ${allowed}.`;
  return [{ ...common, severity: value < minMs ? "low" : "medium", summary, remedy: "Change it in the app." }];
}

/** An app stamps a start and an end a moment apart. */
function inMinutes(ms: number): number {
  return Math.round(ms / MINUTE) * MINUTE;
}

function lengthOf(ms: number): string {
  return formatDuration(inMinutes(ms) || ms);
}
