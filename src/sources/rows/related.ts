// What other rows have to say about a source's row: its label, and whether it can come back.
import type { Subject } from "../../model/account.ts";
import type { Source } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import { isUnreadable, type Json } from "../../model/holding.ts";
import type { Database, Row } from "../../stores/sql/database.ts";
import { testOf } from "../conditions.ts";
import { textOf } from "../fields.ts";
import { ownersOf, type ParentMapping, parentsOf, type SourceMapping } from "../mapping.ts";
import type { RowHolding, Scanner } from "./scanner.ts";
import { RowTable } from "./table.ts";
import { packRow, unpackRow } from "./undo.ts";

/** Adds `label: {through}`, `unique` and `comesBack` to a table's source. */
export function withRelated(source: Source<RowHolding>, rows: Scanner): Source<RowHolding> {
  const { site, database, mapping, hooks } = rows;
  const { unique = [], comesBack } = mapping;
  const parents = parentsOf(mapping);
  if (parents.length === 0 && unique.length === 0 && !hooks.current) return source;
  const isGivenBack = comesBack ? testOf(site, comesBack) : async () => false;

  async function described(holding: RowHolding, known: Map<string, string>): Promise<RowHolding> {
    const { row } = holding;
    const names: string[] = [];
    for (const parent of parents) {
      const id = `${parent.field} ${textOf(row[parent.field])}`;
      const name = known.get(id) ?? (await nameOf(database, parent, row)) ?? id;
      known.set(id, name);
      names.push(name);
    }
    if (!comesBack || !(await isGivenBack())) return { ...holding, label: names.join("/") || holding.label };
    const { table } = await rows.open();
    const kept = comesBack.columns.filter((name) => !table.column(name).generated);
    return { ...holding, label: unique.map((name) => textOf(row[name])).join(":"), undo: packRow(row, kept) };
  }

  async function restore(who: Subject, undo: Json): Promise<void> {
    // A row that stayed gets only some values back.
    if (mapping.revoke ?? mapping.column) return source.restore?.(who, undo);
    const { table } = await rows.open();
    const saved = unpackRow(undo);
    const cell = (name: string): Row[string] => saved[table.column(name).name] ?? null;
    // Without a foreign key, nothing else notices that the row's target has gone.
    const target = parents.at(-1);
    if (target && (await nameOf(database, target, { [target.field]: cell(target.field) })) === undefined) {
      throw new StoreError(`the ${target.what ?? target.table} no longer exists`);
    }
    if (unique.length > 0) {
      // An administrator may have given it back already, on other terms.
      const owner = String(ownersOf(mapping)[0]?.field);
      const same = table.where(Object.fromEntries(unique.map((name) => [name, cell(name)])), { exact: true });
      const [existing] = await table.select([owner], same);
      if (existing && textOf(existing[owner]) !== textOf(cell(owner)))
        throw new StoreError("another account has this now");
      if (existing) return;
    }
    const row = hooks.current ? await hooks.current(saved) : saved;
    if (row) await (source.restore?.(who, packRow(row, Object.keys(row))) ?? table.insert(row));
  }

  return {
    ...source,
    restore: source.restore || comesBack ? restore : undefined,
    async *scan(query) {
      const known = new Map<string, string>();
      for await (const entry of source.scan(query)) {
        yield isUnreadable(entry) ? entry : await described(entry, known);
      }
    },
  };
}

/** The columns that `withRelated` reads. */
export function relatedColumns(mapping: SourceMapping): string[] {
  return [
    ...parentsOf(mapping).map(({ field }) => field),
    ...(mapping.unique ?? []),
    ...(mapping.comesBack?.columns ?? []),
  ];
}

export async function nameOf(
  database: Database,
  { field, table, key, names }: ParentMapping,
  row: Row,
): Promise<string | undefined> {
  const parents = await RowTable.open(database, table);
  // A right must be taken even where its name may not be read.
  if (parents.table.isForbidden) return `${field} ${textOf(row[field])}`;
  const [found] = await parents.select(names, parents.oneOf(key, [row[field] ?? null]));
  return found && names.map((name) => textOf(found[name])).join("/");
}
