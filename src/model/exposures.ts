// How one list of exposures answers both questions: what is left of a closed account, and what outlives `revoke`.
import type { Subject } from "./account.ts";
import { isNote, type Remark } from "./holding.ts";

/** The kinds that `revoke` takes. */
export const REVOCABLE = ["session", "token"] as const;
export type Revocable = (typeof REVOCABLE)[number];

export const WHILE_DISABLED = ["works", "refused", "ended"] as const;

/** Looks at one closed account. `revokedAt` is when it last lost a holding, or now if it never has. */
export type Reviewer = (who: Subject, revokedAt: number) => Promise<readonly Remark[]>;

export interface Occasion {
  /** Missing where the question is about everybody, as for `revoke --all` and `audit`. */
  readonly who?: Subject;
  readonly revokedAt: number;
}

/** A way in that no source holds. */
export interface ExposureRule {
  /** `revoke` of these kinds leaves it too. There the account stays enabled and keeps its password. */
  readonly outlives?: readonly Revocable[];
  /**
   * What closing the account does to it. By default it "works" on. One that is "refused" only for as long as the account
   * stays closed becomes a note, and `restore` waits for its end. One that is "ended" is not mentioned.
   */
  readonly whileDisabled?: (typeof WHILE_DISABLED)[number];
  find(occasion: Occasion): readonly Remark[] | Promise<readonly Remark[]>;
}

/** A bare reviewer is a rule that outlives no `revoke`. */
export type Exposures = readonly (ExposureRule | Reviewer)[];

/** `ended` are the codes of those that a command has ended. */
export function notEnded(remarks: readonly Remark[], ended: readonly string[]): Remark[] {
  return remarks.filter((remark) => isNote(remark) || !ended.includes(remark.code));
}

export async function onceClosed(
  rule: Exposures[number],
  who: Subject,
  revokedAt: number,
  ended: readonly string[] = [],
): Promise<readonly Remark[]> {
  if (typeof rule === "function") return notEnded(await rule(who, revokedAt), ended);
  if (rule.whileDisabled === "ended") return [];
  const remarks = notEnded(await rule.find({ who, revokedAt }), ended);
  return rule.whileDisabled === "refused" ? remarks.flatMap(heldBack) : remarks;
}

export async function afterRevoke(rules: Exposures, kind: Revocable, occasion: Occasion): Promise<Remark[]> {
  const remarks: Remark[] = [];
  for (const rule of rules) {
    const isLeft = typeof rule !== "function" && rule.outlives?.includes(kind);
    if (isLeft) remarks.push(...(await rule.find(occasion)));
  }
  return remarks;
}

/** A mere note on what the app now refuses says nothing of this account. */
function heldBack(remark: Remark): Remark | [] {
  if (isNote(remark)) return remark.revivesUntil === undefined ? [] : remark;
  return {
    note: `${remark.summary} The app refuses this only while the account is closed, so it must end before a restore. ${remark.remedy}`,
    revivesUntil: remark.endsAt ?? Number.POSITIVE_INFINITY,
  };
}
