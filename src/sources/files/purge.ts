// Deletes the expired files of a folder.
import { realpathSync } from "node:fs";
import type { PurgeBatch } from "../../model/app.ts";
import { type Entry, isPurgeable, isUnreadable } from "../../model/holding.ts";
import { SECOND } from "../../model/time.ts";
import type { SourceMapping } from "../mapping.ts";
import { type Hooks, idReader } from "../reader.ts";
import { EARLIEST_PLAUSIBLE, hasOwnLimit } from "../times.ts";
import { type Item, list, regularFile, removeFile } from "./tree.ts";

/** How many files are sorted at once. The time keeps `--budget` honest on a slow file server. */
const WINDOW_FILES = 100_000;
const WINDOW_TIME = SECOND;

interface Pass {
  readonly before: number;
  readonly idle: number | undefined;
  size(): number;
  read(item: Item): Entry | undefined;
}

/** Each file is judged just before its unlink, not when it is listed. */
export async function* purgeFolder(
  folder: string,
  mapping: SourceMapping,
  hooks: Hooks,
  pass: Pass,
): AsyncIterable<PurgeBatch> {
  const isExpired = expiryTest(mapping, hooks, pass);
  const root = realpathSync(folder);
  const batchOf = (items: readonly Item[]): PurgeBatch => ({
    count: async () => items.filter(isExpired).length,
    remove: async () => items.filter((item) => isExpired(item) && removeFile(root, item.path)).length,
  });
  let items: Item[] = [];
  for (const item of byInode(list(root, hooks.flat))) {
    if (items.push(item) < pass.size()) continue;
    yield batchOf(items);
    items = [];
  }
  yield batchOf(items);
}

/** A listing is in hash order. In the order of their inodes, unlinks share their disk blocks and are faster. */
function* byInode(items: Iterable<Item>): Iterable<Item> {
  let window: { item: Item; inode: number }[] = [];
  let until = performance.now() + WINDOW_TIME;
  const sorted = (): Item[] => window.sort((a, b) => a.inode - b.inode).map(({ item }) => item);
  for (const item of items) {
    window.push({ item, inode: item.failure ? 0 : (regularFile(item.path)?.ino ?? 0) });
    if (window.length < WINDOW_FILES && performance.now() < until) continue;
    yield* sorted();
    window = [];
    until = performance.now() + WINDOW_TIME;
  }
  yield* sorted();
}

function expiryTest(mapping: SourceMapping, hooks: Hooks, { before, idle, read }: Pass): (item: Item) => boolean {
  const { prefix, suffix, pattern, where, lastUsed, started, expires } = mapping;
  const isNamed = Boolean(prefix || suffix || pattern);
  const byContent = (item: Item): boolean => {
    const entry = read(item);
    if (entry === undefined || isUnreadable(entry) || !isPurgeable(entry, before)) return false;
    // An empty file decodes in every format, so it proves nothing.
    return isNamed || (regularFile(item.path)?.size ?? 0) > 0;
  };
  // A file is deleted unread only if its name marks it as a session. Otherwise a mistyped folder would be emptied.
  const isKnownByName = isNamed && !where && !mapping.sessionKeys && !hooks.holds && !hooks.amend;
  if (!isKnownByName || lastUsed?.field !== "$mtime" || hasOwnLimit(lastUsed) || idle === undefined) return byContent;

  const idOf = idReader(mapping);
  const mayEndSooner = (started?.limit ?? expires) !== undefined;
  return (item) => {
    const usedAt = idOf(item.name) === undefined ? undefined : regularFile(item.path)?.mtimeMs;
    if (usedAt === undefined || usedAt < EARLIEST_PLAUSIBLE) return false;
    return usedAt + idle < before || (mayEndSooner && byContent(item));
  };
}
