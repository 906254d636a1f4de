// A source whose entries are all in one JSON file.
import { isUtf8 } from "node:buffer";
import { realpathSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type JsonEntry, jsonEntries, withoutJsonEntries } from "../../codecs/json-entries.ts";
import { DecodeError, isMap } from "../../codecs/value.ts";
import type { PurgeBatch, Source } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import { type Entry, type Holding, isPurgeable, isUnreadable } from "../../model/holding.ts";
import { Secret } from "../../model/secret.ts";
import { runCommand } from "../../stores/command.ts";
import { causeOf, fileStore, readRegularFile, replaceFile } from "../../stores/files.ts";
import { checkReplaceable } from "../../stores/permissions.ts";
import { fieldsOf, pathOf, textOf, valueAt } from "../fields.ts";
import type { SourceMapping } from "../mapping.ts";
import { isPurged } from "../purge.ts";
import { type Hooks, type Reader, readerOf } from "../reader.ts";
import type { Site } from "../site.ts";
import { leniently, readLimits } from "../times.ts";

const MOST_MIB = 64;
const MOST_BYTES = MOST_MIB * 1024 * 1024;
const ID_LIKE = /^(id|sid|key|(session_?)?(id|token|hash)|token_?hash)$/i;

/** One JSON file that holds many entries, as a map or a list. */
export function jsonFileSource(
  site: Site,
  name: string,
  mapping: SourceMapping & { file: string },
  hooks: Hooks,
): Source {
  const store = fileStore(site.path(mapping.file));
  const path = mapping.entries === undefined ? [] : pathOf(mapping.entries);
  const { stop, start } = mapping;
  const run = async (command: readonly string[]): Promise<void> => {
    await runCommand(command, { cwd: site.folder });
  };
  const entryOf = (read: Reader, entry: JsonEntry, query: Parameters<Reader>[1]): Entry | undefined =>
    read(
      fieldsOf(() => entry.value, { $key: entry.key }),
      query,
      () => keyOf(entry, mapping),
    );

  async function removeWhere(goes: (holding: Holding) => boolean): Promise<number> {
    const read = await readerOf(site, mapping, hooks);
    const drop = (entry: JsonEntry): boolean => {
      const found = entryOf(read, entry, "everyone");
      return found !== undefined && !isUnreadable(found) && goes(found);
    };
    let gone = 0;
    try {
      replaceFile(store.path, MOST_BYTES, (bytes) => {
        const { text, removed } = withoutJsonEntries(textFrom(bytes), path, drop);
        gone = Math.max(gone, removed);
        return removed > 0 ? Buffer.from(text) : undefined;
      });
    } catch (error) {
      if (error instanceof StoreError) throw error;
      if (error instanceof DecodeError) throw new StoreError(`${store.path}: ${error.message}`, { transient: true });
      throw new StoreError(`cannot replace ${store.path}: ${causeOf(error)}`);
    }
    return gone;
  }

  /** One batch: the whole file is rewritten, however few entries go. */
  async function* purge(before: number): AsyncIterable<PurgeBatch> {
    yield {
      async count() {
        let found = 0;
        for await (const entry of source.scan("everyone"))
          if (!isUnreadable(entry) && isPurgeable(entry, before)) found++;
        return found;
      },
      remove: () => removeWhere((holding) => isPurgeable(holding, before)),
    };
  }

  const source: Source = {
    name,
    kind: mapping.kind,
    signsIn: mapping.signsIn,
    store,
    rehearse: async () => checkReplaceable(store.path),
    slow: true,
    pause: stop && start && { stop: () => run(stop), start: () => run(start) },
    limits: () => readLimits(site, mapping),
    purge: isPurged(mapping) ? purge : undefined,

    async *scan(query) {
      const read = await readerOf(site, mapping, hooks);
      for (const entry of await readEntries(store.path, path)) {
        const found = entryOf(read, entry, query);
        if (found) yield found;
      }
    },

    async revoke(batch) {
      const going = new Set(batch.map(identityOf));
      await removeWhere((holding) => going.has(identityOf(holding)));
    },
  };
  return source;
}

/** The app may be half way through writing the file, so a failure to decode is tried again. */
async function readEntries(file: string, path: readonly string[]): Promise<JsonEntry[]> {
  for (let attempt = 1; ; attempt++) {
    try {
      const { bytes } = readRegularFile(realpathSync(file), MOST_BYTES);
      if (!bytes) throw new StoreError(`${file} is not a regular file of at most ${MOST_MIB} MiB`);
      return jsonEntries(textFrom(bytes), path);
    } catch (error) {
      if (!(error instanceof DecodeError))
        throw error instanceof StoreError ? error : new StoreError(`cannot read ${file}: ${causeOf(error)}`);
      if (attempt === 4) throw new StoreError(`cannot read ${file}: ${error.message}`);
      await sleep(attempt * 50);
    }
  }
}

/** Other bytes would not survive being written back. */
function textFrom(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new DecodeError("the file is not UTF-8");
  return bytes.toString();
}

function keyOf({ key, value }: JsonEntry, { secret }: SourceMapping): Secret {
  if (key !== undefined && secret === undefined) return new Secret(key);
  const names = secret ?? (isMap(value) ? Object.keys(value).filter((name) => ID_LIKE.test(name)) : []);
  const parts = [names].flat().flatMap((field) => textOf(leniently(() => valueAt(value, pathOf(field)))) ?? []);
  const whole = (): string => JSON.stringify(value, (_key, each) => (typeof each === "bigint" ? String(each) : each));
  return new Secret(parts.length > 0 ? parts.join(" ") : whole());
}

function identityOf({ key, owners }: Holding): string {
  return JSON.stringify([key.reveal(), owners]);
}
