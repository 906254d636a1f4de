// What closing a PostgreSQL role leaves: objects that run as it, its members, what it owns, and standby servers.
import { sql } from "kysely";
import { type Database, type ExposureRule, type Note, nameOf, type Reviewer } from "../../../kit/index.ts";
import { type Dependent, type FindDependents, replicas } from "../server.ts";
import type { SqlServer } from "../sql-server.ts";
import { databasesWith, listGrants } from "./grants.ts";
import { GIVES_RIGHTS, isAmong } from "./roles.ts";

const MOST_NAMED = 5;

/** A member of a role has its rights too, and can take it with SET ROLE. A superuser needs neither. */
export function dependentsOf(server: SqlServer): FindDependents {
  return async (ids) => {
    const members = await server.home.query(sql`
      select distinct roleid::text, rolname from pg_auth_members m join pg_roles r on r.oid = m.member
      where ${isAmong("roleid", ids)} and ${GIVES_RIGHTS} and not rolsuper and rolname <> session_user order by rolname`);
    const found = members.map(
      ({ roleid, rolname }): Dependent => ({ owner: String(roleid), kind: "member", name: String(rolname) }),
    );
    for (const name of await databasesWith(server, ids, "o")) {
      const rows = await server.visit(name, (database) =>
        database.query(sql`
          select owner::text, type, identity from (
            select proowner as owner, tableoid, oid from pg_proc where prosecdef
            union all select relowner, tableoid, oid from pg_class
              where relkind in ('v', 'm') and relpersistence <> 't' and not exists (
                select from pg_options_to_table(reloptions) where option_name = 'security_invoker' and option_value ~* '^(t|y|on|1)')
            union all select subowner, 'pg_subscription'::regclass, oid from pg_subscription
              where subdbid = (select oid from pg_database where datname = current_database())
          ) as objects (owner, catalog, id), pg_identify_object(catalog, id, 0)
          where ${isAmong("owner", ids)} order by identity`),
      );
      for (const { owner, type, identity } of rows) {
        found.push({ owner: String(owner), kind: String(type), name: `${name}.${identity}` });
      }
    }
    return found;
  };
}

/** None of this is a way in while the role is locked. */
export function review(server: SqlServer): Reviewer {
  return async (who) => {
    const notes: Note[] = [];
    const add = (things: readonly string[], note: (list: string) => string): void => {
      const more = things.length > MOST_NAMED ? `, and ${things.length - MOST_NAMED} more` : "";
      if (things.length > 0) notes.push({ note: note(`${things.slice(0, MOST_NAMED).join(", ")}${more}`) });
    };
    add(
      (await listGrants(server, [who.id])).flatMap(({ isRevocable, label }) => (isRevocable ? [] : (label ?? []))),
      (list) => `sessctl lacks the rights of whoever granted these, so they stay with the locked role: ${list}.`,
    );
    add(
      await databasesWith(server, [who.id], "o"),
      (list) => `The role owns objects in: ${list}. Run REASSIGN OWNED there before dropping it.`,
    );
    add(
      who.deleted ? [] : await rulesWithoutPassword(server.home, nameOf(who)),
      (list) => `If the role is enabled again, pg_hba.conf may let it in without its password: ${list}.`,
    );
    return notes;
  };
}

async function rulesWithoutPassword(home: Database, role: string): Promise<string[]> {
  const [right] = await home.query(sql`
    select has_table_privilege('pg_hba_file_rules', 'select') and has_function_privilege('pg_hba_file_rules()', 'execute') as held`);
  if (right?.held !== 1) return [];
  const rows = await home.query(sql`
    select distinct auth_method from pg_hba_file_rules
    where auth_method not in ('scram-sha-256', 'md5', 'password', 'reject') and user_name && array['all', ${role}::text]`);
  return rows.map(({ auth_method }) => String(auth_method));
}

export function standbys(home: Database): ExposureRule {
  return {
    outlives: ["session"],
    async find() {
      const [row] = await home.query(sql`select count(*)::int from pg_stat_replication`);
      return replicas(Number(row?.count), "A connection that is open there is not cut from here.");
    },
  };
}
