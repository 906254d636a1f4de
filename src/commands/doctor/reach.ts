// What would stop an edit during an incident, or make it harm somebody else.
import { sql } from "kysely";
import type { ConfiguredApp } from "../../config/apps.ts";
import { type Accounts, Subjects } from "../../model/account.ts";
import { otherSpellings } from "../../model/spelling.ts";
import { hasUniqueIds, seesOtherRows, sharedIdRemedy } from "../../sources/accounts/ids.ts";
import { textOf } from "../../sources/fields.ts";
import { type AccountsMapping, ownersOf, type SourceMapping } from "../../sources/mapping.ts";
import { isPurged } from "../../sources/purge.ts";
import { barsIn } from "../../sources/rows/bars.ts";
import { cascadeRemedy, dependentsOf } from "../../sources/rows/dependents.ts";
import { otherExpiries } from "../../sources/rows/expired.ts";
import { ownerFault } from "../../sources/rows/owner-column.ts";
import { allOf, not, RowTable } from "../../sources/rows/table.ts";
import type { Site } from "../../sources/site.ts";
import { outboundColumn } from "../../sources/unmapped/tables.ts";
import type { Report } from "./result.ts";

/** Where Debian's and Red Hat's PHP keep the sessions of every app on the host. */
const SHARED_FOLDER = /^\/(var\/lib\/php\d*\/sessions?|tmp)\/?$/;
const OWNERS_SAMPLED = 500;

/** A table that cannot be read is a finding of its source, so it is passed over here. */
export async function checkReach(handle: ConfiguredApp, accounts: Accounts, report: Report): Promise<void> {
  const { site, config } = handle;
  if (config.accounts) await checkAccounts(site, config.accounts, report).catch(() => undefined);
  for (const [name, mapping] of [...site.mappings]) {
    const { table, folder, sessionKeys, format } = mapping;
    if (table !== undefined)
      await checkTable(handle, accounts, name, { ...mapping, table }, report).catch(() => undefined);
    if (folder !== undefined && format?.startsWith("php") && !sessionKeys && SHARED_FOLDER.test(site.path(folder))) {
      report(
        `shared/${name}`,
        `Every PHP app on this host may keep its sessions in ${folder}. Another app's user with the same id would be signed out too.`,
        "List the keys that this app's sessions hold under sessionKeys, or give the app a session.save_path of its own.",
      );
    }
  }
}

async function checkAccounts(site: Site, mapping: AccountsMapping, report: Report): Promise<void> {
  const table = await RowTable.open(site.database, mapping.table);
  const isAccount = table.filter(mapping.where);
  if (!hasUniqueIds(table, mapping)) {
    const id = sql.id(table.column(mapping.id).name);
    const [shared] = await site.database.query(sql`
      select ${id} as id from ${table.ref} where ${seesOtherRows(site, mapping) ? allOf([]) : isAccount}
      group by ${id} having count(*) > 1 and max(case when ${isAccount} then 1 else 0 end) = 1 limit 1`);
    if (shared) {
      report(
        "shared-id",
        `Several rows of ${mapping.table} have the ${mapping.id} ${textOf(shared.id)}. No account with a shared id can be closed.`,
        `${sharedIdRemedy(site)}.`,
      );
    }
  }
  const nameless = [...mapping.names, ...(mapping.emails ?? [])].map((name) => table.oneOf(name, [null, ""]));
  if (await table.exists(allOf([isAccount, ...nameless]))) {
    report(
      "nameless",
      `Some rows of ${mapping.table} have no ${mapping.names.join(" or ")}. They are not counted as people.`,
      `If they are groups, leave them out with apps.${site.name}.accounts.where. If they are people, add their column to names.`,
    );
  }
}

async function checkTable(
  { site, config }: ConfiguredApp,
  accounts: Accounts,
  name: string,
  mapping: SourceMapping & { table: string },
  report: Report,
): Promise<void> {
  const table = await RowTable.open(site.databaseOf(mapping), mapping.table);
  const key = `apps.${site.name}.sources.${name}`;
  const isHandWritten = Object.hasOwn(config.sources ?? {}, name);
  const deletesRows = mapping.column === undefined && !mapping.revoke && mapping.table !== site.accountTable?.name;

  const fault = await ownerFault(site, table, mapping, await someAccount(accounts));
  if (fault !== undefined) report(`owner/${name}`, `${name} will not be edited: ${fault}.`, `Correct its owner.`);

  const reached = deletesRows ? (await dependentsOf(site, table, mapping, "revoke"))?.unmapped : undefined;
  if (reached?.length) {
    report(
      `cascade/${name}`,
      `A delete from ${mapping.table} would reach ${reached.join(", ")}. Such a row has its secret replaced instead, or is left and reported, and is never purged.`,
      `Accept this, if that will do. ${cascadeRemedy(site, name)}`,
    );
  }
  if (!isHandWritten) return;

  if (await namesStrangers(accounts, table, mapping)) {
    report(
      `owner/${name}`,
      `Most owners in ${mapping.table} are not the id of any account, so the column may hold ids of something else.`,
      `Correct ${key}.owner. If the rows are what deleted accounts left, accept this.`,
    );
  }
  const expiries = isPurged(mapping, deletesRows) ? otherExpiries(table, mapping) : [];
  if (expiries.length > 0) {
    report(
      `expiries/${name}`,
      `${name} does not read ${expiries.map((column) => column.name).join(" or ")}, so an entry that still works may be shown as expired.`,
      `List every expiry under ${key}.expires.`,
    );
  }
  const outbound = mapping.kind === "token" && deletesRows && !mapping.where ? outboundColumn(table.table) : undefined;
  if (outbound) {
    report(
      `outbound/${name}`,
      `${mapping.table}.${outbound.name} suggests secrets that the app uses to reach another service. Closing an account destroys them.`,
      `If they sign nobody in here, move the table from sources to apps.${site.name}.ignore. Otherwise accept this.`,
    );
  }
  const bars = mapping.kind === "grant" && deletesRows ? await barsIn(table) : undefined;
  if (bars && (await table.exists(allOf([bars, ...(mapping.except ? [not(table.filter(mapping.except))] : [])])))) {
    report(
      `bars/${name}`,
      `Some rows of ${mapping.table} seem to switch their owner off. They are never taken, since that would let the person in.`,
      `Name them, and any others of their kind, under ${key}.except.`,
    );
  }
}

async function someAccount(accounts: Accounts): Promise<Subjects | undefined> {
  for await (const account of accounts.all()) return Subjects.of([{ ...account, deleted: false }]);
  return undefined;
}

async function namesStrangers(accounts: Accounts, table: RowTable, mapping: SourceMapping): Promise<boolean> {
  const [{ field, is = "id", through } = { field: "" }] = ownersOf(mapping);
  const isIdColumn = is === "id" && !through && typeof field === "string" && table.has(field);
  if (!isIdColumn || mapping.encoded?.[field]) return false;
  const id = sql.id(table.column(field).name);
  const rows = await table.database.query(
    sql`select distinct ${id} as id from ${table.ref} where ${table.filter(mapping.where)} limit ${OWNERS_SAMPLED}`,
  );
  // Many apps file a guest's entry under 0.
  const owners = rows.flatMap((row) => textOf(row.id) || []).filter((value) => value !== "0");
  const known = Subjects.of(await accounts.withIds(owners.flatMap((value) => [value, ...otherSpellings(value)])));
  const strangers = owners.filter((value) => !known?.owns([{ by: "id", value }]));
  return strangers.length > 1 && strangers.length * 2 > owners.length;
}
