// Tests whether an edit would be allowed, without changing a row.
import { sql } from "kysely";
import type { Database, Table } from "./database.ts";

/** Runs an edit on no rows and rolls it back, since a trigger may fire even so. Throws what the real edit would. */
export async function rehearse(
  database: Database,
  table: Table,
  edit: "delete" | "insert" | "update",
  columns: readonly string[] = [],
): Promise<void> {
  const ref = database.ref(table);
  const names =
    columns.length > 0 ? columns : table.columns.filter(({ generated }) => !generated).map(({ name }) => name);
  const ids = names.map((name) => sql.id(name));
  const statement = {
    delete: () => sql`delete from ${ref}`,
    insert: () => sql`insert into ${ref} (${sql.join(ids)}) select ${sql.join(ids)} from ${ref}`,
    update: () => sql`update ${ref} set ${sql.join(ids.map((id) => sql`${id} = ${id}`))}`,
  }[edit]();
  const rollBack = new Error("only a rehearsal");
  try {
    await database.transaction(async () => {
      await database.execute(sql`${statement} where 1 = 0`);
      throw rollBack;
    });
  } catch (error) {
    if (error !== rollBack) throw error;
  }
}
