// Finds the columns by which a table's rows belong to accounts, where no mapping says so.

import type { Column, Table } from "../../stores/sql/database.ts";
import { isSameName } from "../fields.ts";
import { columnLike, isText, parentOf, phraseOf, snake, wordsOf } from "./names.ts";

/** The tables of a database, and which of them holds the accounts. */
export interface Layout {
  readonly tables: readonly Table[];
  readonly accounts: Table;
  /** The name of the accounts' id column. */
  readonly id: string;
}

export interface Tie {
  readonly column: Column;
  /** The column of the account's row that a foreign key names. Without one, any name of the account may be there. */
  readonly to?: string;
  /** The column that says which kind of thing the owner is. */
  readonly type?: Column;
}

/** Who made or changed a row is not who holds it. */
export const ACTOR = /_by(_|$)|creator|author(?!i)|granter|grantor|inviter|modifier|updater|assignee|reviewer|manager/;
export const POLYMORPHIC = /^([a-z]+able|model|resource_owner|holder|subject|entity)_id$/;
export const BY_NAME = /^((user|owner|account)_?)?(e_?mail(_address)?|login)$|^(user|principal|account|login)_?name$/;

/** The word for a person in this app, as a pattern. It is "user" too, unless users are other people. */
export function personPattern(accounts: Table, tables: readonly Table[] = []): string {
  const hasOtherUsers = tables.some((table) => table !== accounts && /^users?$/i.test(table.name) && hasLogins(table));
  return `(${hasOtherUsers ? "" : "user|"}${wordsOf(accounts.name).at(-1)})`;
}

/** Its rows belong to another installation, or to another kind of people with logins of their own. */
export function isOtherPeoples(layout: Layout, table: Table): boolean {
  const leadsToOthers = ({ name }: Column): boolean => {
    const parent = /._?id$/i.test(name) ? parentOf(layout.tables, table, name) : undefined;
    return parent !== undefined && parent !== layout.accounts && hasLogins(parent);
  };
  return hasOwnAccounts(layout, table) || table.columns.some(leadsToOthers);
}

function hasLogins({ columns }: Table): boolean {
  return columnLike(columns, /pass|pwd/) !== undefined;
}

export function typeColumnOf(table: Table, owner: Column): Column | undefined {
  return columnLike(table.columns, new RegExp(`^${snake(owner.name).replace(/_id$|\W/g, "")}_type$`));
}

export function tiesOf(layout: Layout, table: Table): Tie[] {
  const { accounts, id } = layout;
  if (table === accounts) return table.columns.filter(({ name }) => isSameName(name, id)).map((column) => ({ column }));
  const ties = table.columns.flatMap((column): Tie[] => {
    if (ACTOR.test(snake(column.name))) return [];
    const reference = table.references.find((each) => each.column === column.name);
    if (reference && isSameName(reference.table, accounts.name)) return [{ column, to: reference.to }];
    if (reference) return sharesIds(layout, reference.table) ? [{ column, to: id }] : [];
    return isNamedAsOwner(layout, table, column) ? [{ column, type: typeColumnOf(table, column) }] : [];
  });
  // Beside an owner's id, an address is that of somebody else, such as a contact.
  const byId = ties.filter(({ column, to }) => to !== undefined || !BY_NAME.test(snake(column.name)));
  return byId.length > 0 ? byId : ties;
}

/** Rows that name no account may hang on rows that do, as a device's keys hang on the device. */
export function parentsOf(layout: Layout, table: Table): { column: Column; parent: Table; ties: Tie[] }[] {
  return table.columns.flatMap((column) => {
    const mayLead = /._?id$/i.test(column.name) || table.references.some((each) => each.column === column.name);
    const parent = mayLead ? parentOf(layout.tables, table, column.name) : undefined;
    const ties = parent && parent !== layout.accounts && parent.key.length === 1 ? tiesOf(layout, parent) : [];
    return parent && ties.length > 0 ? [{ column, parent, ties }] : [];
  });
}

/** The table is another installation's: one with its prefix or in its schema is named as the accounts' table is. */
function hasOwnAccounts(layout: Layout, table: Table): boolean {
  const noun = wordsOf(layout.accounts.name).at(-1) ?? "";
  const isBeside = (other: Table): boolean => {
    const phrase = phraseOf(other.name);
    const prefix = phrase.slice(0, -noun.length);
    return phrase.endsWith(`_${noun}`) && hasLogins(other) && phraseOf(table.name).startsWith(prefix);
  };
  return layout.tables.some((other) => other !== layout.accounts && !sharesIds(layout, other.name) && isBeside(other));
}

function isNamedAsOwner(layout: Layout, table: Table, column: Column): boolean {
  const name = snake(column.name);
  if (BY_NAME.test(name)) return isText(column);
  if (hasOwnAccounts(layout, table)) return false;
  const person = personPattern(layout.accounts, layout.tables);
  if (new RegExp(`^(([a-z]{1,3}_)?${person}|owner|holder)(_?(id|uu?id|no|pk))?$|^uid$`).test(name)) return true;
  if (POLYMORPHIC.test(name)) return typeColumnOf(table, column) !== undefined;
  if (/^(account|member|principal|person)_?id$/.test(name)) return !holdsOtherIds(layout, table, column);
  const isOwnKey = table.key.length === 0 || table.key.includes(column);
  return column.name === layout.id && !isOwnKey && new RegExp(person).test(phraseOf(table.name));
}

/** Beside a table of memberships, `member_id` is a membership's id; beside one of accounts, `account_id` a company's. */
export function holdsOtherIds(layout: Layout, table: Table, { name }: Column): boolean {
  const parent = parentOf(layout.tables, table, name);
  if (parent === undefined || sharesIds(layout, parent.name)) return false;
  return /^(account|person)/i.test(name) || columnLike(parent.columns, /^user_?(id|no)$/) !== undefined;
}

/** The accounts' ids are this table's ids too. */
function sharesIds({ accounts, id }: Layout, name: string): boolean {
  return accounts.references.some(({ column, table }) => isSameName(column, id) && isSameName(table, name));
}
