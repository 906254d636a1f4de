// A right that is several rows, such as a membership with its roles: `also` names it, is journaled with it and comes back.
import type { Source } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import { isUnreadable, type Json } from "../../model/holding.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { Secret } from "../../model/secret.ts";
import type { Row } from "../../stores/sql/database.ts";
import { textOf } from "../fields.ts";
import { ownersOf, type SourceMapping } from "../mapping.ts";
import { isNeverJournaled } from "./edits.ts";
import { nameOf } from "./related.ts";
import type { RowHolding, Scanner } from "./scanner.ts";
import { RowTable } from "./table.ts";
import { packRow, partOf, unpackRow } from "./undo.ts";

type Part = NonNullable<SourceMapping["also"]>[number];
/** `needs` is the key of somebody else's row that this one is a copy of. */
type Saved = { readonly table: string; readonly row: Json; readonly needs: string | null };

const BATCH = 500;

export function withParts(source: Source<RowHolding>, rows: Scanner): Source<RowHolding> {
  const { database, mapping } = rows;
  const { also = [], unique: finding = [] } = mapping;
  if (mapping.kind !== "grant" || also.length === 0) return source;
  const owner = String(ownersOf(mapping)[0]?.field);

  /** Follows copies up to the first row that is not the owner's. Her own come back too, and in any order. */
  async function originOf(table: RowTable, part: Part, copy: Row, parent: Row): Promise<string | null> {
    const { copyOf, field, key } = part;
    if (copyOf === undefined) return null;
    const parents = (await rows.open()).table;
    const seen = new Set<string>();
    for (let id = textOf(copy[copyOf]); id !== undefined && !seen.has(id); ) {
      seen.add(id);
      const [origin] = await table.select([key, copyOf], table.oneOf(table.key[0] ?? "", [id]));
      const isOwn = origin && parents.where({ [field]: origin[key] ?? null, [owner]: parent[owner] ?? null });
      if (!isOwn || !(await parents.exists(isOwn))) return id;
      id = textOf(origin[copyOf]);
    }
    return null;
  }

  /** Only a scan for named accounts leads to an edit, and so needs the origins. */
  async function described(batch: readonly RowHolding[], isForEdit: boolean): Promise<RowHolding[]> {
    const found = batch.map((holding) => ({ holding, names: [] as string[], saved: [] as Saved[] }));
    for (const part of batch.length > 0 ? also : []) {
      const { field, key, label, copyOf } = part;
      const table = await RowTable.open(database, part.table);
      // Copies name their origin by its id, so there the ids have to stay.
      const isKept = (column: RowTable["table"]["columns"][number]): boolean =>
        !isNeverJournaled(column) && (copyOf !== undefined || !column.generated);
      const kept = table.table.columns.filter(isKept).map(({ name }) => name);
      const keys = batch.flatMap(({ row }) => row[field] ?? []);
      const children = await table.select([...kept, key], table.oneOf(key, keys));
      const byParent = groupBy(children, (child) => textOf(child[key]));
      const known = new Map<string | undefined, string | undefined>();
      for (const { holding, names, saved } of found) {
        for (const child of byParent.get(textOf(holding.row[field])) ?? []) {
          const needs = isForEdit ? await originOf(table, part, child, holding.row) : null;
          saved.push({ table: part.table, row: packRow(child, kept), needs });
          const id = label && textOf(child[label.field]);
          if (label && !known.has(id)) known.set(id, await nameOf(database, label, child));
          names.push(...[known.get(id) ?? []].flat());
        }
      }
    }
    return found.map(({ holding, names, saved }) => {
      const named = unique(names).sort().join(", ");
      return {
        ...holding,
        key: new Secret(JSON.stringify([mapping.table, ...finding.map((name) => textOf(holding.row[name])), named])),
        label: [holding.label, named].filter(Boolean).join(": ") || undefined,
        undo: { ...Object(holding.undo), $parts: saved },
      };
    });
  }

  return {
    ...source,
    async *scan(query) {
      const batch: RowHolding[] = [];
      for await (const entry of source.scan(query)) {
        if (isUnreadable(entry)) yield entry;
        else if (batch.push(entry) >= BATCH) yield* await described(batch.splice(0), query !== "everyone");
      }
      yield* await described(batch, query !== "everyone");
    },
    async restore(who, undo) {
      const { $parts, ...own }: { $parts?: Saved[] } = Object(undo);
      const parents = (await rows.open()).table;
      const cells = unpackRow(own);
      const same = parents.where(Object.fromEntries(finding.map((name) => [name, cells[name] ?? null])));
      const wasThere = await parents.exists(same);
      await source.restore?.(who, own);
      // Then an administrator has given it back already, on other terms.
      if (wasThere) return;
      const due: { table: RowTable; part: Part; row: Row }[] = [];
      for (const saved of $parts ?? []) {
        const part = also.find(({ table }) => table === saved.table);
        if (!part) continue;
        const table = await RowTable.open(database, part.table);
        const row = unpackRow(partOf(saved, "row"));
        if (part.label && (await nameOf(database, part.label, row)) === undefined) continue;
        if (saved.needs !== null && !(await table.exists(table.oneOf(table.key[0] ?? "", [saved.needs])))) continue;
        due.push({ table, part, row });
      }
      // This also rolls back the row that they would have hung on.
      if (due.length === 0 && $parts?.length)
        throw new StoreError("what it gave, or was inherited from, no longer exists");
      for (const { table, part, row } of due) {
        const [parent] = await parents.select([part.field], same);
        await table.insert({ ...row, [table.column(part.key).name]: parent?.[part.field] ?? null });
      }
    },
  };
}
