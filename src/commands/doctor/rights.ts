// Whether this user could make the edits, tried without changing anything.
import type { ConfiguredApp } from "../../config/apps.ts";
import type { Source } from "../../model/app.ts";
import { RowTable } from "../../sources/rows/table.ts";
import { rehearse } from "../../stores/sql/rehearse.ts";

/** Throws if an edit would fail. Gives null where there is no harmless way to try. */
export async function proveEdits({ site }: ConfiguredApp, source: Source): Promise<true | null> {
  const { store, table } = source;
  await store.checkWritable?.();
  if (source.rehearse) await source.rehearse();
  else if (store.rehearse && table !== undefined) {
    // An edit of the profile's own: it may be either, but accounts are never deleted.
    await store.rehearse(table, "update");
    if (table !== site.accountTable?.name) await store.rehearse(table, "delete");
  } else return null;
  return true;
}

/** The columns that are written and never read, so that no scan would miss them. */
export async function proveOtherEdits({ site, config: { accounts, auditTrail } }: ConfiguredApp): Promise<void> {
  const edits = [
    ...(accounts?.bump ? [["update", accounts.table, [accounts.bump]] as const] : []),
    ...(auditTrail ? [["insert", auditTrail.table, Object.keys(auditTrail.values)] as const] : []),
  ];
  for (const [edit, name, columns] of edits) {
    const rows = await RowTable.open(site.database, name);
    await rehearse(
      site.database,
      rows.table,
      edit,
      columns.map((column) => rows.column(column).name),
    );
  }
}
