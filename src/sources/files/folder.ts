// A source whose entries are the files in a folder.
import { setTimeout as sleep, setImmediate as yieldToSignals } from "node:timers/promises";
import { decoder } from "../../codecs/formats.ts";
import { checkSize, DecodeError, type Value } from "../../codecs/value.ts";
import type { PurgeBatch, Query, Source } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import { type Holding, isUnreadable, type Unreadable } from "../../model/holding.ts";
import { Secret } from "../../model/secret.ts";
import { earliest } from "../../model/time.ts";
import { folderStore } from "../../stores/files.ts";
import { checkFolderOf, mayDeleteAll, OTHERS_MAY_READ } from "../../stores/permissions.ts";
import { fieldsOf } from "../fields.ts";
import type { SourceMapping } from "../mapping.ts";
import { isPurged } from "../purge.ts";
import { type Hooks, idReader, type Reader, readerOf } from "../reader.ts";
import type { Site } from "../site.ts";
import { hasOwnLimit, readLimits } from "../times.ts";
import { purgeFolder } from "./purge.ts";
import { contentOf, type Item, list, removeFile } from "./tree.ts";

export interface FileHolding extends Holding {
  readonly path: Secret;
}

/** A file that does not decode may be half written. It is read again after each of these waits. */
const REREADS = [50, 200];

/** One entry in each file. Deleting is a plain unlink: a request that has the file open then writes into nothing. */
export function folderSource(
  site: Site,
  name: string,
  mapping: SourceMapping & { folder: string },
  hooks: Hooks,
): Source<FileHolding> {
  const store = folderStore(site.path(mapping.folder));
  const decode = hooks.decoder ?? decoder(mapping.format ?? "json");
  const idOf = idReader(mapping);
  // PHP leaves a session's file empty until something is stored in it.
  const mayBeEmpty = mapping.format?.startsWith("php") === true;

  function entryOf(item: Item, read: Reader, query: Query, isLastTry: boolean): FileHolding | Unreadable | undefined {
    if (item.failure) return { key: new Secret(item.path), unreadable: item.failure };
    const id = idOf(item.name);
    if (id === undefined) return undefined;
    const content = contentOf(item.path);
    if (!content) return undefined;
    const body = (): Value => {
      if (content.failure) throw new DecodeError(content.failure);
      if (!content.stats.isFile()) throw new DecodeError("it is not a regular file");
      checkSize(content.stats.size);
      if (content.bytes?.length) return decode(content.bytes);
      if (mayBeEmpty || isLastTry) return {};
      throw new DecodeError("the file is empty");
    };
    const entry = read(fieldsOf(body, { $key: id, $mtime: content.stats.mtimeMs / 1000 }), query, () => new Secret(id));
    if (!entry) return undefined;
    const worldReadable = (content.stats.mode & OTHERS_MAY_READ) !== 0;
    if (!isUnreadable(entry)) return { ...entry, path: new Secret(item.path), worldReadable };
    return { ...entry, lastUsedAt: content.stats.mtimeMs };
  }

  function* ownFiles(): Generator<string> {
    for (const item of list(store.path, hooks.flat))
      if (!item.failure && idOf(item.name) !== undefined) yield item.path;
  }

  async function* purge(before: number, size: () => number): AsyncIterable<PurgeBatch> {
    const read = await readerOf(site, mapping, hooks);
    const { idle } = await readLimits(site, mapping);
    yield* purgeFolder(store.path, mapping, hooks, {
      before,
      idle,
      size,
      read: (item) => entryOf(item, read, "everyone", true),
    });
  }

  return {
    name,
    kind: mapping.kind,
    signsIn: mapping.signsIn,
    store,
    slow: true,
    limits: () => readLimits(site, mapping),
    purge: isPurged(mapping) ? purge : undefined,

    async *scan(query) {
      const read = await readerOf(site, mapping, hooks);
      let items: Iterable<Item> = list(store.path, hooks.flat);
      for (const wait of [...REREADS, undefined]) {
        const doubtful: Item[] = [];
        let count = 0;
        const bound = wait === undefined ? await longestLife(site, mapping) : undefined;
        for (const item of items) {
          const entry = entryOf(item, read, query, wait === undefined);
          if (entry && !isUnreadable(entry)) yield entry;
          else if (entry && wait !== undefined) doubtful.push(item);
          else if (entry) {
            const endsAt = bound === undefined || entry.lastUsedAt === undefined ? undefined : entry.lastUsedAt + bound;
            yield { ...entry, expiresAt: earliest(entry.expiresAt, endsAt) };
          }
          if (++count % 500 === 0) await yieldToSignals();
        }
        if (doubtful.length === 0) return;
        await sleep(wait);
        items = doubtful;
      }
    },

    async rehearse() {
      if (!mayDeleteAll(ownFiles())) throw new StoreError(`this user may not delete the files in ${store.name}`);
      checkFolderOf(store.path);
    },

    async revoke(batch) {
      for (const { path } of batch) removeFile(store.path, path.reveal());
    },
  };
}

/** No time inside a file is later than its last write, so a fixed limit also ends a file that cannot be read. */
async function longestLife(site: Site, mapping: SourceMapping): Promise<number | undefined> {
  const { idle, absolute } = await readLimits(site, mapping).catch(() => ({ idle: undefined, absolute: undefined }));
  return earliest(
    hasOwnLimit(mapping.lastUsed) ? undefined : idle,
    hasOwnLimit(mapping.started) ? undefined : absolute,
  );
}
