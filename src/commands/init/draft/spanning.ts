// Drafts the parts of an account that are in other tables: its addresses, and the row that disables it.
import { sql } from "kysely";
import { textOf } from "../../../sources/fields.ts";
import type { AccountsMapping, NextIdMapping } from "../../../sources/mapping.ts";
import { RowTable } from "../../../sources/rows/table.ts";
import { columnLike, isText } from "../../../sources/unmapped/names.ts";
import type { Table } from "../../../stores/sql/database.ts";
import type { Guess, Schema } from "./guess.ts";
import { ownerColumn } from "./owners.ts";
import { rolesNamed } from "./rights.ts";

const ADDRESSES = /^(user_)?e?mail(_address)?e?s?$/;
const DISABLES = /^(disabled|deactivated|banned|blocked|suspended)([ _]users)?$/i;

const forAccounts = (subject: string, key: string, value: object, doubt?: string): Guess => ({
  subject,
  doubt,
  write: { at: ["accounts", key], value: JSON.parse(JSON.stringify(value)) },
});

/** `earlier` are the guesses so far, which say whether there is a flag, and which tables hold rights. */
export async function spanningGuesses(
  schema: Schema,
  { names }: AccountsMapping,
  earlier: readonly Guess[],
): Promise<Guess[]> {
  const hasFlag = earlier.some(({ write }) => write?.at.join(".") === "accounts.disable");
  const guesses: Guess[] = [];
  for (const table of schema.tables.filter((each) => each !== schema.accountTable)) {
    const isRight = earlier.some(
      ({ subject, write, doubt }) => subject === table.name && !doubt && Object(write?.value).kind === "grant",
    );
    if (isRight && !hasFlag) guesses.push(...(await disablingRow(schema, table)));
    if (!names.some((name) => /mail/i.test(name))) guesses.push(...(await addressBook(schema, table)));
  }
  return guesses;
}

async function addressBook(schema: Schema, table: Table): Promise<Guess[]> {
  const address = columnLike(table.columns.filter(isText), /^(e_?mail|(e_?mail_)?address)$/);
  const primary = columnLike(table.columns, /^(is_)?(primary|default|main)$/);
  if (!address || !primary || !ADDRESSES.test(schema.words(table).join("_"))) return [];
  const { owner, where, doubt } = (await ownerColumn(schema, schema.site.database, table)) ?? {};
  if (typeof owner !== "string" || where || doubt) return [];
  const book = { table: table.name, owner, address: address.name, primary: primary.name };
  return [forAccounts(table.name, "addressBook", book)];
}

async function disablingRow(schema: Schema, table: Table): Promise<Guess[]> {
  const found = await ownerColumn(schema, schema.site.database, table);
  const roles = found && (await rolesNamed(schema, table, found, DISABLES));
  if (!roles?.values.length || typeof found?.owner !== "string" || found.where) return [];
  const value = { table: table.name, owner: found.owner, where: { [roles.column]: roles.values } };
  const doubt = "only its name suggests that this role or group keeps its members out";
  return [
    forAccounts(
      `${table.name}.${roles.column}`,
      "disabledBy",
      { ...value, nextId: await counterOf(schema, table) },
      doubt,
    ),
  ];
}

/** The row of a table of counters that names this table, and has reached its highest id. */
async function counterOf({ site: { database }, tables }: Schema, table: Table): Promise<NextIdMapping> {
  const [key, other] = table.key;
  if (!key || other || key.generated || key.family !== "integer") return undefined;
  for (const each of tables) {
    const name = columnLike(each.columns.filter(isText), /^(table|entity|sequence)(_name)?$/);
    const last = columnLike(each.columns, /^(next|last|max|current)_?(id|val(ue)?)$/);
    if (!name || !last) continue;
    const counters = await RowTable.open(database, each.name);
    const [row] = await counters.select([...counters.key, last.name], counters.where({ [name.name]: table.name }));
    const [top] = await database.query(sql`select max(${sql.id(key.name)}) as id from ${database.ref(table)}`);
    // A counter that is ahead may hold the next id, and not the last.
    if (!row || textOf(row[last.name]) !== textOf(top?.id)) continue;
    const finding = counters.key.filter((column) => column !== last.name);
    const where = Object.fromEntries(finding.map((column) => [column, textOf(row[column]) ?? null]));
    return { table: each.name, where, last: last.name };
  }
  return undefined;
}
