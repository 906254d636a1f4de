// The host entries of MySQL and MariaDB users, with the lock and the password of each.
import { sql } from "kysely";
import { groupBy, type Row, type Sql } from "../../../kit/index.ts";
import { type Held, type Login, type Part, SYSTEM_ACCOUNT } from "../server.ts";
import { account, type Session } from "./session.ts";

const SYSTEM_NAME =
  /^(root|mysql|mysql\..*|mariadb\.sys|debian-sys-maint|healthcheck|rds_?(admin|repladmin)|cloudsql.*|azure_superuser)$/;

/** What each server stores for its own locked accounts. No password has this hash, whereas an empty one lets anybody in. */
const NO_PASSWORD = {
  mariadb: { plugin: "mysql_native_password", hash: "invalid" },
  mysql: {
    plugin: "caching_sha2_password",
    hash: "$A$005$THISISACOMBINATIONOFINVALIDSALTANDPASSWORDTHATMUSTNEVERBRBEUSED",
  },
};

/**
 * A user has no id but its name. A closed one gets this limit of updates an hour, which nobody reaches. It outlasts an
 * unlock and a new password, and a later user of the same name lacks it.
 */
const MARK = 1_999_999_999;

export interface HostEntry {
  readonly user: string;
  readonly host: string;
  readonly isLocked: boolean;
  readonly isAdmin: boolean;
  readonly isRole: boolean;
  readonly updateLimit: number;
  readonly plugin: string;
  /** In hex. */
  readonly hash: string;
  /** A second password, or another way to sign in. */
  readonly alternatives: string;
}

interface OfEntry extends Held {
  readonly entry: HostEntry;
}

const COLUMNS = sql`convert(u.user using utf8mb4) as user, convert(u.host using utf8mb4) as host, u.plugin as plugin,
  'Y' in (u.super_priv, u.create_user_priv) as admin, u.max_updates as max_updates`;

const MARIADB_ENTRIES = sql`
  select ${COLUMNS}, json_value(priv, '$.account_locked') in ('1', 'true') as locked, 0 as role,
    hex(json_value(priv, '$.authentication_string')) as hash, json_extract(priv, '$.auth_or[*].plugin') as alternatives
  from mysql.user u join mysql.global_priv g on g.user = u.user and g.host = u.host where u.is_role = 'N' and u.user <> ''`;

const MYSQL_ENTRIES = sql`
  select ${COLUMNS}, account_locked = 'Y' as locked, hex(authentication_string) as hash,
    json_extract(user_attributes, '$.additional_password') as alternatives,
    account_locked = 'Y' and password_expired = 'Y' and authentication_string = ''
      or (u.user, u.host) in (select from_user, from_host from mysql.role_edges) as role
  from mysql.user u where u.user <> ''`;

export async function hostEntries({ database, isMariadb }: Session): Promise<HostEntry[]> {
  return (await database.query(isMariadb ? MARIADB_ENTRIES : MYSQL_ENTRIES)).map(
    (row: Row): HostEntry => ({
      user: String(row.user),
      host: String(row.host),
      isLocked: Number(row.locked) === 1,
      isAdmin: Number(row.admin) === 1,
      isRole: Number(row.role) === 1,
      updateLimit: Number(row.max_updates),
      plugin: String(row.plugin),
      hash: String(row.hash ?? ""),
      alternatives: String(row.alternatives ?? ""),
    }),
  );
}

export async function users(session: Session): Promise<Login[]> {
  return [...groupBy(await hostEntries(session), ({ user }) => user)].map(([user, entries]) => {
    const enabled = entries.some(({ isLocked }) => !isLocked);
    const isLive = enabled || entries.some((entry) => hasPassword(session, entry));
    const isRole = entries.some((entry) => entry.isRole);
    return {
      id: user,
      names: [user],
      emails: [],
      enabled,
      admin: entries.some(({ isAdmin }) => isAdmin),
      unmarked: isLive && entries.every(({ updateLimit }) => updateLimit !== MARK),
      isGroup: isRole && !enabled,
      protectedAs: SYSTEM_NAME.test(user)
        ? SYSTEM_ACCOUNT
        : isRole
          ? "a role, whose holders would lose rights"
          : undefined,
    };
  });
}

function noPassword({ isMariadb }: Session): { plugin: string; hash: string } {
  return isMariadb ? NO_PASSWORD.mariadb : NO_PASSWORD.mysql;
}

function hasPassword(session: Session, { plugin, hash, alternatives }: HostEntry): boolean {
  const none = noPassword(session);
  return plugin !== none.plugin || Buffer.from(hash, "hex").toString() !== none.hash || alternatives !== "";
}

/** A limit that an administrator has set stays as it is. */
function marking({ updateLimit }: HostEntry): Sql {
  return updateLimit === 0 ? sql`with max_updates_per_hour ${MARK}` : sql``;
}

function ofEntry(entry: HostEntry, key: string): OfEntry {
  return { owner: entry.user, key: `${entry.host} ${key}`, label: `from ${entry.host}`, entry };
}

export function login(session: Session): Part<OfEntry> {
  const { database } = session;
  return {
    list: async () =>
      (await hostEntries(session)).flatMap((entry) =>
        entry.isLocked ? [] : { ...ofEntry(entry, "login"), undo: entry.host },
      ),
    async remove(entries) {
      for (const { entry } of entries) {
        await database.execute(sql`alter user ${account(entry.user, entry.host)} ${marking(entry)} account lock`);
      }
    },
    async putBack({ id }, host) {
      const entry = (await hostEntries(session)).find((each) => each.user === id && each.host === host);
      const unmarking = entry?.updateLimit === MARK ? sql`with max_updates_per_hour 0` : sql``;
      await database.execute(sql`alter user ${account(id, String(host))} ${unmarking} account unlock`);
    },
    rehearse: async () => session.need("CREATE USER"),
  };
}

/** A socket login or an empty password counts too: each would let the user in once the lock is lifted. */
export function password(session: Session): Part<OfEntry> {
  const { database, isMariadb } = session;
  const none = noPassword(session);
  return {
    list: async () =>
      (await hostEntries(session))
        .filter((entry) => hasPassword(session, entry))
        .map((entry) => {
          const isSecret = /password|ed25519|parsec/.test(entry.plugin) && entry.hash !== "";
          return { ...ofEntry(entry, `${entry.plugin} ${entry.hash}`), keys: isSecret ? "reusable" : "fixed" };
        }),
    async remove(entries) {
      for (const { entry } of entries) {
        const user = account(entry.user, entry.host);
        await database.execute(
          sql`alter user ${user} identified with ${sql.raw(none.plugin)} as ${none.hash} ${marking(entry)}`,
        );
        if (!isMariadb) await database.execute(sql`alter user ${user} discard old password`);
      }
    },
    rehearse: async () => session.need("CREATE USER"),
  };
}
