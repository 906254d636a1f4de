// Works out which rows cannot be deleted without harm to rows that the mapping does not cover.

import { sql } from "kysely";
import { type Exposure, isCredential, isFactor, isRestorable } from "../../model/holding.ts";
import type { Column, Referrer, Sql } from "../../stores/sql/database.ts";
import { isSameName } from "../fields.ts";
import { ownersOf, type SourceMapping } from "../mapping.ts";
import type { Site } from "../site.ts";
import { allOf, anyOf, not, RowTable } from "./table.ts";

export interface Dependents {
  /** The tables that a delete may reach and that no source covers. */
  readonly unmapped: readonly string[];
  /** True for a row that has to stay. */
  readonly hold: Sql;
}

/** Revoking may take the owner's other mapped rows along. Purging may not, since those need not have expired. */
type Purpose = "revoke" | "purge";

/** Undefined where no delete from the table can do harm. */
export async function dependentsOf(
  site: Site,
  root: RowTable,
  mapping: SourceMapping,
  purpose: Purpose,
): Promise<Dependents | undefined> {
  const { database } = root;
  const unmapped = new Set<string>();
  const parts = [...(mapping.cascades ?? []), ...(mapping.also ?? []).map(({ table }) => table)];
  const isPart = (name: string): boolean => parts.some((part) => isSameName(part, name));

  async function coveringMappings(child: RowTable): Promise<SourceMapping[]> {
    const covering: SourceMapping[] = [];
    for (const other of purpose === "revoke" ? site.mappings.values() : []) {
      if (other.table === undefined || site.databaseOf(other) !== database || !goesAlong(other, mapping)) continue;
      if (child.is(await database.table(other.table))) covering.push(other);
    }
    return covering;
  }

  /** The ways in which the row `row` of the last table in `path` is held. */
  async function holds(path: readonly RowTable[], row: Sql): Promise<Sql[]> {
    const conditions: Sql[] = [];
    for (const { table: name, key } of await database.referrers((path.at(-1) ?? root).table)) {
      const found = key || !isPart(name) ? await readable({ table: name, key }) : undefined;
      const covering = found ? await coveringMappings(found) : [];
      const mayGo = isPart(name) || covering.length > 0;
      if (!mayGo) unmapped.add(name);
      if (!key || !found) {
        if (!mayGo) conditions.push(allOf([]));
        continue;
      }
      const alias = sql.id(`sessctl_${path.length}`);
      const link = key.map(({ column, to }) => sql`${alias}.${sql.id(column)} = ${row}.${sql.id(to)}`);
      const isCovered = isPart(name) ? allOf([]) : anyOf(covering.map((other) => isOwnersRow(found, alias, other)));
      const isVisited = path.some((table) => table.is(found.table));
      const further = mayGo && !isVisited ? await holds([...path, found], alias) : [];
      conditions.push(sql`exists (select 1 from ${from(found)} ${alias}
        where ${allOf([...link, anyOf([not(isCovered), ...further])])})`);
    }
    return conditions;
  }

  /** A table that a trigger names may be one that this user cannot read. */
  const readable = ({ table, key }: Referrer): Promise<RowTable | undefined> =>
    key || site.isMapped(table) ? RowTable.open(database, table) : Promise.resolve(undefined);

  /** MySQL refuses a subquery on the table being deleted from, unless it has to copy the rows first. */
  const from = (table: RowTable): Sql =>
    database.dialect === "mysql" && table.is(root.table)
      ? sql`(select * from ${table.ref} limit 18446744073709551615)`
      : table.ref;

  function isOwnersRow(child: RowTable, alias: Sql, other: SourceMapping): Sql {
    const conditions = [child.filter(other.where)];
    const [theirs, own] = [idColumn(child, other), idColumn(root, mapping)];
    if (theirs && own && theirs.family === own.family && theirs.collation === own.collation) {
      const owner = sql`${alias}.${sql.id(theirs.name)}`;
      conditions.push(sql`(${owner} is null or ${owner} = ${root.ref}.${sql.id(own.name)})`);
    }
    return allOf(conditions);
  }

  const conditions = await holds([root], root.ref);
  return conditions.length > 0 ? { unmapped: [...unmapped], hold: anyOf(conditions) } : undefined;
}

/** For rows that had to stay, and still work. */
export function keptExposure(site: Site, source: string, dependents: Dependents | undefined): Exposure {
  const tables = dependents?.unmapped.join(", ") || "other accounts";
  return {
    code: `kept/${source}`,
    summary: `An entry of ${source} was left in place and still works: deleting it would reach rows of ${tables}.`,
    remedy: `Remove it in the app. ${cascadeRemedy(site, source)}`,
  };
}

export function cascadeRemedy(site: Site, source: string): string {
  return `If apps.${site.name}.sources maps ${source}, say there how the app switches one off with revoke: {set: …}, or list the tables whose rows may go along under cascades.`;
}

/** Are this source's rows deleted anyway, whenever those of the other are? A grant needs its undo data journaled. */
function goesAlong({ column, revoke, kind }: SourceMapping, deleted: SourceMapping): boolean {
  const deletesRows = column === undefined && revoke === undefined;
  return deletesRows && (isCredential(kind) || [isRestorable, isFactor].some((is) => is(kind) && is(deleted.kind)));
}

function idColumn(table: RowTable, mapping: SourceMapping): Column | undefined {
  const [{ field, is = "id", through } = { field: "" }] = ownersOf(mapping);
  return typeof field === "string" && is === "id" && !through && table.has(field) ? table.column(field) : undefined;
}
