// Builds an app's accounts, and the sources on their own rows, from the `accounts` mapping.
import type { App, Source } from "../../model/app.ts";
import { Refusal } from "../../model/errors.ts";
import { isSame } from "../fields.ts";
import { mapSource } from "../map.ts";
import type { AccountsMapping, SourceMapping } from "../mapping.ts";
import { type PasswordScheme, sameScheme } from "../passwords.ts";
import { killPassword } from "../rows/edits.ts";
import type { RowHooks } from "../rows/scanner.ts";
import { RowTable, type Values } from "../rows/table.ts";
import type { Site } from "../site.ts";
import { enabledUntilRow } from "./disabling-row.ts";
import { type AccountHooks, accountsIn } from "./table.ts";

export interface MapAccountsHooks extends AccountHooks {
  readonly password?: PasswordScheme;
  /** Set along with the password. */
  withPassword?(): Values;
}

/** The accounts, and the sources on their own rows: "enabled", "password" and "address". */
export function mapAccounts(
  site: Site,
  mapping: AccountsMapping,
  hooks: MapAccountsHooks = {},
): Pick<App, "accounts" | "sources" | "rightsChanged"> {
  const { table, id, where, disable, disabledBy, password, address, bump } = mapping;
  const hiding = Object.keys(disable ?? {}).find(
    (column) =>
      where?.[column] !== undefined &&
      ![where[column]].flat().some((value) => isSame(value, disable?.[column] ?? null)),
  );
  if (hiding !== undefined) {
    throw new Refusal(
      `apps.${site.name}.accounts.where tests "${hiding}", which disable sets, so a closed account would look deleted; take it out of where`,
    );
  }
  if (disable && disabledBy) throw new Refusal(`apps.${site.name}.accounts has disable and disabledBy; keep one`);
  site.accountTable = { name: table, id, canDisable: (disable ?? disabledBy) !== undefined, disabledBy };
  const read = [id, ...mapping.names, ...Object.keys(where ?? {}), ...(hooks.columns ?? [])];
  site.know(table, ...read.map((column) => `${table}.${column}`));
  const sources: Source[] = [];
  const add = (name: string, own: Omit<SourceMapping, "owner">, rowHooks?: RowHooks): void => {
    sources.push(mapSource(site, name, { table, owner: id, where, ...own }, rowHooks));
  };
  if (disable) {
    const setting = (set: typeof disable): Source =>
      mapSource(site, "enabled", { table, owner: id, where, kind: "grant", revoke: { set } }, { enables: true });
    // The first column is the flag, and a failure in another must not keep it from being set.
    const [flag, other] = Object.entries(disable);
    sources.push({ ...setting(disable), fallback: flag && other && setting(Object.fromEntries([flag])) });
  }
  if (disabledBy) sources.push(enabledUntilRow(site, mapping, disabledBy));
  if (password) {
    const edit = killPassword(password, hooks.password ?? sameScheme, hooks.withPassword);
    add("password", { kind: "password", column: password }, { edit });
  }
  if (address) add("address", { kind: "address", column: address });

  const rightsChanged: App["rightsChanged"] = async (who) => {
    if (!bump) return;
    const rows = await RowTable.open(site.database, table);
    await rows.add(
      bump,
      1,
      rows.oneOf(
        id,
        who.map((subject) => subject.id),
      ),
    );
  };
  return { accounts: accountsIn(site, mapping, hooks), sources, rightsChanged };
}
