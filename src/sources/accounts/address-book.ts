// For apps that keep a table of each account's addresses, beside one in its own row or in its place.
import { groupBy } from "../../model/lists.ts";
import type { Comparison, Database, Literal, Row } from "../../stores/sql/database.ts";
import { textOf } from "../fields.ts";
import type { AccountsMapping } from "../mapping.ts";
import { allOf, not, RowTable } from "../rows/table.ts";

type Book = NonNullable<AccountsMapping["addressBook"]>;
/** An account's addresses, the primary one first. */
export type Addresses = (id: string) => string[];

export async function addressesOf(database: Database, book: Book, ids: readonly Literal[]): Promise<Addresses> {
  const table = await RowTable.open(database, book.table);
  const rows = await table.select([book.owner, book.address, book.primary], table.oneOf(book.owner, ids));
  const rank = (row: Row): number => Number(textOf(row[book.primary]) !== "1");
  const byOwner = groupBy(
    rows.sort((a, b) => rank(a) - rank(b)),
    (row) => textOf(row[book.owner]),
  );
  return (id) => (byOwner.get(id) ?? []).flatMap((row) => textOf(row[book.address]) || []);
}

/** The ids of the accounts that have one of these addresses. */
export async function holdersOf(
  database: Database,
  book: Book,
  addresses: readonly string[],
  options: Comparison,
): Promise<Literal[]> {
  const table = await RowTable.open(database, book.table);
  const rows = await table.select([book.owner], table.oneOf(book.address, addresses, options));
  return rows.flatMap((row) => row[book.owner] ?? []);
}

/** The app would otherwise go on mailing the address in the table's primary row. */
export async function setPrimaryAddress(database: Database, book: Book, id: string, address: string): Promise<void> {
  const table = await RowTable.open(database, book.table);
  const own = table.oneOf(book.owner, [id]);
  const isPrimary = table.where({ [book.primary]: true });
  if (!(await table.exists(allOf([own, isPrimary])))) return;
  // The table allows an address only once.
  await table.delete(allOf([own, not(isPrimary), table.oneOf(book.address, [address], { ignoreCase: true })]));
  const lowerCase = book.lowerCase === undefined ? {} : { [book.lowerCase]: address.toLowerCase() };
  await table.update({ [book.address]: address, ...lowerCase }, allOf([own, isPrimary]));
}
