// A PostgreSQL role's server-wide rights: its attributes, and the roles that it is a member of.
import { sql } from "kysely";
import * as z from "zod";
import { type Database, type Exposure, nameOf, type Sql } from "../../../kit/index.ts";
import { type FindDependents, keptForDependents, type Part } from "../server.ts";
import { isAmong, type Me, type OfRole, ofRole } from "./roles.ts";

const attributeSchema = z.enum(["SUPERUSER", "CREATEROLE", "CREATEDB", "REPLICATION", "BYPASSRLS"]);
type Attribute = z.infer<typeof attributeSchema>;

const membershipSchema = z.object({
  group: z.string(),
  admin: z.boolean(),
  since16: z.object({ grantor: z.string(), inherit: z.boolean(), set: z.boolean() }).nullable(),
});
type Membership = z.infer<typeof membershipSchema>;

export const PASSED_ON: Exposure = {
  code: "rights-passed-on",
  summary: "The role keeps the rights that it has granted to others, who would lose them too.",
  remedy: "Grant them to those others as another role, and revoke this role's grants. Then run: sessctl verify --fix",
};

export function attributes(home: Database, dependents: FindDependents): Part<OfRole & { undo: Attribute }> {
  return {
    slow: true,
    async list(ids) {
      const rows = await home.query(sql`
        select oid::text, rolname, rolsuper as "SUPERUSER", rolcreaterole as "CREATEROLE", rolcreatedb as "CREATEDB",
          rolreplication as "REPLICATION", rolbypassrls as "BYPASSRLS"
        from pg_roles where ${isAmong("oid", ids)}`);
      const held = rows.flatMap((row) =>
        attributeSchema.options
          .filter((name) => row[name] === 1)
          .map((name) => ({ ...ofRole(row, name), label: name, undo: name })),
      );
      return keptForDependents(held, dependents);
    },
    // Only attributes that the role has are named: some need a superuser even when they change nothing.
    async remove(entries) {
      for (const { role, undo } of entries) await home.execute(sql`alter role ${sql.id(role)} ${sql.raw(`NO${undo}`)}`);
    },
    async putBack(who, undo) {
      await home.execute(sql`alter role ${sql.id(nameOf(who))} ${sql.raw(attributeSchema.parse(undo))}`);
    },
  };
}

export function memberships(home: Database, me: Me, dependents: FindDependents): Part<OfRole & { undo: Membership }> {
  return {
    slow: true,
    async list(ids) {
      const rows = await home.query(sql`
        select r.oid::text, r.rolname, pg_get_userbyid(m.roleid) as "group", pg_get_userbyid(m.grantor) as grantor, m.admin_option,
          to_jsonb(m) ->> 'inherit_option' as inherit, to_jsonb(m) ->> 'set_option' as set,
          exists (select from pg_auth_members other where other.roleid = m.roleid and other.grantor = m.member
            and other.member <> m.member) as passed_on
        from pg_auth_members m join pg_roles r on r.oid = m.member where ${isAmong("m.member", ids)}
        order by m.grantor <> m.member`);
      const held = rows.map((row) => {
        const group = String(row.group);
        const admin = row.admin_option === 1;
        const since16 = { grantor: String(row.grantor), inherit: row.inherit === "true", set: row.set === "true" };
        const undo = { group, admin, since16: me.tracksGrantors ? since16 : null };
        const othersDependOnIt = me.tracksGrantors && admin && row.passed_on === 1;
        return {
          ...ofRole(row, JSON.stringify(undo)),
          label: group,
          undo,
          kept: othersDependOnIt ? PASSED_ON : undefined,
        };
      });
      return keptForDependents(held, dependents);
    },
    async remove(entries) {
      for (const { role, undo } of entries) {
        await home.execute(sql`revoke ${sql.id(undo.group)} from ${sql.id(role)} ${grantedBy(undo)}`);
      }
    },
    async putBack(who, undo) {
      const membership = membershipSchema.parse(undo);
      const { group, admin, since16 } = membership;
      const options = since16
        ? `with admin ${admin}, inherit ${since16.inherit}, set ${since16.set}`
        : admin
          ? "with admin option"
          : "";
      await home.execute(
        sql`grant ${sql.id(group)} to ${sql.id(nameOf(who))} ${sql.raw(options)} ${grantedBy(membership)}`,
      );
    },
  };
}

/** Without this, revoking a membership that somebody else granted only warns. */
function grantedBy({ since16 }: Membership): Sql {
  return since16 ? sql`granted by ${sql.id(since16.grantor)}` : sql``;
}
