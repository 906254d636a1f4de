// Clears and checks WordPress's persistent object cache.
import {
  type App,
  type Exposure,
  isRedisUrl,
  type Keyspace,
  Refusal,
  type Reviewer,
  RowTable,
  textOf,
  undeclared,
} from "../../kit/index.ts";
import { APPLICATION_PASSWORDS, SESSIONS } from "./credentials.ts";
import { type Install, unserialize } from "./install.ts";
import { optionsSchema } from "./options.ts";

const CACHE_PLUGIN = /redis|memcache|object-cache|docket-cache/;

/** A persistent object cache serves its copy of an account for ever, and writes it back over the database's. */
interface ObjectCache extends Pick<App, "invalidate"> {
  /** Why copies may have been left. */
  doubts(): Promise<Exposure[]>;
  readonly reviewers: readonly Reviewer[];
}

export function objectCache(install: Install, url: string | undefined): ObjectCache {
  const { site, options } = install;
  const key = `apps.${site.name}`;
  if (url !== undefined) {
    if (!isRedisUrl(url) || (options.objectCache ?? "redis") !== "redis") {
      throw new Refusal(`${key}.sessions is only for the redis:// URL of an object cache, with objectCache: redis`);
    }
    return redisCache(install, site.keyspace(url));
  }
  const unreachable = {
    code: "object-cache",
    summary: "The object cache was not cleared. It keeps old sessions and passwords working, and writes them back.",
    remedy: `Run wp cache flush, run this command again, then accept this. For Redis, set ${key}.sessions instead.`,
  };
  const unknown = undeclared(site, optionsSchema, "objectCache");
  async function doubts(): Promise<Exposure[]> {
    if (options.objectCache !== "none") return [options.objectCache ? unreachable : unknown];
    // The cache may have been added since the config was written.
    const plugin = (await install.plugins()).find((each) => CACHE_PLUGIN.test(each));
    const summary = `The plugin ${plugin} is active. Its object cache would keep old sessions and passwords working.`;
    const remedy = `If wp-content/object-cache.php exists, set ${key}.options.objectCache to redis or other; else accept this.`;
    return plugin ? [{ ...unknown, summary, remedy }] : [];
  }
  return { doubts, reviewers: [] };
}

/** The key layout of the Redis Object Cache plugin. */
function redisCache(install: Install, keyspace: Keyspace): ObjectCache {
  const { site, options, prefix, siteMeta } = install;
  const start = `${options.cachePrefix?.trim() ?? ""}${siteMeta ? "" : prefix.replace(/^_+|_+$/g, "")}:`;
  const keyOf = (group: string, name: string): string => `${start}${group}:${name.replaceAll(":", "-")}`;

  async function networkKeys(): Promise<string[]> {
    if (!siteMeta) return [];
    const table = await RowTable.open(site.database, siteMeta);
    const rows = await table.select(["site_id"], table.where({ meta_key: "site_admins" }));
    return rows.map((row) => keyOf("site-options", `${textOf(row.site_id)}:site_admins`));
  }

  async function isInUse(): Promise<boolean> {
    for await (const keys of keyspace.scan(start)) if (keys.length > 0) return true;
    return false;
  }
  let inUse: Promise<boolean> | undefined;
  const elsewhere = {
    code: "object-cache-not-found",
    appWide: true,
    summary: `No key in ${keyspace.name} begins with "${start}", so the site's object cache may be somewhere else.`,
    remedy: `Check apps.${site.name}.sessions and options.cachePrefix. If the cache was just flushed, load a page first.`,
  };

  return {
    async invalidate(ids) {
      const users = ids.map((id) => keyOf("users", id));
      // A look-up by the replaced address would go on finding the account, and bar the address from a new one.
      const addresses = (await keyspace.read(users)).flatMap(
        ({ value }) => textOf(unserialize(value).user_email) || [],
      );
      await keyspace.delete([
        ...users,
        ...ids.map((id) => keyOf("user_meta", id)),
        ...addresses.map((address) => keyOf("useremail", address)),
        ...(await networkKeys()),
      ]);
    },
    async doubts() {
      inUse ??= isInUse();
      return (await inUse) ? [] : [elsewhere];
    },
    reviewers: [
      async ({ id }) => {
        const [user] = await keyspace.read([keyOf("users", id)]);
        const [meta] = await keyspace.read([keyOf("user_meta", id)]);
        return (await isStale(install, id, user?.value, meta?.value)) ? [STALE] : [];
      },
    ],
  };
}

const STALE: Exposure = {
  code: "object-cache-stale",
  summary: "The object cache holds a password or a credential of this account that the database no longer has.",
  remedy: "Run the command that closed the account again, or wp cache flush.",
};

/** Searches the bytes, so that it holds for igbinary as for serialize(). */
async function isStale({ site, users, userMeta }: Install, id: string, user?: Buffer, meta?: Buffer): Promise<boolean> {
  if (user?.includes("user_pass")) {
    const table = await RowTable.open(site.database, users);
    const [row] = await table.select(["user_pass"], table.where({ ID: id }));
    if (!row || !user.includes(textOf(row.user_pass) ?? "")) return true;
  }
  const table = await RowTable.open(site.database, userMeta);
  for (const meta_key of [SESSIONS, APPLICATION_PASSWORDS]) {
    if (meta?.includes(meta_key) && !(await table.exists(table.where({ user_id: id, meta_key })))) return true;
  }
  return false;
}
