import { type AccountsMapping, allOf, mapSource, type Source, textOf } from "../../kit/index.ts";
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
export async function roleSources(schema: Schema): Promise<Pick<AccountsMapping, "admins"> & { sources: Source[] }> {
  const roles = await schema.table("roles", "id", "name");
  const rows = (await roles?.select(["id", "name"], allOf([]))) ?? [];
  const names = new Map(rows.map((row) => [textOf(row.id) ?? "", textOf(row.name) ?? ""]));
  const adminRoles = [...names].flatMap(([id, name]) => (ADMIN.test(name) ? id : []));

  const sources: Source[] = [];
  const admins = [];
  for (const [name, owner] of Object.entries(TABLES)) {
    const table = await schema.table(name, `${owner}_id`);
    if (!table || (schema.isSecondary && !table.has(`${owner}_type`))) continue;
    const owned = schema.morph(table, owner);
    const isRole = table.has("role_id");
    sources.push(
      mapSource(
        schema.site,
        name.replaceAll("_", "-"),
        { kind: "grant", ...owned },
        {
          amend: (fields) => ({ label: isRole ? names.get(textOf(fields(["role_id"])) ?? "") : undefined }),
        },
      ),
    );
    if (isRole && adminRoles.length > 0) admins.push({ ...owned, where: { ...owned.where, role_id: adminRoles } });
  }
  return { sources, admins };
}
