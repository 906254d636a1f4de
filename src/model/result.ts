// The results of the commands that look at or remove access.
import type { AcceptanceResult } from "./acceptance.ts";
import type { Scrubbed } from "./app.ts";
import type { Kind } from "./holding.ts";

// These are printed as they are by --json and kept in the audit log. Fields may be added, never renamed or removed.

export type Verdict = "closed" | "closing" | "open" | "unknown";

export interface Judged {
  /** The worst of `verdicts`. */
  readonly verdict: Verdict;
  /** All that apply, the worst first: a run can be both unknown and open. */
  readonly verdicts: readonly Verdict[];
  /** When the last exposure with a known end runs out. */
  readonly closesAt?: string;
}

export interface HoldingResult {
  readonly source: string;
  readonly kind: Kind;
  readonly fingerprint: string;
  readonly label?: string;
  /** The IP address that the app has noted for it. */
  readonly client?: string;
  readonly startedAt?: string;
  readonly lastUsedAt?: string;
  /** If left alone. Missing means never. */
  readonly expiresAt?: string;
  /** However much it is used. */
  readonly absoluteAt?: string;
  readonly expired: boolean;
  /** It opens new sessions, as remember-me does. */
  readonly signsIn?: boolean;
  /** Its times are stored with no zone, so starts are the earliest reading and ends the latest. */
  readonly zoneUnknown?: boolean;
}

export interface StepResult {
  readonly source: string;
  readonly kind: Kind;
  /** The grant that is the enabled flag. */
  readonly enables?: boolean;
  /** Of another grant: the names of the first rights that were found. */
  readonly rights?: readonly string[];
  readonly found: number;
  readonly removed: number;
  /** Null when the source could not be read back. */
  readonly remaining: number | null;
  /** Written back or minted after the first sweep. */
  readonly returned: number;
  /** An earlier run had left nothing here, and this one had to remove something again. */
  readonly cameBack?: boolean;
  readonly revokedAt?: string;
  readonly checkedAt?: string;
}

export interface AccountResult {
  readonly id: string;
  readonly name: string;
  readonly emails: readonly string[];
  /** As it was when the command began. */
  readonly enabled: boolean;
  readonly admin: boolean;
  readonly deleted: boolean;
}

export interface TargetResult extends Judged {
  readonly person: string;
  /** Null where the target is not one account, as with `revoke --all`. */
  readonly account: AccountResult | null;
  /** With `revoke --fingerprint`: whose it was. */
  readonly owners?: readonly AccountResult[];
  readonly steps: readonly StepResult[];
  /** What the last pass found. */
  readonly holdings: readonly HoldingResult[];
  /** Of a contained account: the second factors and further addresses that it still has. */
  readonly factors?: readonly HoldingResult[];
  readonly exposures: readonly ExposureResult[];
  readonly notes: readonly string[];
}

export interface ExposureResult {
  readonly id: string;
  readonly summary: string;
  readonly remedy: string;
  readonly endsAt?: string;
  readonly accepted?: AcceptanceResult;
}

export interface UnreadableResult {
  /** Accepting this id covers every unreadable entry of the source. */
  readonly id: string;
  readonly source: string;
  count: number;
  accepted: number;
  readonly entries: { readonly id: string; readonly cause: string; readonly accepted?: AcceptanceResult }[];
}

/** Somebody for whom nothing was done in an app. */
export interface UntouchedResult {
  readonly person: string;
  /** "no-match": no account has the name. "pending": the app did not answer. For the others, see `message`. */
  readonly why: "no-match" | "pending" | "refused" | "skipped" | "not-asked";
  readonly message?: string;
  readonly exposures: readonly ExposureResult[];
}

export interface AppResult extends Judged {
  readonly app: string;
  readonly targets: readonly TargetResult[];
  readonly untouched: readonly UntouchedResult[];
  readonly unreadable: readonly UnreadableResult[];
  readonly errors: readonly string[];
  readonly notes: readonly string[];
  /** Set where its accounts have only login names, or only addresses. */
  readonly searchesBy?: "name" | "address";
  /** The ledger has the app, and the config does not. */
  readonly notInConfig?: boolean;
}

export interface PersonResult extends Judged {
  readonly person: string;
  /** How many accounts were matched, over all apps. */
  readonly accounts: number;
}

export interface ScrubResult extends Scrubbed {
  readonly store: string;
  readonly error?: string;
}

/** The result of inspect, offboard, contain, revoke and verify. */
export interface AccessResult extends Judged {
  readonly run?: string;
  readonly dryRun?: boolean;
  readonly people: readonly PersonResult[];
  readonly apps: readonly AppResult[];
  /** The apps that `--app` left out. */
  readonly notCovered?: readonly string[];
  /** Unknown names, and accounts that are newer than their row in a list. They leave the verdict alone. */
  readonly passedOver?: readonly ExposureResult[];
  /** With --scrub. */
  readonly scrubbed?: readonly ScrubResult[];
}
