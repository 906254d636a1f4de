// Checks the address of a store before init writes it.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { expand } from "../../config/expand.ts";
import { messageOf } from "../../model/errors.ts";
import { Site } from "../../sources/site.ts";
import { isRedisUrl, openKeyspace } from "../../stores/redis/open.ts";
import { isDatabaseUrl } from "../../stores/sql/open.ts";

/** Makes a path absolute, since the config may be in another folder. */
export function located(address: string | undefined): string | undefined {
  if (!address) return undefined;
  if (/^sqlite:(?![/$])/.test(address)) return `sqlite:${resolve(address.slice("sqlite:".length))}`;
  if (/^(\$\{|[\w+]+:\/\/)/.test(address) || isDatabaseUrl(address)) return address;
  // PHP's save_path may start with the depth of its folders.
  return /\.(db|sqlite3?)$/.test(address) ? `sqlite:${resolve(address)}` : resolve(address.replace(/^(\d+;){1,2}/, ""));
}

/** The first file or folder that a store's address names and that is not there. Relative ones start from `folder`. */
function missingPath(address: string, folder: string): string | undefined {
  const query = new URLSearchParams(/\?(.*)/s.exec(address)?.[1]);
  const isServer = !address.startsWith("sqlite:") && address.includes("://");
  const files = ["socket", "ca", "cert", "key", "sslrootcert", "sslcert", "sslkey"].flatMap((key) => query.getAll(key));
  const paths = isServer ? files.filter((path) => path !== "system") : [address.replace(/^sqlite:(\/\/)?|\?.*/g, "")];
  return paths.map((path) => resolve(folder, path)).find((path) => !existsSync(path));
}

export function refuseMissing(address: string, folder: string, hint?: string): void {
  const path = missingPath(address, folder);
  if (path !== undefined)
    throw new Error(`${path} does not exist, or this user may not see it${hint ? `. ${hint}` : ""}`);
}

/** Tries an answer for `database` or `sessions`. Only reads. */
export async function problemWithStore(key: string, answer: string, folder: string): Promise<string | undefined> {
  const given = located(answer);
  if (given === undefined) return key === "database" ? "The app has to have a database." : undefined;
  try {
    const address = String(expand(given, [], folder));
    // A mistyped URL passes for a path, and its password would be shown.
    if (key === "database" && !isDatabaseUrl(address)) return "Expected sqlite:PATH, postgres://… or mysql://…";
    refuseMissing(address, folder);
    if (isDatabaseUrl(address)) {
      const site = new Site("init", folder, address, Date.now);
      await site.database.tableNames().finally(() => site.close());
    } else if (isRedisUrl(address)) {
      const keyspace = openKeyspace(address, folder);
      await keyspace.onPrimaries("scan", "0", "COUNT", "1").finally(() => keyspace.close());
    }
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
