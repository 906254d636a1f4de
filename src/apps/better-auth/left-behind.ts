// What a person leaves working in Better Auth: other people's API keys, and organizations.
import { sql } from "kysely";
import {
  type Account,
  type Accounts,
  beganBefore,
  type Holding,
  hasExpired,
  isUnreadable,
  type LeftBehind,
  type Maker,
  type Model,
  mapLeftBehind,
  nameOf,
  RowTable,
  type Source,
  type Thing,
  textOf,
  unique,
  uniqueBy,
  unpackRow,
} from "../../kit/index.ts";
import type { Setup } from "./schema.ts";
import { rolesIn } from "./users.ts";

const MOST_NAMED = 20;

export function leftBehind(setup: Setup, accounts: Accounts, apiKeys: readonly Source[]): LeftBehind[] {
  const { organization, member, user } = setup.models;
  const hasAdminPlugin = user.optional("banned") !== undefined;
  return [
    ...(organization && member ? [ownedOrganizations(setup, accounts, organization, member)] : []),
    ...(hasAdminPlugin ? [impersonationKeys(setup, accounts, apiKeys)] : []),
  ];
}

/** A member may have several roles in one column, so the values that include "owner" are looked up first. */
function ownedOrganizations({ site }: Setup, accounts: Accounts, organization: Model, member: Model): LeftBehind {
  return async (makers) => {
    const table = await RowTable.open(site.database, member.table);
    const role = table.column(member.column("role")).name;
    const rows = await site.database.query(sql`select distinct ${sql.id(role)} from ${table.ref}`);
    for (const maker of makers) rows.push(...(await maker.takenFrom(member.table)).map(unpackRow));
    const owning = rows.flatMap((row) => (rolesIn(row[role]).includes("owner") ? (textOf(row[role]) ?? []) : []));
    const owners = {
      table: member.table,
      key: member.column("organizationId"),
      owner: member.column("userId"),
      where: { [role]: unique(owning) },
    };
    const [list] = mapLeftBehind(site, accounts, {
      organization: {
        table: organization.table,
        what: "organization",
        label: organization.column("name"),
        onlyOwner: { field: organization.column("id"), through: [owners] },
        risk: "Only an owner can appoint another.",
        remedy: `Set ${member.table}.${role} to owner for a member who stays, or accept this if nobody needs it.`,
      },
    });
    return (await list?.(makers)) ?? [];
  };
}

interface OthersKey extends Holding {
  readonly holder: Account;
}

/** A key does not record that an impersonator made it, and an impersonation that has ended leaves no row. */
function impersonationKeys(setup: Setup, accounts: Accounts, sources: readonly Source[]): LeftBehind {
  return async (makers) => {
    const admins = makers.filter(({ wasAdmin }) => wasAdmin);
    if (admins.length === 0) return [];
    const leaving = new Set(makers.map(({ subject }) => subject.id));
    const keys = (await liveKeys(setup, accounts, sources)).filter(
      ({ holder }) => !leaving.has(holder.id) && (!holder.admin || setup.options.impersonatesAdmins),
    );
    return admins.flatMap((maker) => keysOfTheirTime(maker, keys));
  };
}

/** The newest come first. */
async function liveKeys({ site }: Setup, accounts: Accounts, sources: readonly Source[]): Promise<OthersKey[]> {
  const found: Holding[] = [];
  for (const source of sources) {
    for await (const key of source.scan("everyone")) {
      if (!isUnreadable(key) && !hasExpired(key, site.now())) found.push(key);
    }
  }
  const idOf = ({ owners }: Holding): string => owners[0]?.value ?? "";
  const holders = new Map((await accounts.withIds(unique(found.map(idOf)))).map((each) => [each.id, each]));
  return uniqueBy(found, ({ key }) => key.reveal())
    .flatMap((key) => {
      const holder = holders.get(idOf(key));
      return holder ? [{ ...key, holder }] : [];
    })
    .sort((a, b) => (b.startedAt ?? 0) - (a.startedAt ?? 0));
}

/** An app may have thousands, so they make one exposure. */
function keysOfTheirTime(maker: Maker, all: readonly OthersKey[]): Thing[] {
  const keys = all.filter(
    (key) => !beganBefore(key, maker.subject.createdAt ?? 0) && (key.startedAt ?? 0) <= maker.closedAt,
  );
  if (keys.length === 0) return [];
  const named = keys.slice(0, MOST_NAMED).map(({ label, holder }) => `"${label ?? ""}" of ${nameOf(holder)}`);
  const rest = keys.length > MOST_NAMED ? ` and ${keys.length - MOST_NAMED} older ones` : "";
  return [
    {
      maker,
      tie: "could-have-made",
      code: "impersonation-keys",
      name: `API ${keys.length > 1 ? "keys" : "key"} ${named.join(", ")}${rest}`,
      risk: "A key made while impersonating somebody acts as that user.",
      remedy: "Where a holder does not know their key, run sessctl revoke --user HOLDER --tokens. Then accept this.",
    },
  ];
}
