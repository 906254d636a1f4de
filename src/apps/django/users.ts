// Django's accounts, with their flags, password and rights.
import { randomBytes } from "node:crypto";
import {
  type AccountsMapping,
  hasTable,
  mapSource,
  type PasswordScheme,
  Refusal,
  RowTable,
  type Site,
  type Source,
  StoreError,
  type Subject,
  textOf,
} from "../../kit/index.ts";
import { type Options, timeIn } from "./options.ts";

const ADDRESSES = { table: "account_emailaddress", owner: "user_id", primary: "primary", address: "email" };
const MARK = "!sessctl";

/**
 * Django's unusable password is `!` and 40 characters. One that Django wrote itself is not dead yet:
 * sessions and reset links are signed with it, and only a new value ends them.
 */
export const unusable = {
  isDead: (stored: string): boolean => stored.startsWith(MARK),
  kill: (): string => `${MARK}${randomBytes(17).toString("hex")}`.slice(0, 41),
} satisfies PasswordScheme;

/** The rights of PermissionsMixin: the ending of the link table's name, and the column for the right. */
const LINKS = [
  { name: "groups", ending: "_groups", right: "group_id" },
  { name: "permissions", ending: "_user_permissions", right: "permission_id" },
] as const;

/** The user model's table, as far as its columns are Django's own. What the config says wins. */
export async function usersMapping(site: Site, options: Options, given?: AccountsMapping): Promise<AccountsMapping> {
  const table = await RowTable.open(site.database, given?.table ?? (await findUserTable(site, options)));
  const names = ["username", "email"].filter((name) => table.has(name));
  if (!given && names.length === 0) {
    throw new Refusal(`"${table.table.name}" has no username or email; name its columns in apps.${site.name}.accounts`);
  }
  return {
    table: table.table.name,
    id: table.key[0] ?? "id",
    names,
    password: "password",
    created: table.has("date_joined") ? timeIn("date_joined", options) : undefined,
    disable: table.has("is_active") ? { is_active: false } : undefined,
    // With nothing to disable, django-allauth's "forgot password" would let the person straight back in.
    address: !table.has("is_active") && !given?.disable && table.has("email") ? "email" : undefined,
    addressBook: (await site.has(ADDRESSES.table)) ? ADDRESSES : undefined,
    admins: table.has("is_superuser") ? { where: { is_superuser: true } } : undefined,
    ...given,
  };
}

async function findUserTable(site: Site, { userModel }: Options): Promise<string> {
  const tables = await site.database.tableNames();
  const declared = userModel?.replace(".", "_").toLowerCase();
  if (declared !== undefined && tables.includes(declared)) return declared;

  // A model with its own db_table is known by its link tables, or else by what the admin's log points to.
  const [groups, permissions] = LINKS;
  const linked = tables.filter((name) => [groups, permissions].every(({ ending }) => tables.includes(name + ending)));
  const log = await site.database.table("django_admin_log");
  const logged = log?.references.filter(({ column }) => column === "user_id").map(({ table }) => table) ?? [];
  const candidates = (linked.length > 0 ? linked : logged).filter((name) => !declared || name !== "auth_user");
  const [only, other] = candidates;
  if (only !== undefined && other === undefined) return only;
  const remedy = `set apps.${site.name}.options.userModel, or apps.${site.name}.accounts`;
  if (other !== undefined) throw new Refusal(`${candidates.join(" and ")} both look like the user table; ${remedy}`);
  throw new StoreError(`${site.database.name} has no table of Django users; check its URL, or ${remedy}`);
}

/** django-guardian's rights on single objects: its own table, and those that an app derives from it for one model. */
async function objectPermissions(site: Site): Promise<Source[]> {
  const sources: Source[] = [];
  for (const table of await site.database.tableNames()) {
    const isGuardians =
      /userobjectpermission$/.test(table) && (await hasTable(site.database, table, "user_id", "permission_id"));
    if (!isGuardians) continue;
    const name = table === "guardian_userobjectpermission" ? "object-permissions" : table.replaceAll("_", "-");
    sources.push(mapSource(site, name, { kind: "grant", table, owner: "user_id" }));
  }
  return sources;
}

/** An account's flags, its groups and its own permissions. */
export async function mapRights(site: Site, { table, id, where }: AccountsMapping): Promise<Source[]> {
  const rows = await RowTable.open(site.database, table);
  const sources: Source[] = [];
  const flags = ["is_staff", "is_superuser"].filter((name) => rows.has(name));
  if (flags.length > 0) {
    const set = Object.fromEntries(flags.map((name) => [name, false]));
    sources.push(mapSource(site, "staff", { kind: "grant", table, owner: id, where, revoke: { set } }));
  }
  for (const { name, ending, right } of LINKS) {
    const link = await site.database.table(table + ending);
    // The other column is named after the model.
    const owner = link?.columns.find((column) => column.name.endsWith("_id") && column.name !== right)?.name;
    if (link && owner) sources.push(mapSource(site, name, { kind: "grant", table: link.name, owner }));
  }
  return [...sources, ...(await objectPermissions(site))];
}

/**
 * A restored account can sign in through SSO with its password still dead. Those sessions are signed with the dead
 * value, so closing the account a second time must change it again.
 */
export async function renewDeadPasswords(
  site: Site,
  { table, id, password }: AccountsMapping,
  who: readonly Subject[],
): Promise<void> {
  if (password === undefined) return;
  const rows = await RowTable.open(site.database, table);
  const own = await rows.select(
    [...rows.key, password],
    rows.oneOf(
      id,
      who.map((subject) => subject.id),
    ),
  );
  const dead = own.filter((row) => unusable.isDead(textOf(row[password]) ?? ""));
  await rows.updateEach(dead, () => ({ [password]: unusable.kill() }), []);
}
