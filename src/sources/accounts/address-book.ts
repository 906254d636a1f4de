// For apps that keep a table of each account's addresses beside the one in its own row.
import type { Database } from "../../stores/sql/database.ts";
import type { AccountsMapping } from "../mapping.ts";
import { allOf, not, RowTable } from "../rows/table.ts";

/** The app would otherwise go on mailing the address in the table's primary row. */
export async function setPrimaryAddress(
  database: Database,
  book: NonNullable<AccountsMapping["addressBook"]>,
  id: string,
  address: string,
): Promise<void> {
  const table = await RowTable.open(database, book.table);
  const own = table.oneOf(book.owner, [id]);
  const isPrimary = table.where({ [book.primary]: true });
  if (!(await table.exists(allOf([own, isPrimary])))) return;
  // The table allows an address only once.
  await table.delete(allOf([own, not(isPrimary), table.oneOf(book.address, [address], { ignoreCase: true })]));
  const lowerCase = book.lowerCase === undefined ? {} : { [book.lowerCase]: address.toLowerCase() };
  await table.update({ [book.address]: address, ...lowerCase }, allOf([own, isPrimary]));
}
