// Names a right that the mapping gives no label: "editors" for group_id = 1, "superuser" for is_superuser = 1.
import { unique } from "../../model/lists.ts";
import type { Column, Row } from "../../stores/sql/database.ts";
import { isEmpty, textOf } from "../fields.ts";
import { RowTable } from "./table.ts";

/** Where a group, a permission or a model keeps its name, the likeliest first. */
const NAME_COLUMNS = ["name", "title", "label", "display_name", "codename", "slug", "model"];
/** The value of such a column is the name of the right. */
const HOLDS_A_NAME = /^(role|group|team|permission|right|scope|name)s?$/i;
const ID_ENDING = /(?<=.)(_id|Id|ID)$/;

/** Looks up what a page of rows refers to, and gives the function that names one row by some of these columns. */
export async function rightNamer(
  table: RowTable,
  names: readonly string[],
  page: readonly Row[],
): Promise<(row: Row, telling: readonly string[]) => string | undefined> {
  const referred = new Map<string, Map<string | undefined, string | undefined>>();
  for (const name of page.length > 0 ? names : []) {
    const target = await targetOf(table, table.column(name).name);
    if (!target) continue;
    const ids = unique(page.flatMap((row) => textOf(row[name]) ?? []));
    const rows = await target.table.select([target.key, target.name], target.table.oneOf(target.key, ids));
    referred.set(name, new Map(rows.map((row) => [textOf(row[target.key]), textOf(row[target.name])])));
  }
  return (row, telling) =>
    telling
      .map((name) => referred.get(name)?.get(textOf(row[name])) ?? inWords(table.column(name), row[name]))
      .join(", ") || undefined;
}

/** The table that a column leads to, by its foreign key or else by its name, if that table's rows have names. */
async function targetOf(
  from: RowTable,
  column: string,
): Promise<{ table: RowTable; key: string; name: string } | undefined> {
  const reference = from.table.references.find((each) => each.column === column);
  const noun = ID_ENDING.test(column) ? column.replace(ID_ENDING, "") : undefined;
  for (const candidate of reference ? [reference.table] : noun ? [`${noun}s`, noun] : []) {
    const found = await from.database.table(candidate);
    // A right must be taken even where its name may not be read.
    if (!found || found.isForbidden) continue;
    const table = await RowTable.open(from.database, candidate);
    const key = reference && table.has(reference.to) ? reference.to : table.key[0];
    const name = NAME_COLUMNS.find((each) => table.has(each));
    if (key && name) return { table, key, name };
  }
  return undefined;
}

function inWords({ name, family }: Column, cell: Row[string] | undefined): string {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .toLowerCase()
    .replace(/^is_|_(id|pk)$/g, "")
    .replaceAll("_", " ");
  const value = textOf(cell) ?? "";
  const isFlag = family === "boolean" || /^(is|can|has|allow)(_|[A-Z])|^(admin|staff|superuser)$/.test(name);
  if (isFlag && ["0", "1"].includes(value)) return value === "1" ? words : `not ${words}`;
  if (isEmpty(cell)) return `no ${words}`;
  return HOLDS_A_NAME.test(name) && family !== "integer" ? value : `${words} ${value}`;
}
