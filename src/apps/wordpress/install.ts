// Finds one installation's tables, and reads its options and active plugins.
import { DecodeError, decodePhpValue, RowTable, type Site, textOf, unique, type Value } from "../../kit/index.ts";
import type { Options } from "./options.ts";

const OPTION_COLUMNS = ["option_name", "option_value"] as const;

/** Where one installation keeps things. */
export interface Install {
  readonly site: Site;
  readonly options: Options;
  readonly prefix: string;
  readonly users: string;
  readonly userMeta: string;
  /** The network's settings table. Only a multisite has one. */
  readonly siteMeta: string | undefined;
  /** The folder names of the plugins that are active on any site. */
  plugins(): Promise<string[]>;
}

export async function findInstall(site: Site, options: Options): Promise<Install> {
  const { prefix = "wp_", userTable = `${prefix}users`, userMetaTable = `${prefix}usermeta` } = options;
  const multisite = options.multisite ?? (await site.has(`${prefix}sitemeta`));
  const siteMeta = multisite ? `${prefix}sitemeta` : undefined;
  let plugins: Promise<string[]> | undefined;
  const install: Install = {
    site,
    options,
    prefix,
    users: userTable,
    userMeta: userMetaTable,
    siteMeta,
    plugins() {
      plugins ??= readPlugins(install);
      return plugins;
    },
  };
  return install;
}

async function readPlugins(install: Install): Promise<string[]> {
  const lists = await readOptions(install, ["active_plugins", "active_sitewide_plugins"]);
  const { site, prefix, siteMeta } = install;
  const ofOtherSite = new RegExp(`^${prefix}\\d+_options$`);
  for (const table of siteMeta ? await site.database.tableNames() : []) {
    if (ofOtherSite.test(table)) lists.push(...(await readPairs(site, table, OPTION_COLUMNS, ["active_plugins"])));
  }
  // A site lists its plugins' files as values, and a network as keys.
  const files = lists.flatMap(([name, stored]) =>
    Object.entries(unserialize(stored)).map(([key, value]) =>
      name === "active_plugins" ? (textOf(value) ?? "") : key,
    ),
  );
  return unique(files.map((file) => file.replace(/\/.*|\.php$/, "")));
}

/** The named options of the main site and of the network. A name may come twice. */
export async function readOptions(
  { site, prefix, siteMeta }: Install,
  names: readonly string[],
): Promise<[string, string][]> {
  const own = await readPairs(site, `${prefix}options`, OPTION_COLUMNS, names);
  return siteMeta ? [...own, ...(await readPairs(site, siteMeta, ["meta_key", "meta_value"], names))] : own;
}

async function readPairs(
  site: Site,
  name: string,
  [key, value]: readonly [string, string],
  wanted: readonly string[],
): Promise<[string, string][]> {
  const table = await RowTable.open(site.database, name);
  const rows = await table.select([key, value], table.oneOf(key, wanted));
  return rows.map((row) => [textOf(row[key]) ?? "", textOf(row[value]) ?? ""]);
}

/** The entries of a serialized array or object. As for WordPress, a value that does not parse has none. */
export function unserialize(stored: string | Buffer | undefined): Record<string, Value> {
  try {
    const value = decodePhpValue(Buffer.from(stored ?? ""));
    return typeof value === "object" ? ({ ...value } as Record<string, Value>) : {};
  } catch (error) {
    if (error instanceof DecodeError) return {};
    throw error;
  }
}
