// What `purge` needs from every source: whether it applies, and a scan for expired entries.
import type { PurgeBatch } from "../model/app.ts";
import { type Holding, isPurgeable, isUnreadable, type Unreadable } from "../model/holding.ts";
import type { SourceMapping } from "./mapping.ts";

/** A batch is offered after this many entries even if it is empty, so that the caller can stop. */
const MOST_PASSED = 10_000;

/** Sessions and tokens that can expire, and that revoking deletes, are purged unless the mapping says otherwise. */
export function isPurged({ purge, kind, expires, started, lastUsed }: SourceMapping, deletes = true): boolean {
  const canExpire = (expires ?? started?.limit ?? lastUsed?.limit) !== undefined;
  return purge ?? (deletes && canExpire && (kind === "session" || kind === "token"));
}

/** Purges by reading every entry. `remove` must test the expiry again, and resolves to how many went. */
export async function* purgeScanned<H extends Holding>(
  entries: AsyncIterable<H | Unreadable>,
  before: number,
  size: () => number,
  remove: (expired: readonly H[]) => Promise<number>,
): AsyncIterable<PurgeBatch> {
  const batchOf = (expired: readonly H[]): PurgeBatch => ({
    count: async () => expired.length,
    remove: async () => (expired.length > 0 ? remove(expired) : 0),
  });
  let expired: H[] = [];
  let passed = 0;
  for await (const entry of entries) {
    if (!isUnreadable(entry) && isPurgeable(entry, before)) expired.push(entry);
    if (++passed < MOST_PASSED && expired.length < size()) continue;
    yield batchOf(expired);
    [expired, passed] = [[], 0];
  }
  if (expired.length > 0) yield batchOf(expired);
}
