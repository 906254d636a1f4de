// For apps with no flag, where a row in another table disables an account: a block, or a place in a "Disabled" group.
import { sql } from "kysely";
import type { Source } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import type { Database, Row, Sql } from "../../stores/sql/database.ts";
import { rehearse } from "../../stores/sql/rehearse.ts";
import { textOf } from "../fields.ts";
import { mapSource } from "../map.ts";
import type { AccountsMapping, DisablingRow } from "../mapping.ts";
import { filled, YMDHMS } from "../placeholders.ts";
import type { EditMaker } from "../rows/edits.ts";
import { nextId } from "../rows/next-id.ts";
import { allOf, not, RowTable, type Values } from "../rows/table.ts";
import { packRow, partOf, unpackRow } from "../rows/undo.ts";
import type { Site } from "../site.ts";

/** Gives the condition on the account table that such a row exists. */
export async function disabledTest(
  database: Database,
  { table, owner, where }: DisablingRow,
): Promise<(accounts: RowTable, id: string) => Sql> {
  const rows = await RowTable.open(database, table);
  const owners = sql`select ${sql.id(rows.column(owner).name)} from ${rows.ref} where ${rows.filter(where)}`;
  return (accounts, id) => sql`${sql.id(accounts.column(id).name)} in (${owners})`;
}

/** The source "enabled": an account holds it for as long as it has no such row. */
export function enabledUntilRow(site: Site, accounts: AccountsMapping, mapping: DisablingRow): Source {
  const { database } = site;
  const { id, names } = accounts;
  const { owner, where = {}, values = {}, single } = mapping;
  const [name = id] = names;
  const columns = Object.keys(where);
  const marks: Values = Object.fromEntries(columns.map((column) => [column, [where[column]].flat()[0] ?? null]));
  const open = (): Promise<RowTable> => RowTable.open(database, mapping.table);

  async function disable(rows: RowTable, account: Row): Promise<void> {
    const lacking = columns.find((column) => [where[column]].flat().length === 0);
    if (lacking)
      throw new StoreError(`no value of ${mapping.table}.${lacking} disables an account; make one in the app`);
    const own = rows.oneOf(owner, [account[id] ?? null]);
    if (await rows.exists(allOf([own, rows.filter(where)]))) return;
    if (single && (await rows.update(marks, own)) > 0) return;
    // The same app may have a real time column on another database.
    const typed = Object.entries(values).map(([column, value]) => [
      column,
      value === YMDHMS && rows.column(column).family === "time" ? "{iso}" : value,
    ]);
    const more = filled(Object.fromEntries(typed), site.now(), { name: textOf(account[name]) ?? "" });
    await rows.insert({ ...more, ...marks, [owner]: account[id] ?? null, ...(await nextId(rows, mapping.nextId)) });
  }

  const edit: EditMaker = () => ({
    columns: [id, name],
    holds: () => true,
    async revoke(batch) {
      for (const account of batch) await disable(await open(), account);
    },
    async restore(who, undo) {
      const rows = await open();
      // A row that somebody has added in the app since then stays.
      const added = allOf([rows.oneOf(owner, [who.id]), rows.where(unpackRow(partOf(undo, "added")))]);
      const earlier = partOf(undo, "earlier");
      await (earlier ? rows.update(unpackRow(earlier), added) : rows.delete(added));
    },
  });

  site.know(mapping.table);
  let isDisabled: Awaited<ReturnType<typeof disabledTest>>;
  const source = mapSource(
    site,
    "enabled",
    { kind: "grant", table: accounts.table, owner: id, where: accounts.where },
    { enables: true, edit, where: (table) => not(isDisabled(table, id)) },
  );
  return {
    ...source,
    async *scan(query) {
      isDisabled = await disabledTest(database, mapping);
      const rows = await open();
      for await (const entry of source.scan(query)) {
        if (!("owners" in entry)) continue;
        const own = rows.oneOf(owner, [entry.owners[0]?.value ?? null]);
        const [earlier] = single && query !== "everyone" ? await rows.select(columns, own) : [];
        const undo = { added: packRow(marks as Row, columns), earlier: earlier ? packRow(earlier, columns) : null };
        yield { ...entry, undo };
      }
    },
    async rehearse() {
      for (const verb of ["insert", "delete"] as const) await rehearse(database, (await open()).table, verb);
    },
  };
}
