// A table as a source: its scan, its edit, restore and purge put together.

import { type Subject, Subjects } from "../../model/account.ts";
import type { Source } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import { isRestorable, type Json } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import { rehearse } from "../../stores/sql/rehearse.ts";
import { pathOf, textOf } from "../fields.ts";
import { ownersOf, type SourceMapping } from "../mapping.ts";
import { isPurged } from "../purge.ts";
import type { Site } from "../site.ts";
import { readLimits } from "../times.ts";
import { withParts } from "./parts.ts";
import { purgeRows } from "./purge.ts";
import { relatedColumns, withRelated } from "./related.ts";
import { type RowHolding, type RowHooks, Scanner } from "./scanner.ts";
import { Through } from "./through.ts";
import { partOf, unpackRow } from "./undo.ts";

export function rowSource(
  site: Site,
  name: string,
  mapping: SourceMapping & { table: string },
  hooks: RowHooks,
): Source<RowHolding> {
  const database = site.databaseOf(mapping);
  const rows = new Scanner(site, name, mapping, {
    ...hooks,
    columns: [...(hooks.columns ?? []), ...relatedColumns(mapping)],
  });
  // Purge deletes by one statement, which would leave dependent rows behind and counters wrong.
  const canPurge = !mapping.also && !mapping.counter && isPurged(mapping, !keepsRows(mapping, hooks));
  const { kind, signsIn, quick } = mapping;
  if (kind === "session" || kind === "token") site.credentialTables.push({ database, mapping });
  const source: Source<RowHolding> = {
    name,
    kind,
    signsIn,
    store: database,
    table: mapping.table,
    enables: hooks.enables,
    slow: quick === undefined ? !rows.leadsThrough && (kind === "session" || !rows.canNarrow) : !quick,
    standsAlone: !(rows.leadsThrough || hooks.narrow || hooks.owners || hooks.where),
    scan: (query) => rows.scan(query),
    revoke: async (batch) => (await rows.open()).edit.revoke(batch.map(({ row }) => row)),
    restore: isRestorable(kind) ? (who, undo) => restoreRow(rows, who, undo) : undefined,
    rehearse: hooks.edit && mapping.column === undefined ? undefined : () => rehearseEdit(rows),
    limits: () => readLimits(site, mapping),
    purge: canPurge ? (before, size) => purgeRows(rows, before, size) : undefined,
  };
  return withParts(withRelated(source, rows), rows);
}

async function restoreRow(rows: Scanner, who: Subject, undo: Json): Promise<void> {
  const { table, edit } = await rows.open();
  // The row that it hung on may have come back under another id, and the old id be somebody else's by now.
  const row = unpackRow(keepsRows(rows.mapping, rows.hooks) ? partOf(undo, "row") : undo);
  for (const { field, is = "id", through } of ownersOf(rows.mapping)) {
    const [column = ""] = pathOf(field);
    const key = textOf(row[column] ?? row[table.column(column).name]);
    if (!through || key === undefined) continue;
    const owners = (await new Through(through, is).ownersOf(rows.database, [key]))(key);
    if (Subjects.of([who])?.owns(owners)) continue;
    throw new StoreError(`the row in "${through.table}" that it hung on is gone, or has a new id; grant it in the app`);
  }
  await edit.restore?.(who, undo);
}

async function rehearseEdit(rows: Scanner): Promise<void> {
  const { database, mapping, hooks } = rows;
  const { table, edit } = await rows.open();
  if (keepsRows(mapping, hooks)) {
    return rehearse(database, table.table, "update", unique(edit.columns.map((name) => table.column(name).name)));
  }
  await rehearse(database, table.table, "delete");
  if (isRestorable(mapping.kind)) await rehearse(database, table.table, "insert");
}

/** True when revoking leaves the row in place. */
export function keepsRows({ column, revoke }: SourceMapping, { edit }: RowHooks): boolean {
  return column !== undefined || revoke !== undefined || edit !== undefined;
}
