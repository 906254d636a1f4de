// Deletes a source's rows along with those that belong to them, and keeps a parent's counter right.
import type { SourceMapping } from "../mapping.ts";
import { deleteRows, type EditMaker } from "./edits.ts";
import { RowTable } from "./table.ts";

export function deleteRelated({ counter, also = [], nextId }: SourceMapping): EditMaker {
  return (context) => {
    const { database } = context.table;
    const edit = deleteRows(
      counter &&
        (async (row, change) => {
          const parents = await RowTable.open(database, counter.table);
          await parents.add(counter.column, change, parents.oneOf(counter.key, [row[counter.field] ?? null]));
        }),
      nextId,
    )(context);
    return {
      ...edit,
      columns: [...edit.columns, ...[counter ?? [], also].flat().map(({ field }) => field)],
      async revoke(rows) {
        for (const { field, table, key } of also) {
          const children = await RowTable.open(database, table);
          // NULL would match every child that belongs to no row.
          const keys = rows.flatMap((row) => row[field] ?? []);
          await children.delete(children.oneOf(key, keys));
        }
        await edit.revoke(rows);
      },
    };
  };
}
