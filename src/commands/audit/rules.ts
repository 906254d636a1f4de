// The rules that `audit` holds each account against.
import { modeTakes } from "../../access/who/target.ts";
import type { Source } from "../../model/app.ts";
import { beganBefore, type Holding, hasExpired } from "../../model/holding.ts";
import { formatDuration, MINUTE, ZONE_SPREAD } from "../../model/time.ts";
import type { Holder } from "./holders.ts";
import type { Policy } from "./result.ts";
import type { Severity } from "./severity.ts";

/** A start or a use this far ahead is more than clocks drift. */
const DRIFT = 5 * MINUTE;

export interface Rule {
  readonly severity: Severity;
  readonly summary: string;
  readonly remedy: string;
  /** The command that fixes it for one account. */
  readonly fix: "verify" | "offboard" | "revoke" | "inspect";
}

const PRESUMED = "A source counts as working unless it is listed under the app's blockedWhenDisabled.";

/** The findings that list accounts. */
export function rulesOf({ idle, absolute, unusedTokensMs }: Policy) {
  const longest = formatDuration(absolute.maxMs);
  return {
    "came-back": {
      severity: "critical",
      summary: "Accounts that sessctl closed hold something again.",
      remedy: "Close them again. If somebody was rehired, use sessctl restore.",
      fix: "verify",
    },
    "revoked-came-back": {
      severity: "critical",
      summary: "Credentials that sessctl revoked are back, as after restoring a backup.",
      remedy: "Revoke them again.",
      fix: "verify",
    },
    unfinished: {
      severity: "high",
      summary: "Closing these accounts was begun and not finished.",
      remedy: "Finish it.",
      fix: "verify",
    },
    "disabled-working": {
      severity: "high",
      summary: "Disabled accounts hold sessions or tokens that work now.",
      remedy: `Offboard them. ${PRESUMED}`,
      fix: "offboard",
    },
    "deleted-working": {
      severity: "high",
      summary: "Deleted accounts left sessions or tokens that work now.",
      remedy: `Remove them. ${PRESUMED}`,
      fix: "offboard",
    },
    "not-on-roster": {
      severity: "high",
      summary: "Enabled accounts belong to nobody on the list of current staff.",
      remedy: "Offboard those who have left, and accept service accounts.",
      fix: "offboard",
    },
    "disabled-dormant": {
      severity: "medium",
      summary: "Disabled accounts hold sessions, tokens or rights that re-enabling would revive.",
      remedy: "Offboard them. sessctl restore can still give the rights back.",
      fix: "offboard",
    },
    "admin-token": {
      severity: "medium",
      summary: `Administrators hold standing tokens, which last longer than ${longest}.`,
      remedy: "Revoke them, and give automation an account with fewer rights.",
      fix: "revoke",
    },
    "token-unused": {
      severity: "medium",
      summary: `Tokens have gone unused for longer than ${formatDuration(unusedTokensMs)}.`,
      remedy: "Revoke them.",
      fix: "revoke",
    },
    "session-too-old": {
      severity: "medium",
      summary: `Sessions still work, although they began more than ${longest} ago.`,
      remedy: "End them, and give the app an absolute limit within the policy.",
      fix: "revoke",
    },
    "session-too-idle": {
      severity: "medium",
      summary: `Sessions still work, although no use is on record for more than ${formatDuration(idle.maxMs)}.`,
      remedy: "End them, and give the app an idle limit within the policy.",
      fix: "revoke",
    },
    "future-dated": {
      severity: "medium",
      summary: "Credentials are dated in the future, so their limits do not hold.",
      remedy: "Check the clocks with sessctl clock, and the zone in the mapping. If both are right, revoke them.",
      fix: "revoke",
    },
    "deleted-dormant": {
      severity: "low",
      summary: "Deleted accounts left sessions, tokens or rights that a new account with the same id would inherit.",
      remedy: "Remove them.",
      fix: "offboard",
    },
    "token-never-expires": {
      severity: "low",
      summary: "Tokens never expire.",
      remedy: "Replace them with tokens that expire, or revoke them.",
      fix: "revoke",
    },
    administrator: {
      severity: "info",
      summary: "These accounts are administrators.",
      remedy: "Check that each still needs to be one.",
      fix: "inspect",
    },
  } as const satisfies Record<string, Rule>;
}

export type Code = keyof ReturnType<typeof rulesOf>;

export interface Setting {
  readonly source: Source;
  /** The app refuses this source's entries while their account is disabled. */
  readonly blocked: boolean;
  readonly policy: Policy;
  readonly now: number;
}

/** The rules that one holding breaks. `holder` is missing for a token that has no owner. */
export function codesFor(holding: Holding, holder: Holder | undefined, setting: Setting): Code[] {
  const { source, blocked, now } = setting;
  const { kind } = source;
  const state = holder?.state ?? "user";
  if (state === "offboard" || state === "contain") return modeTakes(state, source) ? ["came-back"] : [];
  if (kind === "password" || kind === "address" || source.enables || hasExpired(holding, now)) return [];
  // A link mailed to an address that no account has is an invitation, or dead.
  if (holder?.by === "email" && kind !== "session") return [];
  if (state === "disabled" || state === "deleted") {
    return [`${state}-${kind === "grant" || blocked ? "dormant" : "working"}`];
  }
  return kind === "grant" ? [] : codesInUse(holding, state === "admin", setting);
}

function codesInUse(holding: Holding, admin: boolean, { source, policy, now }: Setting): Code[] {
  const { startedAt, lastUsedAt, expiresAt = Infinity, vague } = holding;
  const seenAt = lastUsedAt ?? (source.recordsUse ? startedAt : undefined);
  const unusedFor = seenAt === undefined ? 0 : now - seenAt - (vague ? ZONE_SPREAD : 0);
  const codes: Code[] = [];
  if (!holding.misdated && Math.max(startedAt ?? 0, lastUsedAt ?? 0) > now + DRIFT) codes.push("future-dated");
  if (source.kind === "session") {
    if (startedAt !== undefined && beganBefore(holding, now - policy.absolute.maxMs)) codes.push("session-too-old");
    if (!holding.misdated && unusedFor > policy.idle.maxMs) codes.push("session-too-idle");
    return codes;
  }
  if (expiresAt === Infinity) codes.push("token-never-expires");
  if (!holding.misdated && unusedFor > policy.unusedTokensMs) codes.push("token-unused");
  if (admin && expiresAt - (startedAt ?? now) > policy.absolute.maxMs) codes.push("admin-token");
  return codes;
}
