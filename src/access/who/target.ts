import type { Subject } from "../../model/account.ts";
import type { Source } from "../../model/app.ts";
import type { Holding, Remark } from "../../model/holding.ts";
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
  readonly remarks: Remark[];
  entry?: LedgerEntry;
  takes(source: Source): boolean;
  /** Chooses among the holdings on offer. Without it, all are taken. */
  narrow?(batch: readonly Found[], source: Source, isFirstSweep: boolean): Promise<readonly Found[]>;
}

/** An account that is to hold nothing. */
export interface AccountTarget extends Target {
  readonly subject: Subject;
  readonly mode: Mode;
  readonly aliased: boolean;
}

export function modeTakes(mode: Mode, source: Source): boolean {
  return mode === "offboard" || source.kind !== "grant" || source.enables === true;
}

export function subjectsOf(targets: readonly Target[]): Subject[] {
  return targets.flatMap(({ subject }) => subject ?? []);
}
