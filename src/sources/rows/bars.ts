// Some apps switch an account off by giving it a role or a group. Taking that away would let the person in.

import type { Sql } from "../../stores/sql/database.ts";
import { textOf } from "../fields.ts";
import type { DisablingRow } from "../mapping.ts";
import { anyOf, RowTable } from "./table.ts";

const WORDS = ["disabled", "blocked", "banned", "suspended", "deactivated", "inactive", "locked", "locked out"];
const BAR_NAMES = WORDS.flatMap((word) => [word, `${word} users`, `${word}_users`, `role_${word}`]);
const OF_ROLES = /(role|group|grp)s?$/i;
const NAMES_ROLE = /(role|group|authority)(_?name)?$/i;
/** A group with 1 here disables its members, as in Zabbix. */
const MEMBERS_STATUS = "users_status";

/** True for the rows of a table of grants that bar their owner. Undefined where there can be none. */
export async function barsIn(table: RowTable, declared?: DisablingRow): Promise<Sql | undefined> {
  const named = (rows: RowTable, pattern: RegExp): Sql[] =>
    rows.table.columns
      .filter(({ name, family }) => family === "text" && pattern.test(name))
      .map(({ name }) => rows.oneOf(name, BAR_NAMES, { ignoreCase: true }));

  const conditions = named(table, NAMES_ROLE);
  if (declared && table.is(await table.database.table(declared.table))) conditions.push(table.filter(declared.where));
  for (const { column, table: name, to } of await roleLinks(table)) {
    const roles = await RowTable.open(table.database, name);
    if (roles.table.isForbidden) continue;
    const status = roles.has(MEMBERS_STATUS) ? [roles.oneOf(MEMBERS_STATUS, [1])] : [];
    const bars = await roles.select([to], anyOf([...named(roles, /name$|^(title|slug|code)$/i), ...status]));
    if (bars.length > 0)
      conditions.push(
        table.oneOf(
          column,
          bars.map((row) => textOf(row[to]) ?? null),
        ),
      );
  }
  return conditions.length > 0 ? anyOf(conditions) : undefined;
}

/** The foreign keys to tables of roles, and the columns such as `role_id` that stand for one. */
async function roleLinks({ database, table }: RowTable): Promise<RowTable["table"]["references"]> {
  const links = table.references.filter((reference) => OF_ROLES.test(reference.table));
  for (const { name: column } of table.columns) {
    const stem = /^(.*(?:role|group|grp))_?id$/i.exec(column)?.[1];
    if (stem === undefined || table.references.some((reference) => reference.column === column)) continue;
    const roles = (await database.table(`${stem}s`)) ?? (await database.table(stem));
    if (roles?.key[0]) links.push({ column, table: roles.name, to: roles.key[0].name });
  }
  return links;
}
