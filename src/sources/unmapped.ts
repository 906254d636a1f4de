import type { Reviewer } from "../model/app.ts";
import type { Exposure } from "../model/holding.ts";
import type { Column, Table } from "../stores/sql/database.ts";
import { isEmpty } from "./fields.ts";
import { allOf, RowTable } from "./rows/table.ts";
import type { Site } from "./site.ts";

const CREDENTIAL_TABLE =
  /(^|_)(tokens?|sessions?|credentials?|passkeys?|webauthn|remember(_?me)?|password_?resets?|magic_links?|auto_?logins?|(api|access|ssh|ssh_public|auth)_?keys?|(app|application)_passwords?)(_|$)/;
const RECORDS = /(^|_)(logs?|history|audits?|events?|stats|attempts|failures|blacklist\w*|denylist|migrations?)$/;
const SECRET_COLUMN =
  /(^|_)(token|secret|validator|cookie|remember_?hash|(api|access|auth|activation|cookie)_?key|(reset|remember)_?(key|code)|(new|temp|tmp)?password|passwd|pass|pwd)(_?(hash|digest))?$/;
/** These sign nobody in by themselves. */
const HARMLESS_COLUMN = /otp|two_factor|2fa|mfa|csrf|unsubscribe|push|fcm|apns|(^|_)(must|force|has)_/;
const OWNER_COLUMN = /^(uid|(user|account|owner|member|tokenable|principal)_?(id|name|uuid)?|e_?mail|login)$/;

export function snake(name: string): string {
  return name.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase();
}

export function isSecretColumn({ name, family, type }: Column): boolean {
  const isText = type === "" || ["text", "binary", "uuid"].includes(family);
  return isText && SECRET_COLUMN.test(snake(name)) && !HARMLESS_COLUMN.test(snake(name));
}

export function looksLikeCredentials(table: Table, accountTable: string | undefined): boolean {
  const name = snake(table.name);
  if (RECORDS.test(name)) return false;
  if (CREDENTIAL_TABLE.test(name)) return true;
  const hasOwner =
    table.references.some((reference) => reference.table === accountTable) ||
    table.columns.some((column) => OWNER_COLUMN.test(snake(column.name)));
  return hasOwner && table.columns.some(isSecretColumn);
}

/** The tables in the app's database that look like credentials and are neither mapped nor ignored. */
export async function unmappedTables(site: Site): Promise<string[]> {
  if (!site.hasDatabase) return [];
  const names: string[] = [];
  for (const name of await site.database.tableNames()) {
    if (isKnown(site, name) || name.startsWith("sessctl_")) continue;
    const table = await site.database.table(name);
    if (table && looksLikeCredentials(table, site.accountTable?.name)) names.push(name);
  }
  return names;
}

/** The same for the account table's columns. */
export async function unmappedColumns(site: Site): Promise<string[]> {
  const table = site.accountTable && (await site.database.table(site.accountTable.name));
  const secrets = table?.columns.filter(isSecretColumn).map(({ name }) => name) ?? [];
  return secrets.filter((name) => !isKnown(site, `${table?.name}.${name}`));
}

function isKnown(site: Site, name: string): boolean {
  return [...site.known].some((known) => known.toLowerCase() === name.toLowerCase());
}

/** An exposure needs evidence, so an empty table is none. `unsure` has the doubts of `init`, with their reasons. */
export async function unmappedExposures(site: Site, unsure: ReadonlyMap<string, string>): Promise<Exposure[]> {
  const exposures: Exposure[] = [];
  const doubted = [...unsure.keys()].filter((name) => !isKnown(site, name));
  for (const name of new Set([...(await unmappedTables(site)), ...doubted])) {
    if (await isEmptyTable(site, name)) continue;
    const reason = unsure.get(name);
    const exposure = unmapped(site, "Table", name);
    const doubt = {
      summary: `${name} is not mapped: ${reason}.`,
      remedy: `Uncomment or write its mapping under apps.${site.name}, or list it under apps.${site.name}.ignore.`,
    };
    exposures.push(reason === undefined ? exposure : { ...exposure, ...doubt });
  }
  return exposures;
}

/** A table that may not be read cannot be shown to be empty. */
async function isEmptyTable(site: Site, name: string): Promise<boolean> {
  try {
    return !(await (await RowTable.open(site.database, name)).exists(allOf([])));
  } catch {
    return false;
  }
}

export function unmappedColumnReviewer(site: Site): Reviewer {
  return async (who) => {
    const columns = await unmappedColumns(site);
    if (!site.accountTable || columns.length === 0) return [];
    const { name, id } = site.accountTable;
    const table = await RowTable.open(site.database, name);
    const [row] = await table.select(columns, table.oneOf(id, [who.id]));
    return columns
      .filter((column) => !isEmpty(row?.[column]))
      .map((column) => unmapped(site, "Column", `${name}.${column}`));
  };
}

export function unmapped(site: Site, what: string, name: string): Exposure {
  return {
    code: `unmapped/${name}`,
    appWide: true,
    summary: `${what} ${name} looks like credentials and is not mapped.`,
    remedy: `Map it under apps.${site.name}.sources, or list it under apps.${site.name}.ignore.`,
  };
}
