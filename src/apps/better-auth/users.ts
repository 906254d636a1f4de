import { sql } from "kysely";
import {
  type App,
  type EditMaker,
  isEmpty,
  isSame,
  killPassword,
  mapAccounts,
  mapSource,
  type Row,
  RowTable,
  readTime,
  type Source,
  setColumns,
  textOf,
} from "../../kit/index.ts";
import type { Setup } from "./schema.ts";

const CREDENTIAL = "credential";

/** Several roles are separated by commas. */
export function rolesIn(cell: Row[string] | undefined): string[] {
  return (textOf(cell) ?? "").split(",").map((role) => role.trim());
}

/** The accounts, with the ban, the role, the password and the links to providers. */
export async function users(setup: Setup): Promise<Pick<App, "accounts" | "sources">> {
  const { site, models } = setup;
  const { user } = models;
  const email = user.column("email");
  const banned = user.optional("banned");
  const banExpires = user.column("banExpires");
  const banEnd = await user.time("banExpires");
  const isBanned = (row: Row): boolean => {
    const end = banEnd && readTime(row[banExpires], banEnd)?.[0];
    return banned !== undefined && isSame(row[banned], true) && (end === undefined || end > site.now());
  };
  const { accounts, sources } = mapAccounts(
    site,
    {
      table: user.table,
      id: user.column("id"),
      names: [email, ...["username", "phoneNumber"].flatMap((field) => user.optional(field) ?? [])],
      emails: [email],
      created: await user.time("createdAt"),
      // With no ban, "forgot password" and magic links would let the person straight back in.
      address: banned ? undefined : email,
    },
    {
      columns: banned ? [banned, banExpires] : [],
      amend: (row) => ({ enabled: !isBanned(row) }),
      adminIds: () => adminIds(setup),
    },
  );
  return {
    accounts,
    sources: [...(banned ? [ban(setup, banned), role(setup)] : []), ...sources, ...logins(setup)],
  };
}

/** The next login lifts a ban whose end has passed, so one with an end still counts as enabled. */
function ban({ site, models: { user } }: Setup, banned: string): Source {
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

function role({ site, models: { user }, options: { defaultRole = "user" } }: Setup): Source {
  const column = user.column("role");
  return mapSource(
    site,
    "role",
    { kind: "grant", table: user.table, owner: user.column("id"), revoke: { set: { [column]: defaultRole } } },
    { holds: (fields) => !isEmpty(fields([column])) },
  );
}

async function adminIds({ site, models: { user }, options }: Setup): Promise<string[]> {
  const { defaultRole = "user", adminRoles = ["admin"] } = options;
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

function logins({ site, models: { user, account } }: Setup): Source[] {
  const { table } = account;
  const owner = account.column("userId");
  const provider = account.column("providerId");
  const column = account.column("password");
  // NULL is refused cleanly whatever the hash function. A marker such as "!" makes the login answer HTTP 500.
  const edit = killPassword(column, { isDead: (stored) => stored === "", kill: () => null });
  const risk = user.optional("banned")
    ? "Once the ban is lifted, Better Auth links it again by its address."
    : "If sign-up is open, the person can use it to make a new, empty account.";
  return [
    mapSource(
      site,
      "password",
      { kind: "password", table, owner, column, where: { [provider]: CREDENTIAL } },
      { edit },
    ),
    mapSource(site, "provider-links", {
      kind: "password",
      table,
      owner,
      label: [provider],
      except: { [provider]: CREDENTIAL },
      sso: {
        provider,
        as: account.column("accountId"),
        risk: `sessctl deletes the link, but cannot close the account there. ${risk}`,
      },
    }),
  ];
}
