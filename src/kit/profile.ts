// The one record that describes a kind of app: its stores, its options, how it is recognised, and how it is opened.
import type * as z from "zod";
import type { App } from "../model/app.ts";
import type { AccountsMapping } from "../sources/mapping.ts";
import type { Site } from "../sources/site.ts";
import type { Recogniser } from "./recogniser.ts";
import type { StoreSpec } from "./stores.ts";

export interface UsualAddresses {
  readonly database?: string;
  /** A URL, a folder or a file. */
  readonly sessions?: string;
}

/** An app's entry in the config, as its profile sees it. */
export type AppEntry<Options, Addresses = UsualAddresses> = Addresses & {
  readonly options: Options;
  readonly accounts?: AccountsMapping;
};

/** The config's own sources, exposures and audit trail are added to these. */
export type Parts = Omit<App, "name" | "record">;

export interface Profile<Options = unknown, Addresses = UsualAddresses> {
  /** One line for `profile list`. */
  readonly about?: string;
  /** The keys of the app's entry that say where its stores are. `database` becomes `site.database`. */
  readonly stores: { readonly [Name in keyof Addresses]: StoreSpec<NonNullable<Addresses[Name]>> };
  /** The schemes of the URLs for which `init --server` chooses this profile. */
  readonly schemes?: readonly string[];
  /** Whether the entry may, or must, map the account table itself. */
  readonly accounts?: "required" | "optional";
  /** A strict object. An option may be marked with `secret` or `decides`. */
  readonly options: z.ZodType<Options> & { readonly shape: Readonly<Record<string, z.ZodType>> };
  /** How `init` knows the app, and how its own settings are read. */
  readonly recognise?: Recogniser;
  /** Accounts that are refused without `--force` in every app of this kind. */
  readonly protect?: readonly string[];
  /** Its sessions are kept with the account itself, so there is no store that could be the wrong one. */
  readonly sessionsWithAccount?: boolean;
  /** With these options no session reaches a store that sessctl reads, so an empty one proves nothing wrong. */
  sessionsElsewhere?(options: Options): boolean;
  /** Connects, and finds out which optional tables exist. Options that contradict each other are a Refusal. */
  open(site: Site, entry: AppEntry<Options, Addresses>): Promise<Parts>;
}

/** A profile whose options and addresses have been checked by its own schemas. */
export type AnyProfile = Profile<unknown, object>;

export function storesOf(profile: AnyProfile): Readonly<Record<string, StoreSpec>> {
  return { ...profile.stores };
}
