// A PostgreSQL role's own ways in: LOGIN, its password and its open connections.
import { sql } from "kysely";
import { type Database, nameOf, type Row, type Sql, StoreError } from "../../../kit/index.ts";
import { type Held, type Login, type Part, SYSTEM_ACCOUNT } from "../server.ts";
import type { SqlServer } from "../sql-server.ts";

const BOOTSTRAP_SUPERUSER = "10";
const SYSTEM_NAME = /^(postgres|pg_.*|rds_?(admin|repladmin|superuser)|cloudsql.*|azure_?(su|superuser|pg_admin))$/;

/** A membership `m` that gives its rights. Since version 16 a role's creator has one that only lets them administer it. */
export const GIVES_RIGHTS = sql`(coalesce(to_jsonb(m) ->> 'inherit_option', 'true') = 'true' or to_jsonb(m) ->> 'set_option' = 'true')`;

export interface OfRole extends Held {
  readonly role: string;
}

/** The role that sessctl uses, and what it may do. */
export interface Me {
  readonly id: string;
  readonly isSuperuser: boolean;
  readonly altersRoles: boolean;
  readonly signals: boolean;
  readonly readsPasswords: boolean;
  readonly isStandby: boolean;
  /** Since version 16, each membership belongs to its grantor. */
  readonly tracksGrantors: boolean;
}

export async function whoAmI(home: Database): Promise<Me> {
  const [me = {}] = await home.query(sql`
    select oid::text, rolsuper, rolcreaterole, pg_has_role('pg_signal_backend', 'usage') as signals,
      has_column_privilege('pg_authid', 'rolpassword', 'select') as reads, pg_is_in_recovery() as standby,
      current_setting('server_version_num')::int as version
    from pg_roles where rolname = session_user`);
  return {
    id: String(me.oid),
    isSuperuser: me.rolsuper === 1,
    altersRoles: me.rolsuper === 1 || me.rolcreaterole === 1,
    signals: me.signals === 1,
    readsPasswords: me.reads === 1,
    isStandby: me.standby === 1,
    tracksGrantors: Number(me.version) >= 160_000,
  };
}

/** The id is the role's oid, which a later role of the same name does not get. */
export async function roles(home: Database): Promise<Login[]> {
  const rows = await home.query(sql`
    select oid::text, rolname, rolcanlogin, rolsuper or rolcreaterole as admin,
      not rolcanlogin and exists (select from pg_auth_members m where m.roleid = r.oid and ${GIVES_RIGHTS}) as is_group
    from pg_roles r where rolname !~ '^pg_' order by rolname`);
  return rows.map((row) => {
    const isSystem = row.oid === BOOTSTRAP_SUPERUSER || SYSTEM_NAME.test(String(row.rolname));
    const isGroup = row.is_group === 1;
    return {
      id: String(row.oid),
      names: [String(row.rolname)],
      emails: [],
      enabled: row.rolcanlogin === 1,
      admin: row.admin === 1,
      isGroup,
      protectedAs: isSystem ? SYSTEM_ACCOUNT : isGroup ? "a group role, whose members would lose rights" : undefined,
    };
  });
}

export function isAmong(column: string, ids: readonly string[]): Sql {
  return sql`${sql.raw(column)}::text = any(${ids}::text[])`;
}

export function ofRole(row: Row, key: string): OfRole {
  return { owner: String(row.oid), role: String(row.rolname), key };
}

export function login({ home, name }: SqlServer, me: Me): Part<OfRole> {
  return {
    async list(ids) {
      const rows = await home.query(
        sql`select oid::text, rolname from pg_roles where rolcanlogin and ${isAmong("oid", ids)}`,
      );
      return rows.map((row) => ({ ...ofRole(row, "login"), undo: true }));
    },
    async remove(entries) {
      for (const { role } of entries) {
        await home.transaction(async () => {
          // The role's own open transaction can block this, and is then cut instead of waited for.
          await home.execute(sql`set local lock_timeout = 200`);
          await home.execute(sql`alter role ${sql.id(role)} nologin`);
        });
      }
    },
    putBack: async (who) => void (await home.execute(sql`alter role ${sql.id(nameOf(who))} login`)),
    async rehearse() {
      if (me.isStandby) return;
      if (!me.altersRoles) throw new StoreError(`${name}: missing right: CREATEROLE`);
      if (me.isSuperuser || !me.tracksGrantors) return;
      const [other] = await home.query(sql`
        select rolname from pg_roles
        where rolcanlogin and not rolsuper and rolname <> session_user and not pg_has_role(oid, 'member with admin option')`);
      if (other) throw new StoreError(`${name}: missing right: ADMIN OPTION on the role ${other.rolname}`);
    },
  };
}

export function password({ home, name }: SqlServer, me: Me): Part<OfRole> {
  return {
    async list(ids) {
      if (!me.readsPasswords)
        throw new StoreError(`${name}: missing right: SELECT (rolname, rolpassword) ON pg_authid`);
      const rows = await home.query(sql`
        select r.oid::text, rolname, a.rolpassword from pg_roles r join pg_authid a using (rolname)
        where a.rolpassword is not null and ${isAmong("r.oid", ids)}`);
      return rows.map((row) => ofRole(row, String(row.rolpassword)));
    },
    remove: unseenPassword(home).remove,
  };
}

export function unseenPassword(home: Database): Part<OfRole> {
  return {
    async list(ids) {
      const rows = await home.query(sql`select oid::text, rolname from pg_roles where ${isAmong("oid", ids)}`);
      return rows.map((row) => ({ ...ofRole(row, "password"), keys: "fixed" }));
    },
    async remove(entries) {
      for (const { role } of entries) await home.execute(sql`alter role ${sql.id(role)} password null`);
    },
  };
}

/** Every role may see whose each connection is. That holds under SET ROLE, and after the role has been dropped. */
export function connections({ home, name }: SqlServer, me: Me): Part<Held & { pid: number }> {
  return {
    async list() {
      const rows = await home.query(sql`
        select pid, usesysid::text, datname, host(client_addr) as client, extract(epoch from backend_start)::float8 as started
        from pg_stat_activity where usesysid is not null`);
      return rows.map(({ pid, usesysid, datname, client, started }) => ({
        owner: String(usesysid),
        key: String(pid),
        pid: Number(pid),
        label: `${datname ?? "replication"}${client ? ` from ${client}` : ""}`,
        startedAt: started === null ? undefined : Number(started) * 1000,
      }));
    },
    async remove(entries) {
      const pids = entries.map(({ pid }) => pid);
      const owners = entries.map(({ owner }) => owner);
      await home.query(sql`
        select pg_terminate_backend(pid) from pg_stat_activity where pid = any(${pids}::int[]) and ${isAmong("usesysid", owners)}`);
    },
    async rehearse() {
      if (!me.signals) throw new StoreError(`${name}: missing right: membership of pg_signal_backend`);
    },
  };
}
