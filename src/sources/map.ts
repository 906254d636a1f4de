// From a mapping to the source of its kind of store.

import type { Source } from "../model/app.ts";
import { Refusal } from "../model/errors.ts";
import { allPresent } from "./conditions.ts";
import { folderSource } from "./files/folder.ts";
import { jsonFileSource } from "./files/json-file.ts";
import { ownersOf, type SourceMapping } from "./mapping.ts";
import { redisSource } from "./redis.ts";
import { leaving, withSso } from "./remarks.ts";
import type { RowHooks } from "./rows/scanner.ts";
import { keepsRows, rowSource } from "./rows/source.ts";
import type { Site } from "./site.ts";

/** Builds the source that a mapping describes. Nothing is read until it is scanned. */
export function mapSource(site: Site, name: string, mapping: SourceMapping, hooks: RowHooks = {}): Source {
  site.mappings.set(name, mapping);
  const byName = ownersOf(mapping).some(({ is }) => is === "name");
  const source = leaving(site, sourceIn(site, name, mapping, withSso(mapping, hooks)), mapping);
  return { ...source, byName, recordsUse: mapping.lastUsed !== undefined };
}

/** The sources of a section that this installation has, in its order. `hooks` are by name. */
export async function mapSources(
  site: Site,
  mappings: Readonly<Record<string, SourceMapping>> | undefined,
  hooks: Readonly<Record<string, RowHooks | undefined>> = {},
): Promise<Source[]> {
  return (await allPresent(site, mappings, site.models)).map(([name, mapping]) =>
    mapSource(site, name, mapping, hooks[name]),
  );
}

function sourceIn(site: Site, name: string, mapping: SourceMapping, hooks: RowHooks): Source {
  const { table, folder, file, redis } = mapping;
  if (folder !== undefined) return folderSource(site, name, { ...mapping, folder }, hooks);
  if (file !== undefined) return jsonFileSource(site, name, { ...mapping, file }, hooks);
  if (redis !== undefined) return redisSource(site, name, { ...mapping, redis }, hooks);
  if (table === undefined) throw new Refusal(`source "${name}" of ${site.name} has no table, folder, file or redis`);

  const isAccounts = mapping.database === undefined && table.toLowerCase() === site.accountTable?.name.toLowerCase();
  if (isAccounts && (mapping.purge || !keepsRows(mapping, hooks))) {
    throw new Refusal(
      `source "${name}" of ${site.name} would delete accounts from "${table}". Give it a column, or revoke: {set: …}`,
    );
  }
  const columns = [mapping.column ?? [], Object.keys(mapping.revoke?.set ?? {})].flat();
  site.know(table, ...(mapping.also ?? []).map((part) => part.table), ...columns.map((column) => `${table}.${column}`));
  return rowSource(site, name, { ...mapping, table }, hooks);
}
