// What has been granted to a PostgreSQL role directly, on the objects of every database.
import { sql } from "kysely";
import * as z from "zod";
import { type Database, groupBy, nameOf, type Sql } from "../../../kit/index.ts";
import { type FindDependents, keptForDependents, type Part } from "../server.ts";
import type { SqlServer } from "../sql-server.ts";
import { PASSED_ON } from "./rights.ts";
import { isAmong, type OfRole, ofRole } from "./roles.ts";

/** `before` and `what` are SQL that the server has quoted. `as` is the grantor, where that is not the object's owner. */
const grantSchema = z.object({
  database: z.string(),
  before: z.string(),
  what: z.string(),
  grantable: z.boolean(),
  as: z.string().nullable(),
});
type Grant = z.infer<typeof grantSchema>;

export interface DirectGrant extends OfRole {
  readonly undo: Grant;
  /** Only a grant's own grantor can revoke it, or a role that has the grantor's rights. */
  readonly isRevocable: boolean;
}

/** Catalog, its columns for the list of rights and the owner, and the word for it in GRANT. */
const CATALOGS = [
  ["pg_class", "relacl", "relowner", "case relkind when 'S' then 'sequence' else 'table' end"],
  ["pg_namespace", "nspacl", "nspowner", "'schema'"],
  ["pg_proc", "proacl", "proowner", "'routine'"],
  ["pg_type", "typacl", "typowner", "'type'"],
  ["pg_language", "lanacl", "lanowner", "'language'"],
  ["pg_foreign_data_wrapper", "fdwacl", "fdwowner", "'foreign data wrapper'"],
  ["pg_foreign_server", "srvacl", "srvowner", "'foreign server'"],
] as const;
const SHARED_CATALOGS = [
  ["pg_database", "datacl", "datdba", "'database'"],
  ["pg_tablespace", "spcacl", "spcowner", "'tablespace'"],
] as const;

function objectsOf(catalogs: readonly (readonly string[])[]): string[] {
  return catalogs.map(
    ([catalog, acl, owner, word]) =>
      `select ${acl}, ${owner}, '', '', ${word} || ' ' || (pg_identify_object('${catalog}'::regclass, oid, 0)).identity
       from ${catalog} where ${acl} is not null`,
  );
}

const LOCAL_OBJECTS = [
  ...objectsOf(CATALOGS),
  `select attacl, relowner, '', format(' (%I)', attname), 'table ' || (pg_identify_object('pg_class'::regclass, c.oid, 0)).identity
   from pg_attribute join pg_class c on c.oid = attrelid where attacl is not null and not attisdropped`,
  `select lomacl, lomowner, '', '', 'large object ' || oid from pg_largeobject_metadata where lomacl is not null`,
  `select defaclacl, defaclrole,
     'alter default privileges for role ' || defaclrole::regrole || coalesce(' in schema ' || nullif(defaclnamespace, 0)::regnamespace, ''),
     '', '{"r": "tables", "S": "sequences", "f": "functions", "T": "types", "n": "schemas", "L": "large objects"}'::jsonb ->> defaclobjtype::text
   from pg_default_acl`,
];

/** The databases in which these roles have grants ("a") or own something ("o"), from any one of them. */
export async function databasesWith({ home }: SqlServer, ids: readonly string[], tie: "a" | "o"): Promise<string[]> {
  const rows = await home.query(sql`
    select distinct datname from pg_shdepend join pg_database d on d.oid = dbid
    where refclassid = 'pg_authid'::regclass and deptype::text = ${tie} and datallowconn and ${isAmong("refobjid", ids)}
    order by datname`);
  return rows.map(({ datname }) => String(datname));
}

export async function listGrants(server: SqlServer, ids: readonly string[]): Promise<DirectGrant[]> {
  const rows = await server.home.query(grantsOn(objectsOf(SHARED_CATALOGS), ids));
  for (const name of await databasesWith(server, ids, "a")) {
    const own = await server.visit(name, (database) => database.query(grantsOn(LOCAL_OBJECTS, ids)));
    rows.push(...own.map((row) => ({ ...row, database: name })));
  }
  return rows.map((row) => {
    const undo = grantSchema.parse({ database: "", ...row, grantable: row.is_grantable === 1 });
    return {
      ...ofRole(row, JSON.stringify(undo)),
      label: `${undo.what}${undo.before ? " made later" : ""}${undo.database ? ` in ${undo.database}` : ""}`,
      undo,
      isRevocable: row.revocable === 1,
      kept: row.passed_on === 1 ? PASSED_ON : undefined,
    };
  });
}

function grantsOn(objects: readonly string[], ids: readonly string[]): Sql {
  return sql`
    select grantee::text as oid, pg_get_userbyid(grantee) as rolname, before, is_grantable,
      string_agg(privilege_type || col, ', ' order by privilege_type) || ' on ' || object as what,
      pg_get_userbyid(nullif(grantor, owner)) as "as", pg_has_role(grantor, 'usage') as revocable,
      is_grantable and bool_or(exists (select from aclexplode(acl) other where other.grantor = own.grantee)) as passed_on
    from (${sql.raw(objects.join(" union all "))}) as objects (acl, owner, before, col, object), aclexplode(acl) own
    where grantee <> owner and ${isAmong("grantee", ids)}
    group by grantee, grantor, owner, before, col, object, is_grantable order by object`;
}

export function directGrants(server: SqlServer, dependents: FindDependents): Part<DirectGrant> {
  /** One connection and one transaction for each database. */
  async function edit(grants: readonly Grant[], statement: (grant: Grant) => Sql): Promise<void> {
    for (const [name, own] of groupBy(grants, ({ database }) => database)) {
      const work = (database: Database): Promise<void> =>
        database.transaction(async () => {
          for (const grant of own) {
            if (grant.as !== null) await database.execute(sql`set local role ${sql.id(grant.as)}`);
            await database.execute(sql`${sql.raw(grant.before)} ${statement(grant)}`);
            if (grant.as !== null) await database.execute(sql`reset role`);
          }
        });
      await (name ? server.visit(name, work) : work(server.home));
    }
  }

  return {
    slow: true,
    async list(ids) {
      const revocable = (await listGrants(server, ids)).filter(({ isRevocable }) => isRevocable);
      return keptForDependents(revocable, dependents);
    },
    remove: (entries) =>
      edit(
        entries.map(({ undo }) => undo),
        ({ what }) => sql`revoke ${sql.raw(what)} from ${sql.id(entries[0]?.role ?? "")}`,
      ),
    putBack: (who, undo) =>
      edit(
        [grantSchema.parse(undo)],
        ({ what, grantable }) =>
          sql`grant ${sql.raw(what)} to ${sql.id(nameOf(who))} ${sql.raw(grantable ? "with grant option" : "")}`,
      ),
  };
}
