// Lets `restore` give a provider link back, without the provider's tokens, where nothing else would let the person sign in.
import {
  type Model,
  packRow,
  type RowHolding,
  RowTable,
  refined,
  type Site,
  type Source,
  StoreError,
  textOf,
  unpackRow,
} from "../../kit/index.ts";

/** What a link needs. An id that the database generates is left out. */
export function linkColumns(account: Model): string[] {
  const id = account.found.columns.find(({ name, generated }) => name === account.optional("id") && !generated);
  return [
    ...["userId", "type", "provider", "providerAccountId"].flatMap((field) => account.optional(field) ?? []),
    ...(id ? [id.name] : []),
  ];
}

export function relinkable(site: Site, account: Model, links: Source): Source {
  const owner = account.column("userId");
  const key = [account.column("provider"), account.column("providerAccountId")];
  return {
    ...refined<RowHolding>(links, async (holding) => ({
      ...holding,
      label: key.map((name) => textOf(holding.row[name])).join(":"),
      undo: packRow(holding.row, linkColumns(account)),
    })),
    async restore(who, undo) {
      const row = unpackRow(undo);
      const table = await RowTable.open(site.database, account.table);
      const same = table.where(Object.fromEntries(key.map((name) => [name, row[name] ?? null])), { exact: true });
      const [existing] = await table.select([owner], same);
      if (!existing) await table.insert(row);
      else if (textOf(existing[owner]) !== who.id) throw new StoreError("another account has this link now");
    },
  };
}
