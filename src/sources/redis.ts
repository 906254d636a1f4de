// A source whose entries are Redis keys.
import { createHash, randomUUID } from "node:crypto";
import { decoder } from "../codecs/formats.ts";
import { DecodeError, type Value } from "../codecs/value.ts";
import type { Source } from "../model/app.ts";
import { type Holding, isUnreadable } from "../model/holding.ts";
import { Secret } from "../model/secret.ts";
import { earliest } from "../model/time.ts";
import { fieldsOf } from "./fields.ts";
import type { SourceMapping } from "./mapping.ts";
import { isPurged, purgeScanned } from "./purge.ts";
import { type Hooks, idReader, readerOf } from "./reader.ts";
import type { Site } from "./site.ts";
import { readLimits } from "./times.ts";

export interface RedisHolding extends Holding {
  readonly redisKey: Secret;
  /** The SHA-1 of the value that was read. */
  digest(): string;
}

/** One entry in each string key with a prefix. */
export function redisSource(
  site: Site,
  name: string,
  mapping: SourceMapping & { redis: string },
  hooks: Hooks,
): Source<RedisHolding> {
  const keyspace = site.keyspace(mapping.redis);
  const decode = hooks.decoder ?? decoder(mapping.format ?? "json");
  const idOf = idReader(mapping);
  const bodyOf = (value: Buffer | undefined): Value => {
    if (value === undefined) throw new DecodeError("the key does not hold a string");
    return value.length === 0 ? {} : decode(value);
  };
  const remove = (expired: readonly RedisHolding[]): Promise<number> =>
    keyspace.deleteUnchanged(new Map(expired.map(({ redisKey, digest }) => [redisKey.reveal(), digest()])));
  const source: Source<RedisHolding> = {
    name,
    kind: mapping.kind,
    signsIn: mapping.signsIn,
    store: keyspace,
    slow: true,
    limits: () => readLimits(site, mapping),
    purge: isPurged(mapping)
      ? (before, size) => purgeScanned(source.scan("everyone"), before, size, remove)
      : undefined,

    async *scan(query) {
      const read = await readerOf(site, mapping, hooks);
      for await (const keys of keyspace.scan(mapping.prefix ?? "")) {
        for (const { key, value, ttl } of await keyspace.read(keys.filter((each) => idOf(each) !== undefined))) {
          const id = idOf(key) ?? key;
          const entry = read(
            fieldsOf(() => bodyOf(value), { $key: id }),
            query,
            () => new Secret(id),
          );
          if (!entry) continue;
          const expiresAt = earliest(entry.expiresAt, ttl === undefined ? undefined : site.now() + ttl);
          yield isUnreadable(entry)
            ? { ...entry, expiresAt }
            : {
                ...entry,
                expiresAt,
                redisKey: new Secret(key),
                digest: () =>
                  createHash("sha1")
                    .update(value ?? "")
                    .digest("hex"),
              };
        }
      }
    },

    async rehearse() {
      const absent = `${mapping.prefix ?? ""}sessctl-doctor-${randomUUID()}`;
      await keyspace.delete([absent]);
      if (!source.purge) return;
      await keyspace.deleteUnchanged(new Map([[absent, ""]]));
      await keyspace.readTime?.();
    },

    async revoke(batch) {
      await keyspace.delete(batch.map(({ redisKey }) => redisKey.reveal()));
    },
  };
  return source;
}
