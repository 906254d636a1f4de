// The presets of `policy`, with the config's changes.
import type { PolicyConfig } from "../../config/policy.ts";
import { DAY, HOUR, MINUTE, parseDuration } from "../../model/time.ts";
import type { Policy, Range } from "./result.ts";

/** The longest limits. AAL2 and AAL3 are those of NIST SP 800-63B-4. */
const PRESETS = {
  default: { idle: 24 * HOUR, absolute: 72 * HOUR },
  aal2: { idle: HOUR, absolute: 24 * HOUR },
  aal3: { idle: 15 * MINUTE, absolute: 12 * HOUR },
} as const;

export function policyOf(config: PolicyConfig = {}): Policy {
  const { preset = "default", idle, absolute, unusedTokens } = typeof config === "string" ? { preset: config } : config;
  const rangeOf = ({ min = "", max = "" }: typeof idle = {}, shortest: number, longest: number): Range => {
    const maxMs = parseDuration(max) ?? longest;
    return { minMs: parseDuration(min) ?? Math.min(shortest, maxMs), maxMs };
  };
  return {
    preset,
    idle: rangeOf(idle, 5 * MINUTE, PRESETS[preset].idle),
    absolute: rangeOf(absolute, HOUR, PRESETS[preset].absolute),
    unusedTokensMs: parseDuration(unusedTokens ?? "") ?? 90 * DAY,
  };
}
