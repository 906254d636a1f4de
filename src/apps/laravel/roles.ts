// The roles and permissions of the usual packages, and which of them make an administrator.
import { type AccountsMapping, allOf, type SourceMapping, textOf } from "../../kit/index.ts";
import type { Schema } from "./schema.ts";

/** Each table with the name of its owner: laravel-permission, Eloquent's own pivots and Laratrust, Bouncer, Jetstream. */
const TABLES = {
  model_has_roles: "model",
  model_has_permissions: "model",
  role_user: "user",
  permission_user: "user",
  assigned_roles: "entity",
  team_user: "user",
};

const ADMIN = /^(super[-_ ]?)?admin(istrator)?$/i;

/** The grants, and those of them that make an administrator. */
export async function rolesOf(
  schema: Schema,
): Promise<Pick<AccountsMapping, "admins"> & { grants: Record<string, SourceMapping> }> {
  const roles = await schema.table("roles", "id", "name");
  const rows = (await roles?.select(["id", "name"], allOf([]))) ?? [];
  const adminRoles = rows.flatMap((row) => (ADMIN.test(textOf(row.name) ?? "") ? (textOf(row.id) ?? []) : []));
  const byRole = roles && {
    through: [{ field: "role_id", table: roles.table.name, key: "id", names: ["name"], what: "role" }],
  };

  const grants: Record<string, SourceMapping> = {};
  const admins = [];
  for (const [name, owner] of Object.entries(TABLES)) {
    const table = await schema.table(name, `${owner}_id`);
    if (!table || (schema.isSecondary && !table.has(`${owner}_type`))) continue;
    const owned = schema.morph(table, owner);
    const isRole = table.has("role_id");
    const label = isRole ? byRole : undefined;
    grants[name.replaceAll("_", "-")] = { kind: "grant", ...owned, label };
    if (isRole && adminRoles.length > 0) admins.push({ ...owned, where: { ...owned.where, role_id: adminRoles } });
  }
  return { grants, admins };
}
