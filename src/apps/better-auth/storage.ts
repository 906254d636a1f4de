// The lists that Better Auth keeps beside its entries in the secondary storage.
import { type Holding, type Keyspace, leniently, parseJson, type Source, type Value } from "../../kit/index.ts";
import type { Setup } from "./schema.ts";

export type Storage = NonNullable<Setup["redis"]>;

/** Also brings the keys that list these entries up to date. */
export function withUpkeep<H extends Holding>(source: Source, upkeep: (batch: readonly H[]) => Promise<void>): Source {
  return {
    ...source,
    async revoke(batch) {
      // While the entries are still there, a run that is cut short finds them again.
      await upkeep(batch as readonly H[]);
      await source.revoke(batch);
    },
  };
}

/** Takes items out of a JSON list, keeping its expiry. Resolves to how many are left. */
export async function shortenList(keyspace: Keyspace, key: string, keep: (item: Value) => boolean): Promise<number> {
  const [entry] = await keyspace.read([key]);
  const list = leniently(() => entry?.value && parseJson(entry.value.toString()));
  const kept = Array.isArray(list) ? list.filter(keep) : [];
  if (kept.length > 0) await keyspace.set(key, JSON.stringify(kept), { ttl: entry?.ttl });
  else if (entry) await keyspace.delete([key]);
  return kept.length;
}

/** The prefixes under which there are keys of Better Auth's. */
export async function prefixesInUse(keyspace: Keyspace): Promise<string[]> {
  const found = new Set<string>();
  for await (const keys of keyspace.scan("")) {
    for (const key of keys) {
      const at = key.search(/active-sessions-|revoked-sessions-before-|api-key:by-ref:/);
      if (at >= 0) found.add(key.slice(0, at));
    }
  }
  return [...found].sort();
}
