// Reads the names of the roles that a table of rights hands out: which make an administrator, and which bar an account.
import { sql } from "kysely";
import { textOf } from "../../../sources/fields.ts";
import type { WhereMapping } from "../../../sources/mapping.ts";
import { columnLike, isText, parentOf } from "../../../sources/unmapped/names.ts";
import type { Table } from "../../../stores/sql/database.ts";
import type { Guess, Schema } from "./guess.ts";
import type { OwnerGuess } from "./owners.ts";

const ADMINS = /^(role_)?(admin|administrators?|superadmin|sysop)$/i;
const BARS = /(^|[\W_])(disabled|deactivated|inactive|banned|blocked|suspended|locked|denied|no[ _]access)($|[\W_])/i;
const MOST_ROLES = 5000;

/** Lets sessctl refuse to lock out the last administrator. */
export async function adminsIn(schema: Schema, table: Table, found: OwnerGuess): Promise<Guess[]> {
  const { column, values: [admin] = [] } = (await rolesNamed(schema, table, found, ADMINS)) ?? {};
  if (column === undefined || admin === undefined) return [];
  const value = { table: table.name, owner: found.owner, where: { ...found.where, [column]: admin } };
  return [{ subject: table.name, write: { at: ["accounts", "admins"], value: JSON.parse(JSON.stringify(value)) } }];
}

/** Taking a membership of "Disabled" would let the account in. */
export async function barsIn(schema: Schema, table: Table, found: OwnerGuess): Promise<WhereMapping | undefined> {
  const bars = await rolesNamed(schema, table, found, BARS);
  return bars?.values.length ? { [bars.column]: bars.values } : undefined;
}

/** The column that holds the role, and its values for the roles whose name matches. */
export async function rolesNamed(
  { site: { database }, tables }: Schema,
  table: Table,
  found: OwnerGuess,
  pattern: RegExp,
): Promise<{ column: string; values: (string | number)[] } | undefined> {
  const others = table.columns.filter((other) => other !== found.column);
  const linked = others.filter(({ name }) => table.references.some(({ column }) => column === name));
  const role = columnLike(others, /(^|_)(role|group|authority)(_?id|_name)?$/) ?? linked[0];
  if (!role) return undefined;
  const roles = /id$/i.test(role.name) ? parentOf(tables, table, role.name) : table;
  const name = roles === table ? role : columnLike(roles?.columns.filter(isText) ?? [], /(^|_)(name|slug|title)$/);
  const key = roles === table ? role : roles?.key[0];
  if (!roles || !name || !key) return undefined;
  const rows = await database.query(sql`
    select distinct ${sql.id(key.name)} as id, ${sql.id(name.name)} as name
    from ${database.ref(roles)} limit ${sql.lit(MOST_ROLES)}`);
  const named = rows.filter((row) => pattern.test(textOf(row.name) ?? ""));
  return { column: role.name, values: named.flatMap(({ id }) => (typeof id === "number" ? id : (textOf(id) ?? []))) };
}
