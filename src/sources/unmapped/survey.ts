// The tables of an app's database, and which of them its profile, its mapping and its `ignore` list account for.
import { sql } from "kysely";
import { messageOf } from "../../model/errors.ts";
import type { Sql, Table } from "../../stores/sql/database.ts";
import type { SourceMapping } from "../mapping.ts";
import { anyOf, RowTable } from "../rows/table.ts";
import type { Site } from "../site.ts";
import { listTest } from "./names.ts";
import { keyValueColumns } from "./tables.ts";
import type { Layout } from "./ties.ts";

/** What an app's entry in the config says. */
export interface Declarations {
  readonly sources?: Readonly<Record<string, SourceMapping>>;
  readonly exposures?: Readonly<Record<string, { readonly table?: string }>>;
  readonly ignore?: readonly string[];
  readonly unsure?: Readonly<Record<string, string>>;
}

export interface Survey {
  readonly site: Site;
  readonly layout?: Layout;
  /** The tables of which some part is not accounted for. */
  readonly open: readonly OpenTable[];
  /** By name: the tables that could not even be described, and why. */
  readonly hidden: ReadonlyMap<string, string>;
  /** By name: what `init` could not decide and nobody has settled since, and why. */
  readonly doubts: ReadonlyMap<string, string>;
  /** Takes a table, its column or key, and then any keys inside the value. */
  isKnown(...path: string[]): boolean;
  /** The same, by the config's word alone. */
  isIgnored(...path: string[]): boolean;
}

export interface OpenTable {
  /** With its schema, where that is needed to reach it. */
  readonly name: string;
  readonly rows: RowTable;
  /** Leaves out the rows that a source covers. */
  readonly where: Sql;
  /** A source or the profile has explained the table's name, and only other columns or keys are in question. */
  readonly isPartlyKnown: boolean;
}

/** Call it once the profile's reviewers have run, since some of them learn tables late. */
export async function survey(site: Site, config: Declarations): Promise<Survey> {
  const isListed = listTest(site.known);
  const declared = Object.values(config.exposures ?? {}).flatMap(({ table }) => table ?? []);
  const isIgnored = listTest([...(config.ignore ?? []), ...declared]);
  const isSettled = (name: string): boolean =>
    isListed(name) || Object.hasOwn(config.sources ?? {}, name) || Object.hasOwn(config.exposures ?? {}, name);
  const doubts = new Map(Object.entries(config.unsure ?? {}).filter(([name]) => !isSettled(name)));
  const tables = new Map<string, RowTable>();
  const hidden = new Map<string, string>();
  for (const name of site.hasDatabase ? await site.database.tableNames({ everywhere: true }) : []) {
    if (/(^|\.)sessctl_/.test(name)) continue;
    try {
      tables.set(name, await RowTable.open(site.database, name));
    } catch (error) {
      if (!isListed(name)) hidden.set(name, messageOf(error));
    }
  }

  const all = [...tables].map(([name, { table }]): Table => ({ ...table, name }));
  const own = site.accountTable && (await site.database.table(site.accountTable.name));
  const accounts = all.find(({ name }) => isSameTable(tables.get(name)?.table, own));
  const open = [...tables].flatMap(([name, rows]): OpenTable[] => {
    if (name === accounts?.name) return [{ name, rows, where: sql`1 = 1`, isPartlyKnown: true }];
    const mappings = Object.values(config.sources ?? {}).filter(
      ({ table, database }) => database === undefined && table?.toLowerCase() === name.toLowerCase(),
    );
    const hasKeys = keyValueColumns(rows.table) !== undefined;
    const isProfiles = mappings.length === 0 && isListed(name) && !hasKeys;
    if (isIgnored(name) || isProfiles || mappings.some((mapping) => coversAll(rows, mapping, hasKeys))) return [];
    const covered = anyOf(
      mappings.flatMap(({ where, column }) => (where && (hasKeys || !column) ? rows.where(where) : [])),
    );
    const isPartlyKnown = isListed(name) && (hasKeys || mappings.some(({ column }) => column !== undefined));
    // A comparison with NULL is neither true nor false.
    return [{ name, rows, where: sql`case when ${covered} then 1 else 0 end = 0`, isPartlyKnown }];
  });
  const layout = accounts && site.accountTable && { tables: all, accounts, id: site.accountTable.id };
  return { site, layout, open, hidden, doubts, isKnown: orInside(isListed), isIgnored: orInside(isIgnored) };
}

/** A listed column or key covers what is inside it. A listed table does not, since a source may cover only a part. */
function orInside(isListed: (name: string) => boolean): (...path: string[]) => boolean {
  return (...path) => path.some((_, last) => last > 0 && isListed(path.slice(0, last + 1).join(".")));
}

function coversAll(rows: RowTable, { where, column, revoke }: SourceMapping, hasKeys: boolean): boolean {
  if (!where) return column === undefined;
  const testsInsideValues = Object.keys(where).some((field) => !rows.has(field));
  return testsInsideValues || (revoke !== undefined && !hasKeys);
}

function isSameTable(a: Table | undefined, b: Table | undefined): boolean {
  return a !== undefined && a.name === b?.name && a.schema === b.schema;
}
