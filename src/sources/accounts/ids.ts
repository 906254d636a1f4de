// What an account table's columns say about its ids: how else one is written, and whether it names one account.
import { sql } from "kysely";
import type { Account, Spellings } from "../../model/account.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { type Ignored, uuidSpellings } from "../../model/spelling.ts";
import type { Column } from "../../stores/sql/database.ts";
import { isAscii } from "../../stores/sql/values.ts";
import { textOf } from "../fields.ts";
import { type AccountsMapping, ownersOf, type SourceMapping } from "../mapping.ts";
import type { RowTable } from "../rows/table.ts";
import type { Site } from "../site.ts";

interface Columns {
  readonly id: string;
  readonly names: readonly string[];
  readonly emails: readonly string[];
}

export function spellingsIn(table: RowTable, { id, names, emails }: Columns): (accountId: string) => Spellings {
  const ignoredIn = (columns: readonly string[]): Ignored[] => {
    const [first = [], ...rest] = columns.map((name) => ignoredBy(table, table.column(name)));
    return first.filter((what) => rest.every((others) => others.includes(what)));
  };
  const { type, length = 0, collation } = table.column(id);
  const zeros = Number(/\((\d+).*zerofill/.exec(type)?.[1] ?? 0);
  const spaces = type.startsWith("character(") ? length : 0;
  const ignores = { id: ignoredIn([id]), name: ignoredIn(names), email: ignoredIn(emails) };
  return (accountId) => {
    const forms = [...uuidSpellings(accountId), accountId.padStart(zeros, "0"), accountId.padEnd(spaces)];
    // SQLite's NOCASE knows only ASCII.
    const isCaseless =
      collation === "nocase" && isAscii(accountId) && table.table.unique.includes(table.column(id).name);
    return {
      spellings: unique(forms).filter((form) => form !== accountId),
      ignores: isCaseless ? { ...ignores, id: ["case"] } : ignores,
    };
  };
}

/** Only a unique column proves that no other account differs in just these ways. */
function ignoredBy({ table }: RowTable, { name, type, family, collation = "" }: Column): Ignored[] {
  if (family !== "text" || !table.unique.includes(name)) return [];
  const rules: [Ignored, boolean][] = [
    ["case", type === "citext" || (collation.endsWith("_ci") && !/turkish|_tr_/.test(collation))],
    // A collation of one language tells some accents apart.
    ["accents", /^utf8\w*?_(general|unicode(_520)?|(0900|uca1400)_ai)_ci$/.test(collation)],
    ["padding", collation === "rtrim" || (collation.includes("_") && !/nopad|0900/.test(collation))],
  ];
  return rules.flatMap(([what, applies]) => (applies ? what : []));
}

export function hasUniqueIds(table: RowTable, { id }: AccountsMapping): boolean {
  return table.table.unique.includes(table.column(id).name);
}

/** Marks each account whose id another row has too, as where ids are counted for each tenant. */
export async function withDoubts(
  site: Site,
  table: RowTable,
  mapping: AccountsMapping,
  accounts: readonly Account[],
): Promise<Account[]> {
  const ids = hasUniqueIds(table, mapping) ? [] : unique(accounts.map(({ id }) => id));
  const isAccount = sql`case when ${table.filter(mapping.where)} then 1 else 0 end`;
  const rows = ids.length > 0 ? await table.select([mapping.id], table.oneOf(mapping.id, ids), { isAccount }) : [];
  const counted = seesOtherRows(site, mapping) ? rows : rows.filter((row) => Number(row.isAccount) === 1);
  const byId = groupBy(counted, (row) => textOf(row[mapping.id]));
  return accounts.map((account) => {
    const place = `${table.table.name}.${mapping.id}`;
    if (account.id === "") return { ...account, doubt: `its ${place} is empty, so nothing of it can be found` };
    const isShared = (byId.get(account.id)?.length ?? 0) > 1;
    const doubt = `another row has the same ${place}, and an edit would reach both. ${sharedIdRemedy(site)}`;
    return isShared ? { ...account, doubt } : account;
  });
}

export function sharedIdRemedy({ name }: Site): string {
  return `Make apps.${name}.accounts.id a unique column, or map one tenant to an app, with its where on the accounts and on every source`;
}

/** Does some source find its entries by id alone, without the filter that sets these accounts apart? */
export function seesOtherRows(site: Site, { where = {} }: AccountsMapping): boolean {
  // A type such as Admin may be under another column name. A number such as 1 proves nothing.
  const isWord = (value: unknown): boolean => typeof value === "string" && /[a-z]{2}/i.test(value);
  const repeatsFilter = (own: SourceMapping["where"] = {}): boolean =>
    Object.entries(where).some(([name, value]) =>
      Object.entries(own).some(
        ([field, wanted]) => field.split(".").at(-1) === name || (isWord(value) && wanted === value),
      ),
    );
  return [...site.mappings.values()].some((source) =>
    ownersOf(source).some(
      ({ is = "id", through }) => is === "id" && ![source.where, through?.where].some(repeatsFilter),
    ),
  );
}
