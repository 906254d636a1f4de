// Edits single entries of the serialized arrays in WordPress's meta tables.
import { sql } from "kysely";
import {
  type Cell,
  DecodeError,
  type PhpEntry,
  phpArray,
  phpEntries,
  type RowTable,
  type Sql,
  StoreError,
  textOf,
} from "../../kit/index.ts";

/** Undefined for a value that cannot be edited entry by entry. */
export function entriesOf(stored: Cell | undefined): PhpEntry[] | undefined {
  try {
    return phpEntries(Buffer.from(textOf(stored) ?? ""));
  } catch (error) {
    if (error instanceof DecodeError) return undefined;
    throw error;
  }
}

/**
 * Rewrites the array in one meta row, as it is now and not as it was scanned: a login may have added to it since.
 * `change` gives the new entries, or undefined to delete the row. Resolves to false if there is no such row.
 */
export async function rewrite(
  table: RowTable,
  row: Sql,
  change: (entries: PhpEntry[] | undefined) => readonly PhpEntry[] | undefined,
): Promise<boolean> {
  const { database } = table;
  const [current] = await database.query(
    sql`select meta_value, hex(meta_value) as bytes from ${table.ref} where ${row} ${database.forUpdate}`,
  );
  if (!current) return false;
  const entries = change(entriesOf(current.meta_value));
  // MyISAM locks no rows. The comparison is of bytes, because a collation calls different texts equal.
  const unchanged = sql`${row} and coalesce(hex(meta_value), '') = ${textOf(current.bytes) ?? ""}`;
  const matched = await (entries
    ? table.update({ meta_value: phpArray(entries).toString() }, unchanged)
    : table.delete(unchanged));
  if (matched > 0) return true;
  throw new StoreError(`a row of "${table.table.name}" in ${database.name} keeps changing`, { transient: true });
}
