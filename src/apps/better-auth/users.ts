// Better Auth's accounts: the ban, the administrators and the password.
import { sql } from "kysely";
import {
  type EditMaker,
  isSame,
  killPassword,
  type MapAccountsHooks,
  mapSource,
  type Row,
  RowTable,
  readTime,
  type Source,
  setColumns,
  textOf,
} from "../../kit/index.ts";
import type { Setup } from "./schema.ts";

/** Several roles are separated by commas. */
export function rolesIn(cell: Row[string] | undefined): string[] {
  return (textOf(cell) ?? "").split(",").map((role) => role.trim());
}

/** An account is enabled unless it has a ban that has not ended. */
export async function accountHooks(setup: Setup): Promise<MapAccountsHooks> {
  const { site, models } = setup;
  const { user } = models;
  const banned = user.optional("banned");
  const banExpires = user.column("banExpires");
  const banEnd = await user.time("banExpires");
  const isBanned = (row: Row): boolean => {
    const end = banEnd && readTime(row[banExpires], banEnd)?.[0];
    return banned !== undefined && isSame(row[banned], true) && (end === undefined || end > site.now());
  };
  return {
    columns: banned ? [banned, banExpires] : [],
    amend: (row) => ({ enabled: !isBanned(row) }),
    adminIds: () => adminIds(setup),
  };
}

/** The next login lifts a ban whose end has passed, so one with an end still counts as enabled. */
export function ban({ site, models: { user } }: Setup, banned: string): Source {
  const lasting = { [banned]: true, [user.column("banExpires")]: null };
  const edit: EditMaker = (context) => ({
    ...setColumns({ ...lasting, [user.column("banReason")]: "Closed by sessctl" })(context),
    holds: setColumns(lasting)(context).holds,
  });
  return mapSource(
    site,
    "enabled",
    { kind: "grant", table: user.table, owner: user.column("id") },
    { edit, enables: true },
  );
}

async function adminIds({ site, models: { user }, options }: Setup): Promise<string[]> {
  const { defaultRole, adminRoles = ["admin"] } = options;
  const id = user.column("id");
  const column = user.optional("role");
  if (!column) return [];
  const table = await RowTable.open(site.database, user.table);
  const ordinary = adminRoles.includes(defaultRole) ? [] : [defaultRole];
  const rows = await table.select([id, column], sql`not (${table.oneOf(column, [null, ...ordinary])})`);
  return rows.flatMap((row) =>
    rolesIn(row[column]).some((each) => adminRoles.includes(each)) ? (textOf(row[id]) ?? []) : [],
  );
}

/** It is in a row of `account`, beside the links to providers. */
export function password({ site, models: { account } }: Setup): Source {
  const column = account.column("password");
  const row = {
    table: account.table,
    owner: account.column("userId"),
    where: { [account.column("providerId")]: "credential" },
  };
  // NULL is refused cleanly whatever the hash function. A marker such as "!" makes the login answer HTTP 500.
  const edit = killPassword(column, { isDead: (stored) => stored === "", kill: () => null });
  return mapSource(site, "password", { kind: "password", ...row, column }, { edit });
}
