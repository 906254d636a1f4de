// Things that a person made and that work without their account. They may serve colleagues, so they are named, never deleted.
import type { Subject } from "./account.ts";
import type { Json } from "./holding.ts";

/** Somebody who may have left things behind, with the rights that they held when they were closed. */
export interface Maker {
  readonly subject: Subject;
  readonly wasAdmin: boolean;
  /** What was created after this is somebody else's work. */
  readonly closedAt: number;
  /** The administrators created from this time on are listed. */
  readonly lookBackTo: number;
  /** Set where the account is contained. It is "dated" if the operator has said since when a thief may have had it. */
  readonly theft?: "dated" | "undated";
  /** The undo data of the rights that sessctl has taken from them in this table. */
  takenFrom(table: string): Promise<readonly Json[]>;
}

/** One thing that exists now, and one person whom it concerns. */
export interface Thing {
  readonly maker: Maker;
  /** Its kind and its own id, as in `deploy-key/7`. */
  readonly code: string;
  /** Names it, as in `deploy key "ci" on acme/site`. Never a secret. */
  readonly name: string;
  readonly createdAt?: number;
  /** When the shared secret that it was made with was issued. Whoever had seen that could make it at any later time. */
  readonly secretIssuedAt?: number;
  /** The app recorded the person as its maker; or their rights allowed it; or nobody else is left to run it. */
  readonly tie: "made" | "could-have-made" | "only-owner";
  /** A sentence on what it can still do. */
  readonly risk?: string;
  readonly remedy: string;
}

/** Lists the things of one kind, for all makers at once. */
export type LeftBehind = (makers: readonly Maker[]) => Promise<Thing[]>;
