// Checks that a column which a mapping calls the owner really holds the ids of accounts.
import type { Subjects } from "../../model/account.ts";
import type { Database, Table } from "../../stores/sql/database.ts";
import { ownersOf, type SourceMapping } from "../mapping.ts";
import type { Site } from "../site.ts";
import { allOf, not, RowTable } from "./table.ts";

const OWNER_KINDS = [
  ["email", /^(user_?)?e?mail(_?address)?$/i],
  ["name", /^(user_?name|login)$/i],
] as const;

/** Why editing by this mapping's owner would take other people's rows, or miss the subjects' own. */
export async function ownerFault(
  site: Site,
  rows: RowTable,
  mapping: SourceMapping,
  subjects: Subjects | undefined,
): Promise<string | undefined> {
  for (const { field, is, through } of ownersOf(mapping)) {
    const table = through ? await RowTable.open(rows.database, through.table) : rows;
    const name = through?.owner ?? field;
    const isIdColumn = (is ?? "id") === "id" && typeof name === "string" && table.has(name) && !mapping.encoded?.[name];
    if (!isIdColumn) continue;
    const column = table.column(name);
    const place = `${table.table.name}.${column.name}`;

    const meant = is === undefined ? await likelyMeant(site, table, column.name) : undefined;
    if (meant !== undefined)
      return `${place} does not seem to hold ids of accounts. Write ${meant}, or insist with is: id`;
    const other = is === undefined ? await otherTarget(site, table, column.name) : undefined;
    if (other !== undefined) {
      return `${place} holds keys of ${other}, not ids of accounts. Lead through that table with owner: {field, through}, or insist with is: id`;
    }
    const misfit = subjects?.list.find(({ id, spellings = [] }) =>
      [id, ...spellings].every((text) => !table.database.canHold(column, text)),
    );
    const isInUse = (): Promise<boolean> =>
      table.exists(allOf([not(table.oneOf(name, [null])), table.filter((through ?? mapping).where)]));
    if (misfit && (await isInUse())) return `${place} is of type ${column.type}, and cannot hold the id ${misfit.id}`;
  }
  return undefined;
}

/** The owner that was probably meant, where the column holds addresses, login names or the row's own id. */
async function likelyMeant(site: Site, rows: RowTable, column: string): Promise<string | undefined> {
  const { database, table } = rows;
  if (!site.accountTable || table.references.some((reference) => reference.column === column)) return undefined;
  const { name: accounts, id } = site.accountTable;
  const is = OWNER_KINDS.find(([, names]) => names.test(column) && !names.test(id))?.[0];
  if (is) return `owner: {field: ${column}, is: ${is}}`;
  if (column.toLowerCase() !== "id" || database !== site.database) return undefined;
  if ((await RowTable.open(database, accounts)).is(table)) return undefined;
  const owner = table.columns.find(({ name }) => /^user_?id$/i.test(name));
  return owner && `owner: ${owner.name}`;
}

/** The table whose keys the column holds, if that is not the account table. */
async function otherTarget(site: Site, { database, table }: RowTable, column: string): Promise<string | undefined> {
  if (!site.accountTable || database !== site.database) return undefined;
  const accounts = await RowTable.open(database, site.accountTable.name);
  // Nothing tells where the ids of a view come from.
  if (accounts.is(table) || accounts.table.key.length === 0) return undefined;
  const declared = table.references.find((reference) => reference.column === column);
  if (!declared) return namedTarget(accounts, table, column);
  const id = accounts.column(site.accountTable.id).name;
  const isAccountId = (await originOf(database, table, column)) === (await originOf(database, accounts.table, id));
  return isAccountId ? undefined : `${declared.table}.${declared.to}`;
}

/** Follows foreign keys to the column that the values come from. */
async function originOf(database: Database, table: Table, column: string, depth = 0): Promise<string> {
  const link = table.references.find((reference) => reference.column.toLowerCase() === column.toLowerCase());
  const target = link && depth < 4 ? await database.table(link.table) : undefined;
  return link && target
    ? originOf(database, target, link.to, depth + 1)
    : `${table.schema}.${table.name}.${column}`.toLowerCase();
}

/** Without a foreign key, `member_id` means a row of `members` where that table names an account itself. */
async function namedTarget(
  { database, table: accounts }: RowTable,
  table: Table,
  column: string,
): Promise<string | undefined> {
  const stem = /^(.+?)(?:_id|Id)$/.exec(column)?.[1];
  const isPolymorphic = table.columns.some(({ name }) => name === `${stem}_type`);
  if (stem === undefined || stem === "user" || isPolymorphic) return undefined;
  const target = (await database.table(`${stem}s`)) ?? (await database.table(stem));
  if (!target || target.name === accounts.name || target.name === table.name) return undefined;
  const ownerNames = ["user", accounts.name.toLowerCase().replace(/s$/, "")].flatMap((noun) => [
    `${noun}_id`,
    `${noun}id`,
  ]);
  const namesAccount = target.columns.some(
    (each) => ownerNames.includes(each.name.toLowerCase()) && !(target.key.length === 1 && target.key[0] === each),
  );
  return namesAccount ? target.name : undefined;
}
