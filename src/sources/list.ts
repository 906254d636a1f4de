// A source over a store that can only be asked for a list: a command, a directory, or a server's own catalogue.
import type { Subject } from "../model/account.ts";
import { asksFor, type Query, type Source } from "../model/app.ts";
import type { Holding, Json } from "../model/holding.ts";
import { Secret } from "../model/secret.ts";

/** One entry of the list. Add whatever `remove` needs to find it again. */
export interface Listed extends Omit<Holding, "owners" | "key"> {
  /** The id of its account. Missing for an anonymous entry. */
  readonly owner?: string;
  /** Tells it from its owner's other entries. It may be a secret: only its fingerprint is shown or journaled. */
  readonly key: string;
}

export interface ListMapping<T extends Listed> extends Omit<Source, "slow" | "scan" | "revoke" | "restore" | "purge"> {
  /** False unless given. */
  readonly slow?: boolean;
  /** May give more than the query asks for. Throws if the store cannot be read. */
  list(query: Query): Promise<Iterable<T>> | AsyncIterable<T>;
  /** Never called with an empty list. Safe to repeat. */
  remove(entries: readonly T[]): Promise<void>;
  /** Gets an entry's `undo`. Safe to repeat. */
  putBack?(who: Subject, undo: Json): Promise<void>;
}

export function listSource<T extends Listed>(mapping: ListMapping<T>): Source<Holding & { readonly listed: T }> {
  const { list, remove, putBack, slow = false, ...traits } = mapping;
  return {
    ...traits,
    slow,
    async *scan(query) {
      for await (const listed of await list(query)) {
        const { owner, key, ...rest } = listed;
        const owners = owner === undefined ? [] : [{ by: "id", value: owner } as const];
        if (asksFor(query, owners)) yield { ...rest, owners, key: new Secret(`${owner ?? ""} ${key}`), listed };
      }
    },
    async revoke(batch) {
      if (batch.length > 0) await remove(batch.map(({ listed }) => listed));
    },
    restore: putBack,
  };
}
