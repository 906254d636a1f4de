// What a command is after in one app: an account, or some credentials.
import type { Account, Subject } from "../../model/account.ts";
import type { Source } from "../../model/app.ts";
import { type Holding, isFactor, type Kind, type Remark } from "../../model/holding.ts";
import type { LedgerEntry, Mode } from "../../model/journal.ts";

export interface Found {
  readonly holding: Holding;
  readonly fingerprint: string;
}

/** What a command is after in one app. Each target is one part of the result. */
export interface Target {
  /** The name that the operator gave, or a description where there is no subject. */
  readonly person: string;
  /** Without one, the target is offered whatever belongs to no other target. */
  readonly subject?: Subject;
  /** Where the journal files its undo data and what its holdings leave behind. */
  readonly scope: string;
  /** Where that scope is shared, what its holdings leave behind is filed here too. */
  readonly ownScope?: string;
  /** What is known before any store is read. */
  readonly remarks: readonly Remark[];
  /** It stands for what earlier runs have revoked. */
  readonly isRevoked?: boolean;
  /** When the last of those runs was. */
  readonly revokedAt?: number;
  /** As last read. Only close/states.ts sets it. */
  entry?: LedgerEntry;
  /** Where holdings are chosen by fingerprint: the accounts that they turned out to belong to, by id. */
  readonly owners?: Map<string, Account>;
  takes(source: Source): boolean;
  /** Chooses among the holdings on offer. Without it, all are taken. */
  choose?(offer: readonly Found[], source: Source, isFirstSweep: boolean): Promise<Choice>;
  /** What outlives the edits. It is told the kinds of which something was found. */
  review?(found: readonly Kind[]): Promise<readonly Remark[]>;
}

export interface Choice {
  readonly taken: readonly Found[];
  /** What a person should know of the choice. */
  readonly remarks?: readonly Remark[];
}

/**
 * "close" is a new decision, and "keep" upholds an earlier one. "reopen" clears an account before it is restored.
 * "look" changes nothing.
 */
export type Intent = "close" | "keep" | "reopen" | "look";

/** An account that is to hold nothing. */
export interface AccountTarget extends Target {
  readonly subject: Subject;
  readonly mode: Mode;
  /** A thief may have had it: this run or an earlier one of the same closure is a `contain`. */
  readonly contained: boolean;
  readonly aliased: boolean;
  readonly intent: Intent;
  readonly forced?: boolean;
}

function isAccount(target: Target): target is AccountTarget {
  return "intent" in target;
}

export function accountsAmong(targets: readonly Target[]): AccountTarget[] {
  return targets.filter(isAccount);
}

export function isEdited(target: Target): boolean {
  return !isAccount(target) || target.intent !== "look";
}

export function staysClosed(target: Target): target is AccountTarget {
  return isAccount(target) && (target.intent === "close" || target.intent === "keep");
}

/** When its closure or revocation began. An earlier acceptance does not cover it. */
export function beganAt({ entry, revokedAt }: Target, now: number): number {
  return entry && entry.state !== "restored" ? entry.since : (revokedAt ?? now);
}

export function modeTakes(mode: Mode, source: Source): boolean {
  if (isFactor(source.kind)) return false;
  return mode === "offboard" || source.kind !== "grant" || source.enables === true;
}

export function subjectsOf(targets: readonly Target[]): Subject[] {
  return targets.flatMap(({ subject }) => subject ?? []);
}

/** One part of the review. It yields as it goes, so that a failure loses nothing that was found before it. */
export type Check = () => AsyncIterable<readonly [Target, readonly Remark[]]>;
