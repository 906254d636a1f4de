// Finds and lists the accounts in a mapped table.
import { sql } from "kysely";
import type { Account, Accounts, Identity, Spellings } from "../../model/account.ts";
import { StoreError } from "../../model/errors.ts";
import { unique } from "../../model/lists.ts";
import type { Row, Sql } from "../../stores/sql/database.ts";
import { isEmpty, pathOf, textOf } from "../fields.ts";
import type { AccountsMapping } from "../mapping.ts";
import { isSet } from "../rows/edits.ts";
import { allOf, anyOf, RowTable } from "../rows/table.ts";
import type { Site } from "../site.ts";
import { readTime } from "../times.ts";
import { type Addresses, addressesOf, holdersOf, setPrimaryAddress } from "./address-book.ts";
import { disabledTest } from "./disabling-row.ts";
import { evidenceSource } from "./evidence.ts";
import { spellingsIn, withDoubts } from "./ids.ts";

export interface AccountHooks {
  /** More columns for `amend` to read. */
  readonly columns?: readonly string[];
  /** Corrects an account: when it counts as enabled, say. */
  amend?(row: Row, account: Account): Partial<Account>;
  /** Replaces the mapping's `admins`. Disabled accounts may be among them. */
  adminIds?(): Promise<readonly string[]>;
}

/** The accounts in a mapped table. */
export function accountsIn(site: Site, mapping: AccountsMapping, hooks: AccountHooks): Accounts {
  const emails = unique([
    ...(mapping.emails ?? mapping.names.filter((name) => /mail/i.test(name))),
    ...[mapping.address ?? []].flat(),
  ]);
  const names = mapping.names.filter((name) => !emails.includes(name));
  const book = emails.length === 0 ? mapping.addressBook : undefined;
  const [flag] = Object.entries(mapping.disable ?? {});
  const [created] = mapping.created ? pathOf(mapping.created.field) : [];
  const columns = [mapping.id, ...names, ...emails, flag?.[0] ?? [], created ?? [], hooks.columns ?? []].flat();
  const adminIds = hooks.adminIds ?? (() => mappedAdminIds(site, mapping));

  function accountOf(
    row: Row,
    admins: ReadonlySet<string>,
    spell: (id: string) => Spellings,
    inBook?: Addresses,
  ): Account {
    const texts = (some: readonly string[]): string[] => unique(some.flatMap((name) => textOf(row[name]) || []));
    const id = textOf(row[mapping.id]) ?? "";
    const [createdAt, latest] = (created && mapping.created && readTime(row[created], mapping.created)) || [];
    const account = {
      id,
      ...spell(id),
      names: texts(names),
      emails: inBook?.(id) ?? texts(emails),
      createdAt,
      createdVague: latest !== createdAt || undefined,
      enabled: flag ? !isSet(row[flag[0]], flag[1], site.now()) : Number(row.hasDisablingRow) !== 1,
      admin: admins.has(id),
    };
    return { ...account, ...hooks.amend?.(row, account) };
  }

  async function* read(which: (table: RowTable) => Sql): AsyncGenerator<Account> {
    const table = await RowTable.open(site.database, mapping.table);
    const spell = spellingsIn(table, { id: mapping.id, names, emails });
    let admins: Set<string> | undefined;
    const isDisabled = mapping.disabledBy && (await disabledTest(site.database, mapping.disabledBy))(table, mapping.id);
    const also = isDisabled && { hasDisablingRow: sql`case when ${isDisabled} then 1 else 0 end` };
    for await (const page of table.pages(columns, allOf([table.filter(mapping.where), which(table)]), also)) {
      admins ??= new Set(await adminIds());
      const inBook =
        book &&
        (await addressesOf(
          site.database,
          book,
          page.map((row) => row[mapping.id] ?? null),
        ));
      for (const row of page) yield accountOf(row, admins, spell, inBook);
    }
  }

  async function list(which: (table: RowTable) => Sql): Promise<Account[]> {
    const accounts: Account[] = [];
    for await (const account of read(which)) accounts.push(account);
    return withDoubts(site, await RowTable.open(site.database, mapping.table), mapping, accounts);
  }

  async function withIds(ids: readonly string[]): Promise<Account[]> {
    const wanted = new Set(ids);
    return (await list((table) => table.oneOf(mapping.id, ids))).filter(({ id }) => wanted.has(id));
  }

  async function setAddress(who: Identity, address: string, keepOthers: boolean): Promise<void> {
    const table = await RowTable.open(site.database, mapping.table);
    const own = allOf([table.filter(mapping.where), table.oneOf(mapping.id, [who.id])]);
    const primary = mapping.address ?? emails[0];
    await site.database.transaction(async () => {
      const [row, other] = await table.select([mapping.id, ...emails], own);
      if (!row || other) throw new StoreError(`id ${who.id} does not name exactly one row of "${mapping.table}"`);
      const changed = emails.filter((name) => name === primary || !(keepOthers || isEmpty(row[name])));
      if (!book) await table.update(Object.fromEntries(changed.map((name) => [name, address])), own);
      if (mapping.addressBook) await setPrimaryAddress(site.database, mapping.addressBook, who.id, address);
    });
  }

  return {
    setAddress: emails.length > 0 || book ? setAddress : undefined,
    searchesBy: emails.length === 0 && !book ? "name" : names.length === 0 ? "address" : undefined,
    withIds,
    async find(wanted, options) {
      const ids = book && (await holdersOf(site.database, book, wanted, options));
      return list((table) =>
        anyOf([
          ...[...names, ...emails].map((name) => table.oneOf(name, wanted, options)),
          ...(ids ? [table.oneOf(mapping.id, ids)] : []),
        ]),
      );
    },
    admins: async () => (await withIds(await adminIds())).filter(({ enabled }) => enabled),
    all: () => read(() => allOf([])),
  };
}

async function mappedAdminIds(site: Site, { admins = [], table, id }: AccountsMapping): Promise<string[]> {
  const ids: string[] = [];
  for (const each of [admins].flat()) {
    for await (const entry of evidenceSource(site, { table, owner: id, ...each }).scan("everyone")) {
      if ("owners" in entry) ids.push(...entry.owners.map(({ value }) => value));
    }
  }
  return ids;
}
