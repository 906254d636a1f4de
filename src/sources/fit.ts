// Fits a mapping to one installation: leaves out optional tables and `column?`s that it lacks, and spells a model's names.
import { SchemaError } from "../model/errors.ts";
import type { Database } from "../stores/sql/database.ts";
import { RowTable } from "./rows/table.ts";
import type { Site, Spelling } from "./site.ts";

/** The keys whose value is a column, or a list of columns. A new key of that kind belongs here. */
const COLUMNS = new Set([
  ...["id", "names", "emails", "password", "address", "bump", "owner", "field", "key", "label", "column", "columns"],
  ...["secret", "unique", "maker", "provider", "as", "client", "same", "hash", "salt", "ends", "copyOf"],
]);
/** The keys whose value is a map from columns to values. */
const BY_COLUMN = new Set(["where", "except", "set", "disable", "encoded"]);
/** Without one of these, what is left would mean something else, so that goes too. */
const ESSENTIAL = new Set(["field", "column", "owner", "set", "revoke", "key", "provider", "through"]);
const CONDITIONS = new Set(["when", "unless"]);

type Models = ReadonlyMap<string, Spelling | undefined>;

/**
 * Undefined where the installation lacks the whole of it. Only what is optional, or a model, is looked up.
 * A profile passes its `models`. A config does not: its `account` may be a table of that very name.
 */
export async function fitted<Mapping extends object>(
  site: Site,
  mapping: Mapping,
  models: Models = new Map(),
): Promise<Mapping | undefined> {
  const elsewhere = "database" in mapping && typeof mapping.database === "string" ? mapping.database : undefined;
  const find = (table: string): Promise<Spelling | undefined> =>
    spellingOf(models, table, site.databaseOf({ database: elsewhere }));

  async function column(name: string, table: string | undefined): Promise<string | undefined> {
    if (table === undefined) return name;
    if (name.endsWith("?")) return (await find(table))?.optional(name.slice(0, -1));
    return modelOf(models, table)?.optional(name) ?? name;
  }

  async function fitValue(value: unknown, key: string, table: string | undefined): Promise<unknown> {
    if (typeof value === "string") return COLUMNS.has(key) ? column(value, table) : value;
    if (typeof value !== "object" || value === null || CONDITIONS.has(key)) return value;
    if (!Array.isArray(value) && !BY_COLUMN.has(key)) return fitMap({ ...value }, key, table);
    const kept: [string, unknown][] = [];
    for (const [name, each] of Object.entries(value)) {
      const [spelt, fit] = Array.isArray(value)
        ? [name, await fitValue(each, key, table)]
        : [await column(name, table), each];
      if (spelt !== undefined && fit !== undefined) kept.push([spelt, fit]);
    }
    // A chain of tables with one missing would lead somewhere else.
    if (kept.length < Object.keys(value).length && (kept.length === 0 || key === "through")) return undefined;
    return Array.isArray(value) ? kept.map(([, each]) => each) : Object.fromEntries(kept);
  }

  async function fitMap(map: Record<string, unknown>, under: string, outer: string | undefined): Promise<unknown> {
    if (typeof map.table === "string") {
      if (map.optional && !hasColumns(await find(map.table), map.optional)) return undefined;
      map.table = tableOf(site, models, map.table);
    }
    const own = typeof map.table === "string" ? map.table : outer;
    for (const [key, value] of Object.entries(map)) {
      if (key === "as" && under !== "sso") continue;
      // Beside `table`, a `field` is the outer row's, and leads to that table. A limit's is in the table itself.
      map[key] = await fitValue(value, key, key === "field" && under !== "limit" ? outer : own);
      if (ESSENTIAL.has(key) && value !== undefined && map[key] === undefined) return undefined;
    }
    const model = own !== undefined && map.as === "datetime" ? modelOf(models, own) : undefined;
    return { ...map, ...(await model?.time?.(String(map.field))) };
  }

  const isInTables = !["folder", "file", "redis"].some((place) => place in mapping);
  return (await fitMap({ ...Object(mapping) }, "", isInTables ? site.accountTable?.name : undefined)) as
    | Mapping
    | undefined;
}

/** The entries of a section that this installation has. */
export async function allFitted<Mapping extends object>(
  site: Site,
  mappings: Readonly<Record<string, Mapping>> = {},
  models?: Models,
): Promise<[string, Mapping][]> {
  const present: [string, Mapping][] = [];
  for (const [name, mapping] of Object.entries(mappings)) {
    const fit = await fitted(site, mapping, models);
    if (fit) present.push([name, fit]);
  }
  return present;
}

/** Undefined where there is no such table. */
export async function spellingOf(models: Models, name: string, database: Database): Promise<Spelling | undefined> {
  const model = modelOf(models, name);
  if (model || models.has(name) || !(await database.table(name))) return model;
  const rows = await RowTable.open(database, name);
  return { table: name, optional: (field) => (rows.has(field) ? field : undefined) };
}

function hasColumns(table: Spelling | undefined, columns: unknown): boolean {
  return table !== undefined && (!Array.isArray(columns) || columns.every((name) => table.optional(name)));
}

function modelOf(models: Models, name: string): Spelling | undefined {
  return models.get(name) ?? [...models.values()].find((model) => model?.table === name);
}

export function tableOf(site: Site, models: Models, name: string): string {
  const model = models.get(name);
  if (model || !models.has(name)) return model?.table ?? name;
  throw new SchemaError(
    `${site.database.name} has no table for the model "${name}". If it is renamed, set options.tablePrefix, options.tables or options.columns`,
  );
}
