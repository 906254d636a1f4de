// Drafts the column that says whose a row is. One that holds no account's id or name is never offered.

import type { OwnerMapping, WhereMapping } from "../../../sources/mapping.ts";
import { columnLike, isText, snake, wordsOf } from "../../../sources/unmapped/names.ts";
import { distinct, ownerKind, sample } from "../../../sources/unmapped/samples.ts";
import {
  ACTOR,
  BY_NAME,
  holdsOtherIds,
  POLYMORPHIC,
  personPattern,
  typeColumnOf,
} from "../../../sources/unmapped/ties.ts";
import type { Column, Database, Table } from "../../../stores/sql/database.ts";
import { layoutOf, rivalFor, type Schema } from "./guess.ts";

export interface OwnerGuess {
  readonly owner: string | OwnerMapping;
  readonly column: Column;
  readonly where?: WhereMapping;
  readonly doubt?: string;
}

const PERHAPS_A_GROUP = /^(member|principal)_id$/;

/** The column that says whose a row is: by a foreign key, else by its name, checked against the accounts. */
export async function ownerColumn(schema: Schema, database: Database, table: Table): Promise<OwnerGuess | undefined> {
  const { accountTable } = schema;
  const columns = table.columns.filter(({ name }) => !ACTOR.test(snake(name)));
  const target = ({ name }: Column): Table["references"][number] | undefined =>
    table.references.find((reference) => reference.column === name);
  const person = personPattern(accountTable);
  const byId = [
    new RegExp(`^${person}_?(id|uuid)$`),
    /^(owner(_?u?id)?|uid)$/,
    new RegExp(`^([a-z]{1,3}_)?${person}$`),
  ];

  const linked = columns.filter((column) => target(column)?.table === accountTable.name);
  const free = columns.filter((column) => target(column) === undefined);
  const column =
    columnLike(linked, ...byId, /./) ??
    columnLike(free, ...byId, /^resource_owner_id$/) ??
    columnLike(
      free.filter((each) => typeColumnOf(table, each)),
      POLYMORPHIC,
    ) ??
    columnLike(free.filter(isText), /^(user_)?e_?mail$/, BY_NAME) ??
    columnLike(
      free.filter((each) => !holdsOtherIds(layoutOf(schema), table, each)),
      PERHAPS_A_GROUP,
    );
  if (!column) return undefined;

  const values = await sample(database, table, column);
  const named = /mail/i.test(column.name) ? "email" : /name|login/i.test(column.name) ? "name" : "id";
  const isId = target(column)?.to === accountTable.key[0]?.name;
  const seen = isId ? "id" : await ownerKind(schema.accounts, values);
  const is = seen ?? named;
  const guess = { column, owner: is === "id" ? column.name : { field: column.name, is } };

  const type = typeColumnOf(table, column);
  if (type) {
    const types = distinct(await sample(database, table, type));
    const ours = types.filter((text) => new RegExp(`(^|\\W)${person}s?$`, "i").test(text));
    const doubt = ours.length === 1 ? undefined : `no row shows which ${type.name} means an account`;
    return ours[0] === undefined ? undefined : { ...guess, where: { [type.name]: ours[0] }, doubt };
  }
  const isUnproven = seen === undefined && distinct(values).some((text) => text !== "0");
  if (isUnproven) return undefined;
  if (linked.length > 1) return { ...guess, doubt: `${linked.length} of its columns lead to ${accountTable.name}` };
  if (linked.length === 0 && PERHAPS_A_GROUP.test(snake(column.name)) && !byId[0]?.test(snake(column.name))) {
    return { ...guess, doubt: `${column.name} may name a group as well as an account` };
  }
  const rival = linked.length === 0 && is !== "email" && rivalFor(schema, wordsOf(column.name));
  if (rival) return { ...guess, doubt: `${column.name} may name a row of ${rival.name}` };
  return guess;
}
