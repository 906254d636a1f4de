// How a profile's app is known from its folder and its schema, and what of its settings the profile relies on.
import { Refusal } from "../model/errors.ts";
import type { Json } from "../model/holding.ts";
import type { Site } from "../sources/site.ts";
import type { Database } from "../stores/sql/database.ts";
import type { Backend, FoundSettings } from "./found-settings.ts";
import type { Runtime } from "./settings/runtime.ts";

export type Options = Readonly<Record<string, Json>>;

export interface Hints {
  readonly sessions?: string;
  readonly known: Options;
  /** The app's settings were read, so an option that is not `known` has its default. */
  readonly hasSettings?: boolean;
}

export interface Question {
  /** Whether the value bears on a verdict, given what is known so far. */
  when?(known: Options, backends: readonly Backend[]): boolean;
  /** The unit in which the app's own setting is a bare number. */
  readonly unit?: "s" | "m";
}

/** A `when` for a value that matters only while another option has one of these values. */
export function whileIs(option: string, ...values: string[]): (known: Options) => boolean {
  return (known) => values.includes(String(known[option]));
}

/** How `init` knows a profile's app. */
export interface Recogniser {
  /** What the settings file is usually called; `.env` by default. */
  readonly settingsFile?: string;
  /** Undefined unless the folder or file is this app's. */
  readSettings?(place: string, runtime?: Runtime): FoundSettings | undefined;
  /** Undefined unless a container's variables alone show that it runs this app. */
  readImage?(runtime: Runtime): FoundSettings | undefined;
  /** By `sessions` or an option's name. A computed value that is not listed is always asked for. */
  readonly questions?: Readonly<Record<string, Question>>;
  /** The reader adds to the usual `.env` files, which are still read where it finds nothing. */
  readonly addsToUsual?: boolean;
  /** What both the app and the profile assume for `sessions` or an option that is not set. Empty means none. */
  readonly defaults?: Options;
  /** The options that the profile is safe without. Any other that the settings have and the config lacks is a difference. */
  readonly optional?: readonly string[];
  /** The options whose changes are judged in another way. */
  readonly uncompared?: readonly string[];
  /** The backends that the config's own options list. */
  backendsIn?(options: Options): Backend[];
  /** Whether the profile closes or reports what this backend lets in. Any other backend is an exposure. */
  knowsBackend?(name: string, options: Options): boolean;
  /**
   * Undefined unless the database is this app's; else the options that it and the place of the sessions show.
   * `known` has those from the settings and the command line, which win.
   */
  readSchema(database: Database, hints: Hints): Promise<Options | undefined>;
  /** Those of the deciding options that matter for this database; by default, all. */
  deciding?(site: Site, hints: Hints): Promise<string[]>;
}

/** Whether the app has settings files of its own kind, so that the usual `.env` says nothing of it. */
export function hasOwnSettings(recogniser: Recogniser | undefined): boolean {
  return recogniser?.readSettings !== undefined && !recogniser.addsToUsual;
}

/** The prefix of the app's tables. `prefixOf` gives the one that a table shows. Several apps are not guessed between. */
export async function findPrefix(
  database: Database,
  option: string,
  known: Options,
  prefixOf: (table: string) => Promise<string | undefined>,
): Promise<string | undefined> {
  const prefixes = new Set<string | undefined>();
  for (const name of await database.tableNames()) prefixes.add(await prefixOf(name));
  prefixes.delete(undefined);
  if (prefixes.size > 0 && known[option] !== undefined) return String(known[option]);
  if (prefixes.size <= 1) return [...prefixes][0];
  const choices = [...prefixes].map((prefix) => `"${prefix}"`).join(" and ");
  throw new Refusal(
    `${database.name} holds several apps, whose tables begin with ${choices}. Add --option ${option}=PREFIX`,
  );
}

/** Whether there is such a table with all of these columns, whatever their letter case and underscores. */
export async function hasTable(database: Database, name: string, ...columns: string[]): Promise<boolean> {
  const bare = (text: string): string => text.toLowerCase().replaceAll("_", "");
  const present = (await database.table(name))?.columns.map((column) => bare(column.name));
  return present !== undefined && columns.every((column) => present.includes(bare(column)));
}
