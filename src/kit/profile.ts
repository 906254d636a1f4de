import type * as z from "zod";
import type { App } from "../model/app.ts";
import type { AccountsMapping } from "../sources/mapping.ts";
import type { Site } from "../sources/site.ts";

/** The keys of an app's config that a profile may take, besides `options`. */
export interface Settings<Options> {
  readonly options: Options;
  /** A URL, a folder or a file. */
  readonly sessions?: string;
  readonly accounts?: AccountsMapping;
  readonly via?: readonly string[];
}

export type ProfileKey = "database" | "sessions" | "accounts" | "via";

/** The config's own sources, exposures and audit trail are added to these. */
export type Parts = Omit<App, "name" | "record">;

/** The sources of one kind of app. */
export interface Profile<Options = unknown> {
  /** Any key that is not listed is an error. */
  readonly keys: Readonly<Partial<Record<ProfileKey, "required" | "optional">>>;
  /** A strict object. */
  readonly options: z.ZodType<Options>;
  /** Accounts that are refused without `--force` in every app of this kind. */
  readonly protect?: readonly string[];
  /** Its sessions are kept with the account itself, so there is no store that could be the wrong one. */
  readonly sessionsWithAccount?: boolean;
  /** With these options no session reaches a store that sessctl reads, so an empty one proves nothing wrong. */
  sessionsElsewhere?(options: Options): boolean;
  /** Connects, and finds out which optional tables exist. Options that contradict each other are a Refusal. */
  open(site: Site, settings: Settings<Options>): Promise<Parts>;
}
