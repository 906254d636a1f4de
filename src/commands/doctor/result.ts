import type { AcceptanceResult } from "../../model/acceptance.ts";
import type { Kind } from "../../model/holding.ts";

export interface Finding {
  /** For `accept`, if it begins with an app. */
  readonly id: string;
  readonly summary: string;
  readonly remedy: string;
  /** Something could not be looked at, so the exit status is 3. */
  readonly unknown?: boolean;
  readonly accepted?: AcceptanceResult;
}

export interface Counts {
  entries: number;
  attributed: number;
  anonymous: number;
  unreadable: number;
}

export interface SourceHealth {
  readonly source: string;
  readonly kind: Kind;
  readonly store: string;
  /** Null when it could not be read. */
  readonly counts: Counts | null;
  /** Null when that was not tried. */
  readonly writable: boolean | null;
}

export interface AppHealth {
  readonly app: string;
  readonly profile: string;
  readonly stores: readonly { readonly store: string; readonly reachable: boolean }[];
  readonly sources: readonly SourceHealth[];
  readonly findings: readonly Finding[];
  /** Advice that leaves the exit status alone. */
  readonly notes: readonly string[];
}

export interface DoctorResult {
  readonly config: string;
  readonly journal: string;
  /** About the config and the journal. */
  readonly findings: readonly Finding[];
  readonly apps: readonly AppHealth[];
}

/** Files a finding of one app. `code` is the rest of its id. */
export type Report = (code: string, summary: string, remedy: string, options?: { unknown: boolean }) => void;
