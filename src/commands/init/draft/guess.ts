// One guess of a draft, with its doubt.
import type { Accounts } from "../../../model/account.ts";
import type { Json } from "../../../model/holding.ts";
import type { Site } from "../../../sources/site.ts";
import { snake } from "../../../sources/unmapped/names.ts";
import type { Layout } from "../../../sources/unmapped/ties.ts";
import type { Table } from "../../../stores/sql/database.ts";

/** One part of a mapping, or a gap in it. */
export interface Guess {
  /** The table, `table.column` or source that it is about. */
  readonly subject: string;
  /** Where it goes in the app's entry, and what to write there. Missing when there is nothing to suggest. */
  readonly write?: { readonly at: readonly [string, string]; readonly value: Json };
  /** Why a person must decide. A guess without one is written as it stands. */
  readonly doubt?: string;
}

/** What is known once the account table is found. */
export interface Schema {
  readonly site: Site;
  readonly tables: readonly Table[];
  readonly accountTable: Table;
  /** The name of its id column. */
  readonly id: string;
  readonly accounts: Accounts;
  /** Other tables of people, such as `staff` beside `customers`. Their ids overlap with the accounts'. */
  readonly rivals: readonly Table[];
  /** A table's name as words, without the prefix that the app gives every table. */
  words(table: Table): string[];
  /** For what is worth saying and changes no verdict. */
  note(text: string): void;
}

export function layoutOf({ tables, accountTable, id }: Schema): Layout {
  return { tables, accounts: accountTable, id };
}

/** The other table of people that a column or path with these words may refer to. */
export function rivalFor({ rivals, accountTable, words }: Schema, name: readonly string[]): Table | undefined {
  const own = words(accountTable).filter((word) => !rivals.some((rival) => words(rival).includes(word)));
  const isOwn = (own.length > 0 ? own : words(accountTable)).some((word) => name.some((each) => each.startsWith(word)));
  return isOwn ? undefined : rivals[0];
}

export function sourceGuess(subject: string, name: string, mapping: object, doubt?: string): Guess {
  const key =
    snake(name)
      .replace(/[^a-z\d]+/g, "-")
      .replace(/^-|-$/g, "") || "source";
  return { subject, doubt, write: { at: ["sources", key], value: JSON.parse(JSON.stringify(mapping)) } };
}
