// Tests a mapping's `when` and `unless`. The list of conditions is closed: anything more is code.
import type { Subject } from "../model/account.ts";
import { allFitted, spellingOf } from "./fit.ts";
import type { Condition, Conditional } from "./mapping.ts";
import { allOf, RowTable } from "./rows/table.ts";
import type { Site } from "./site.ts";

/** Gives a test that asks the database once, however many accounts it is put to. */
export function testOf(site: Site, { when, unless }: Conditional): (who?: Subject) => Promise<boolean> {
  let ofApp: boolean | undefined;
  return async (who) => {
    ofApp ??= (!when || (await holds(site, when))) && !(unless && (await holds(site, unless)));
    return ofApp && !(when?.hasAddress && who?.emails.length === 0);
  };
}

/** The entries of a section whose `when` holds, fitted to this installation. */
export async function allPresent<Mapping extends Conditional>(
  site: Site,
  mappings: Readonly<Record<string, Mapping>> = {},
  models?: Site["models"],
): Promise<[string, Mapping][]> {
  const wanted: Record<string, Mapping> = {};
  for (const [name, mapping] of Object.entries(mappings)) if (await testOf(site, mapping)()) wanted[name] = mapping;
  return allFitted(site, wanted, models);
}

async function holds(site: Site, { option = {}, store, source, exists = [], rowsIn }: Condition): Promise<boolean> {
  if (!hasOptions(site.entry.options, option)) return false;
  if (store !== undefined && Object(site.entry)[store] === undefined) return false;
  if (source !== undefined && ![source].flat().some((name) => site.mappings.has(name))) return false;
  for (const name of [exists].flat()) if (!(await isThere(site, name))) return false;
  if (rowsIn === undefined) return true;
  const found = await spellingOf(site.models, rowsIn, site.database);
  return found !== undefined && (await RowTable.open(site.database, found.table)).exists(allOf([]));
}

/** A list means any of its values, and null that the option is not set. */
export function hasOptions(options: unknown, wanted: NonNullable<Condition["option"]>): boolean {
  return Object.entries(wanted).every(([name, values]) => [values].flat().includes(Object(options)[name] ?? null));
}

/** A table, or `table.column`. */
async function isThere(site: Site, name: string): Promise<boolean> {
  if (await spellingOf(site.models, name, site.database)) return true;
  const [, table, column = ""] = /^(.+)\.([^.]+)$/.exec(name) ?? [];
  return table !== undefined && (await spellingOf(site.models, table, site.database))?.optional(column) !== undefined;
}
