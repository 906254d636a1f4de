// What an account holds, and the exposures and notes about what no edit ends.
import type { Secret } from "./secret.ts";
import type { Stored } from "./stored.ts";
import { earliest, ZONE_SPREAD } from "./time.ts";

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

/** In the order of revocation. An address goes after the tokens that are keyed by it. */
export const KINDS = ["grant", "password", "token", "address", "session", "factor", "further-address"] as const;
export type Kind = (typeof KINDS)[number];

/** Credentials let somebody in, and never come back. */
export function isCredential(kind: Kind): boolean {
  return kind === "password" || kind === "token" || kind === "session";
}

/** Grants and the address come back with `restore`. */
export function isRestorable(kind: Kind): boolean {
  return kind === "grant" || kind === "address";
}

/** Second factors and further addresses let nobody into a closed account, so they stay. After a theft, `restore` removes them. */
export function isFactor(kind: Kind): boolean {
  return kind === "factor" || kind === "further-address";
}

/** How an entry names its account: by id, by login name, or by e-mail address. */
export interface Owner {
  readonly by: "id" | "name" | "email";
  readonly value: string;
}

/** Epoch milliseconds. Where a stored time has no known zone, starts are the earliest reading and ends the latest. */
export interface Times {
  readonly startedAt?: number;
  readonly lastUsedAt?: number;
  /** When it stops working if left alone. Missing means never. */
  readonly expiresAt?: number;
  /** When it stops working however much it is used. */
  readonly absoluteAt?: number;
  /** The zone is not known, so the start and the last use may be up to `ZONE_SPREAD` later than given. */
  readonly vague?: boolean;
  /** A time field whose value is no plausible date in its declared unit. */
  readonly misdated?: string;
}

/** Undefined when the stored times do not tell. */
export function beganBefore({ startedAt, lastUsedAt, vague }: Times, time: number): boolean | undefined {
  const seen = earliest(startedAt, lastUsedAt);
  if (seen !== undefined && seen + (vague ? ZONE_SPREAD : 0) < time) return true;
  return startedAt !== undefined && startedAt >= time ? false : undefined;
}

/** One thing that an account holds. A source adds whatever it needs to find the entry again. */
export interface Holding extends Times {
  /** An impersonator too. Empty for an anonymous session. */
  readonly owners: readonly Owner[];
  /** Tells this holding from every other. It is shown and journaled only as a fingerprint. */
  readonly key: Secret;
  /**
   * "unique", the default: no later holding can have this key. "reusable": it can be issued again, as a token's name can.
   * "fixed": every holding in its place has it, so its fingerprint tells nothing.
   */
  readonly keys?: "unique" | "reusable" | "fixed";
  /** When sessctl made this value, in place of one that it revoked. It is nobody's until the account signs in again. */
  readonly rotatedAt?: number;
  /** The app stores only the public half, so a leak of the store does not give it away. */
  readonly publicKey?: boolean;
  /** What else the store keeps of the secret, for `whose`. Without it, a leaked string is compared with `key` alone. */
  stored?(): Stored;
  /** A role or a token's name, for people to read. Never a secret. */
  readonly label?: string;
  /** The IP address that the app has noted for it. */
  readonly client?: string;
  /** What `restore` needs. Never a secret, since it is journaled. */
  readonly undo?: Json;
  /** Every user of the host has the right to read this entry. */
  readonly worldReadable?: boolean;
  /** What outlives its deletion. */
  readonly leaves?: Remark | readonly Remark[];
  /** Why it is left in place and reported: removing it could harm somebody else. */
  readonly kept?: Exposure;
}

/** An entry whose owner cannot be told. Until it expires or is accepted, it makes the verdict `unknown`. */
export interface Unreadable extends Times {
  readonly key: Secret;
  /** The cause, without any of the content. */
  readonly unreadable: string;
}

export type Entry = Holding | Unreadable;

export function isUnreadable(entry: Entry): entry is Unreadable {
  return "unreadable" in entry;
}

export function hasExpired({ expiresAt }: Times, now: number): boolean {
  return expiresAt !== undefined && expiresAt < now;
}

export function isPurgeable(times: Times & Pick<Holding, "kept">, before: number): boolean {
  return times.misdated === undefined && !times.kept && hasExpired(times, before);
}

/** A way in that no store edit ends. With an end the verdict is `closing`; without one it is `open`. */
export interface Exposure {
  /** Stable, in lower case with dashes. It is part of the id that `accept` takes. */
  readonly code: string;
  readonly summary: string;
  readonly remedy: string;
  readonly endsAt?: number;
  /** About the app rather than one account, so that one acceptance covers everybody. */
  readonly appWide?: boolean;
}

/** Worth knowing, but always true of the app or blocked while the account is disabled. It leaves the verdict alone. */
export interface Note {
  readonly note: string;
  /** Re-enabling the account before this time revives a signed ticket, so `restore` refuses. It may be Infinity. */
  readonly revivesUntil?: number;
}

export type Remark = Exposure | Note;

export function isNote(remark: Remark): remark is Note {
  return "note" in remark;
}

export function keyOfRemark(remark: Remark): string {
  return isNote(remark) ? remark.note : remark.code;
}

/** When it stops mattering. */
export function endOf(remark: Remark): number {
  return (isNote(remark) ? remark.revivesUntil : remark.endsAt) ?? Number.MAX_VALUE;
}
