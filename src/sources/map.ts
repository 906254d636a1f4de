// From a mapping to the source of its kind of store.
import type { Source } from "../model/app.ts";
import { Refusal } from "../model/errors.ts";
import { folderSource } from "./files/folder.ts";
import { jsonFileSource } from "./files/json-file.ts";
import { ownersOf, type SourceMapping } from "./mapping.ts";
import { redisSource } from "./redis.ts";
import type { RowHooks } from "./rows/scanner.ts";
import { keepsRows, rowSource } from "./rows/source.ts";
import type { Site } from "./site.ts";

/** Builds the source that a mapping describes. Nothing is read until it is scanned. */
export function mapSource(site: Site, name: string, mapping: SourceMapping, hooks: RowHooks = {}): Source {
  site.mappings.set(name, mapping);
  const byName = ownersOf(mapping).some(({ is }) => is === "name");
  return { ...sourceIn(site, name, mapping, hooks), byName, recordsUse: mapping.lastUsed !== undefined };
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
  site.know(table, ...columns.map((column) => `${table}.${column}`));
  return rowSource(site, name, { ...mapping, table }, hooks);
}
