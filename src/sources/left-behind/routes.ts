// Follows a route between a thing's column and accounts, through tables of rights.
import type { Maker } from "../../model/left-behind.ts";
import { chunks, unique } from "../../model/lists.ts";
import type { Row } from "../../stores/sql/database.ts";
import { type Field, isSame, textOf } from "../fields.ts";
import type { WhereMapping } from "../mapping.ts";
import { allOf, RowTable } from "../rows/table.ts";
import { unpackRow } from "../rows/undo.ts";
import type { Site } from "../site.ts";
import type { Route } from "./mapping.ts";

/** The makers behind each value of a column. */
export class Reach {
  readonly values = new Set<string>();
  readonly #makers = new Map<string, Set<Maker>>();

  add(value: Field, makers: readonly Maker[]): void {
    const text = textOf(value);
    if (!text || makers.length === 0) return;
    this.values.add(text);
    this.#makers.set(loosely(text), new Set([...this.of(text), ...makers]));
  }

  /** Takes a value from a row that the database has matched to one of `values`. */
  of(value: Field): Maker[] {
    const own = this.#makers.get(loosely(textOf(value) ?? ""));
    return [...(own ?? [])];
  }
}

/** The database may match a value in another letter case, with padding, or a UUID as bytes. */
function loosely(text: string): string {
  return text
    .toLowerCase()
    .replace(/^0x|[- ]/g, "")
    .replace(/^0+(?=.)/, "");
}

/** The values of the route's field that lead to these makers, or that did until sessctl deleted their rights. */
export async function reachOf(site: Site, { through = [] }: Route, makers: readonly Maker[]): Promise<Reach> {
  let reach = new Reach();
  for (const maker of makers) reach.add(maker.subject.id, [maker]);
  for (const { table: name, key, owner, where } of through.toReversed()) {
    const table = await RowTable.open(site.database, name);
    const next = new Reach();
    for (const row of await rowsWith(table, owner, [...reach.values], [key], where)) {
      next.add(row[key], reach.of(row[owner]));
    }
    const cell = (row: Row, column: string): Field => row[table.column(column).name];
    for (const maker of makers) {
      for (const row of (await maker.takenFrom(name)).map(unpackRow)) {
        const meetsWhere = Object.entries(where ?? {}).every(([column, wanted]) =>
          [wanted].flat().some((value) => isSame(cell(row, column), value)),
        );
        if (meetsWhere && reach.of(cell(row, owner)).includes(maker)) next.add(cell(row, key), [maker]);
      }
    }
    reach = next;
  }
  return reach;
}

/** The ids of the accounts that a value of the route's field leads to now. */
export async function accountsBehind(site: Site, { through = [] }: Route, value: Field): Promise<string[]> {
  let values = [textOf(value) ?? ""];
  for (const { table, key, owner, where } of through) {
    const rows = await rowsWith(await RowTable.open(site.database, table), key, values, [owner], where);
    values = unique(rows.flatMap((row) => textOf(row[owner]) ?? []));
  }
  return values;
}

/** The rows whose `column` has one of the values. */
export async function rowsWith(
  table: RowTable,
  column: string,
  values: readonly string[],
  columns: readonly string[],
  where?: WhereMapping,
): Promise<Row[]> {
  const pages: Row[][] = [];
  for (const some of chunks(values, 1000)) {
    pages.push(await table.select([column, ...columns], allOf([table.oneOf(column, some), table.where(where)])));
  }
  return pages.flat();
}
