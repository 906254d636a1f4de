import type { Json } from "../model/holding.ts";
import type { Database } from "../stores/sql/database.ts";
import type { FoundSettings } from "./found-settings.ts";

export type Options = Readonly<Record<string, Json>>;

/** How `init` knows a profile's app. */
export interface Recogniser {
  /** Undefined unless the folder or file is this app's. */
  readSettings?(place: string): FoundSettings | undefined;
  /**
   * Undefined unless the database is this app's; else the options that it and the place of the sessions show.
   * `known` has those from the settings and the command line, which win.
   */
  readSchema(database: Database, hints: { sessions?: string; known: Options }): Promise<Options | undefined>;
  /** The options that decide the verdict, show in no store, and are not `known`. */
  undeclared?(database: Database, hints: { sessions?: string; known: Options }): Promise<string[]>;
}

/** Whether there is such a table with all of these columns, whatever their letter case and underscores. */
export async function hasTable(database: Database, name: string, ...columns: string[]): Promise<boolean> {
  const bare = (text: string): string => text.toLowerCase().replaceAll("_", "");
  const present = (await database.table(name))?.columns.map((column) => bare(column.name));
  return present !== undefined && columns.every((column) => present.includes(bare(column)));
}
