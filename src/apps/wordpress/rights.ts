// WordPress's roles and super admins, as sources.
import { sql } from "kysely";
import {
  allOf,
  asksFor,
  type Fields,
  type Holding,
  isUnreadable,
  mapSource,
  type Owner,
  type PhpEntry,
  RowTable,
  Secret,
  type Site,
  type Source,
  StoreError,
  textOf,
  withPhpString,
} from "../../kit/index.ts";
import { type Install, unserialize } from "./install.ts";
import { entriesOf, rewrite } from "./meta-rows.ts";

const UNPARSED = "the list of super admins does not parse";

interface SuperAdmin extends Holding {
  readonly network: string;
  readonly login: string;
}

export function grantSources(install: Install): Source[] {
  // Under another prefix they are another installation's, which the review notes.
  install.site.know(`${install.userMeta}.*_capabilities`, `${install.userMeta}.*_user_level`);
  const { site, siteMeta } = install;
  return [
    perSite(install, "roles", "capabilities", "a:0:{}", (stored) => Object.keys(unserialize(stored)).join(", ")),
    perSite(install, "user-levels", "user_level", "0", (stored) => `level ${stored}`),
    ...(siteMeta ? [superAdmins(site, siteMeta)] : []),
  ];
}

/** Matches this installation's usermeta keys with a suffix. It captures the site's number, which the main site lacks. */
export function siteKey({ prefix, siteMeta }: Install, suffix: string): RegExp {
  return new RegExp(`^${prefix}${siteMeta ? String.raw`(?:(\d+)_)?` : ""}${suffix}$`);
}

/** The row stays, with the value that "No role" on the user screen writes. */
function perSite(
  install: Install,
  name: string,
  suffix: string,
  none: string,
  label: (stored: string) => string,
): Source {
  const pattern = siteKey(install, suffix);
  const match = (fields: Fields): RegExpExecArray | null => pattern.exec(textOf(fields(["meta_key"])) ?? "");
  return mapSource(
    install.site,
    name,
    { kind: "grant", table: install.userMeta, owner: "user_id", revoke: { set: { meta_value: none } } },
    {
      columns: ["meta_key"],
      where: () => sql`meta_key like ${`${install.prefix}%${suffix}`}`,
      holds: (fields) => match(fields) !== null,
      amend(fields) {
        const number = match(fields)?.[1];
        return { label: `${label(textOf(fields(["meta_value"])) ?? "")}${number ? ` on site ${number}` : ""}` };
      },
    },
  );
}

/** One row for each network, with the login names of its super admins. */
function superAdmins(site: Site, siteMeta: string): Source<SuperAdmin> {
  const open = (): Promise<RowTable> => RowTable.open(site.database, siteMeta);
  // The row is never deleted: without one, whoever is called "admin" is the super admin.
  const edit = async (network: string, change: (entries: PhpEntry[]) => PhpEntry[]): Promise<boolean> => {
    const table = await open();
    const rows = await table.select(["meta_id"], table.where({ site_id: network, meta_key: "site_admins" }));
    for (const { meta_id = null } of rows) {
      await rewrite(table, table.where({ meta_id }), (entries) => {
        if (!entries) throw new StoreError(UNPARSED);
        return change(entries);
      });
    }
    return rows.length > 0;
  };
  return {
    name: "super-admins",
    kind: "grant",
    store: site.database,
    slow: false,

    async *scan(query) {
      const table = await open();
      for (const row of await table.select(["site_id", "meta_value"], table.where({ meta_key: "site_admins" }))) {
        const network = textOf(row.site_id) ?? "";
        const entries = entriesOf(row.meta_value);
        if (!entries) yield { key: new Secret(`site_admins/${network}`), unreadable: UNPARSED };
        for (const { value } of entries ?? []) {
          const login = textOf(value) ?? "";
          const owners: Owner[] = [{ by: "name", value: login }];
          if (!asksFor(query, owners)) continue;
          const key = new Secret(`site_admins/${network}/${login}`);
          yield { owners, key, label: `super admin of network ${network}`, undo: network, network, login };
        }
      }
    },

    async revoke(batch) {
      for (const { network, login } of batch) {
        await edit(network, (entries) => entries.filter(({ value }) => textOf(value) !== login));
      }
    },

    async restore({ names: [login = ""] }, network) {
      const add = (entries: PhpEntry[]): PhpEntry[] =>
        entries.some(({ value }) => value === login) ? entries : withPhpString(entries, login);
      if (!(await edit(String(network), add))) throw new StoreError(`network ${network} is gone`);
    },
  };
}

/** A network's super admins, or a single site's administrators. */
export async function adminIds({ site, options, prefix, users, userMeta, siteMeta }: Install): Promise<string[]> {
  if (!siteMeta) {
    const table = await RowTable.open(site.database, userMeta);
    const where = allOf([table.where({ meta_key: `${prefix}capabilities` }), sql`meta_value like '%"administrator"%'`]);
    return (await table.select(["user_id"], where)).flatMap((row) => textOf(row.user_id) ?? []);
  }
  const logins: string[] = [];
  for await (const entry of superAdmins(site, siteMeta).scan("everyone")) {
    if (!isUnreadable(entry)) logins.push(...entry.owners.map(({ value }) => value));
  }
  const table = await RowTable.open(site.database, users);
  const rows = await table.select(["ID"], table.oneOf("user_login", options.superAdmins ?? logins));
  return rows.flatMap((row) => textOf(row.ID) ?? []);
}
