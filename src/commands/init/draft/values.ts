// Finds credentials by their values, in columns whose names do not give them away.
import { lookOf } from "../../../sources/unmapped/fields.ts";
import { isText } from "../../../sources/unmapped/names.ts";
import { distinct, sample } from "../../../sources/unmapped/samples.ts";
import { columnsInQuestion } from "../../../sources/unmapped/tables.ts";
import type { Column, Table } from "../../../stores/sql/database.ts";
import type { Schema } from "./guess.ts";

/** The columns in which most values look like credentials. */
export async function credentialsByValue({ site, accountTable }: Schema, table: Table): Promise<Column[]> {
  const place = { isOwn: table === accountTable, canDisable: true };
  const found: Column[] = [];
  for (const column of columnsInQuestion(table, place.isOwn).filter(isText)) {
    const values = distinct(await sample(site.database, table, column));
    const secrets = values.filter((text) => lookOf([column.name], text, place)?.is === "credential");
    if (secrets.length * 2 > values.length) found.push(column);
  }
  return found;
}
