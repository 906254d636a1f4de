// Deletes the expired rows of a table, except those that something else depends on.
import { sql } from "kysely";
import type { PurgeBatch } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import { isPurgeable, isUnreadable } from "../../model/holding.ts";
import type { Row, Sql } from "../../stores/sql/database.ts";
import { runsOf } from "../../stores/sql/runs.ts";
import { pathOf } from "../fields.ts";
import { ownersOf } from "../mapping.ts";
import { purgeScanned } from "../purge.ts";
import { readLimits } from "../times.ts";
import { dependentsOf } from "./dependents.ts";
import { deleteRows } from "./edits.ts";
import { expiredInSql, otherExpiriesPassed } from "./expired.ts";
import { type RowHolding, Scanner } from "./scanner.ts";
import { allOf, not, RowTable } from "./table.ts";

/** Deletes expired rows outright, whatever revoking does to them. */
export async function* purgeRows(rows: Scanner, before: number, size: () => number): AsyncIterable<PurgeBatch> {
  const { site, name, database, mapping, hooks } = rows;
  const table = await RowTable.open(database, mapping.table);
  const dependents = await dependentsOf(site, table, mapping, "purge");
  const allowed = allOf(
    [
      hooks.where?.(table) ?? [],
      (await hooks.purgeWhere?.(table)) ?? [],
      dependents ? not(dependents.hold) : [],
      await unreferenced(rows, table),
      otherExpiriesPassed(table, mapping, before),
    ].flat(),
  );
  const needsReading =
    hooks.amend ??
    hooks.holds ??
    mapping.except ??
    Object.keys(mapping.where ?? {}).find((field) => !rows.isPlain(pathOf(field)));
  const expired = needsReading
    ? undefined
    : await expiredInSql(table, mapping, await readLimits(site, mapping), before);

  if (expired) {
    for await (const run of runsOf(
      database,
      table.table,
      allOf([expired, table.filter(mapping.where), allowed]),
      size,
    )) {
      yield { count: run.count, remove: () => table.delete(run.where) };
    }
    return;
  }
  const scan = (where: Sql) =>
    new Scanner(site, name, mapping, { ...hooks, edit: deleteRows(), where: () => where }).scan("everyone");
  const remove = async (batch: readonly RowHolding[]): Promise<number> => {
    const parts = [...table.matching(batch.map(({ row }) => row))];
    for (const where of parts)
      await database.query(sql`select 1 from ${table.ref} where ${where} ${database.forUpdate}`);
    const still: Row[] = [];
    for (const where of parts) {
      for await (const entry of scan(allOf([where, allowed]))) {
        if (!isUnreadable(entry) && isPurgeable(entry, before)) still.push(entry.row);
      }
    }
    let removed = 0;
    for (const where of table.matching(still)) removed += await table.delete(allOf([where, allowed]));
    return removed;
  };
  // Without a key, two rows that differ only in their dates cannot be told apart.
  if (table.table.key.length === 0)
    throw new StoreError(`table "${mapping.table}" has no primary key; set purge: false`);
  yield* purgeScanned(scan(allowed), before, size, (batch) => database.transaction(() => remove(batch)));
}

/**
 * A row stays while another mapped credential leads through it. Deleting it would leave a token that still works and
 * whose owner can no longer be found.
 */
async function unreferenced({ site, database }: Scanner, table: RowTable): Promise<Sql[]> {
  const conditions: Sql[] = [];
  const isThis = (name: string): boolean => name.toLowerCase() === table.table.name.toLowerCase();
  for (const { mapping } of site.credentialTables.filter((each) => each.database === database)) {
    if (isThis(mapping.table)) continue;
    const other = await RowTable.open(database, mapping.table);
    const throughs = ownersOf(mapping).flatMap(({ field, through }) =>
      through ? { column: pathOf(field)[0] ?? "", table: through.table, to: through.key } : [],
    );
    for (const { column, to } of throughs.filter((link) => isThis(link.table))) {
      const [from, key] = [sql.id(other.column(column).name), sql.id(table.column(to).name)];
      conditions.push(sql`not exists (select 1 from ${other.ref} where ${other.ref}.${from} = ${table.ref}.${key})`);
    }
  }
  return conditions;
}
