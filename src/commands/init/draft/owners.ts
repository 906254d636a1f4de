import type { OwnerMapping, WhereMapping } from "../../../sources/mapping.ts";
import { snake } from "../../../sources/unmapped.ts";
import type { Column, Database, Table } from "../../../stores/sql/database.ts";
import { rivalFor, type Schema } from "./guess.ts";
import { columnLike, isText, wordsOf } from "./names.ts";
import { distinct, ownerKind, sample } from "./samples.ts";

export interface OwnerGuess {
  readonly owner: string | OwnerMapping;
  readonly column: Column;
  readonly where?: WhereMapping;
  readonly doubt?: string;
}

/** Who made or changed a row is not who holds it. */
const ACTOR = /_by(_|$)|creator|author|granter|grantor|inviter|modifier|updater/;
const PERHAPS_A_GROUP = /^(member|principal)_id$/;

/** The column that says whose a row is: by a foreign key, else by its name, checked against the accounts. */
export async function ownerColumn(schema: Schema, database: Database, table: Table): Promise<OwnerGuess | undefined> {
  const { accountTable } = schema;
  const columns = table.columns.filter(({ name }) => !ACTOR.test(snake(name)));
  const target = ({ name }: Column): Table["references"][number] | undefined =>
    table.references.find((reference) => reference.column === name);
  const person = `(user|${schema.words(accountTable).at(-1)})`;
  const byId = [
    new RegExp(`^${person}_?(id|uuid)$`),
    /^(owner(_?u?id)?|uid)$/,
    new RegExp(`^([a-z]{1,3}_)?${person}$`),
  ];

  const linked = columns.filter((column) => target(column)?.table === accountTable.name);
  const free = columns.filter((column) => target(column) === undefined);
  const column =
    columnLike(linked, ...byId, /./) ??
    columnLike(free, ...byId, /^(tokenable|model|authenticatable|resource_owner)_id$/) ??
    columnLike(free.filter(isText), /^(user_)?e_?mail$/, /^(user_?name|login)$/) ??
    columnLike(free, PERHAPS_A_GROUP);
  if (!column) return undefined;

  const values = await sample(database, table, column);
  const named = /mail/i.test(column.name) ? "email" : /name|login/i.test(column.name) ? "name" : "id";
  const isId = target(column)?.to === accountTable.key[0]?.name;
  const seen = isId ? "id" : await ownerKind(schema.accounts, values);
  const is = seen ?? named;
  const guess = { column, owner: is === "id" ? column.name : { field: column.name, is } };

  const type = columnLike(table.columns, new RegExp(`^${snake(column.name).replace(/_id$|\W/g, "")}_type$`));
  if (type) {
    const types = distinct(await sample(database, table, type));
    const ours = types.filter((text) => new RegExp(`(^|\\W)${person}s?$`, "i").test(text));
    const where = { [type.name]: ours[0] ?? "User" };
    return {
      ...guess,
      where,
      doubt: ours.length === 1 ? undefined : `no row shows which ${type.name} means an account`,
    };
  }
  if (linked.length > 1) return { ...guess, doubt: `${linked.length} of its columns lead to ${accountTable.name}` };
  if (linked.length === 0 && PERHAPS_A_GROUP.test(snake(column.name)) && !byId[0]?.test(snake(column.name))) {
    return { ...guess, doubt: `${column.name} may name a group as well as an account` };
  }
  const rival = linked.length === 0 && is !== "email" && rivalFor(schema, wordsOf(column.name));
  if (rival) return { ...guess, doubt: `${column.name} may name a row of ${rival.name}` };
  if (seen === undefined && distinct(values).some((text) => text !== "0")) {
    return { ...guess, doubt: `the values of ${column.name} match no accounts` };
  }
  return guess;
}
