// The interface through which sources use Redis.
import type { Store } from "../../model/app.ts";

export interface RedisEntry {
  readonly key: string;
  /** Undefined when the key holds something other than a string. */
  readonly value: Buffer | undefined;
  /** Milliseconds left. Undefined means that it never expires. */
  readonly ttl: number | undefined;
}

/** One server of a deployment, for commands whose effect stays on it. */
export interface Primary {
  /** Its host and port in a Cluster. Empty where there is no other. */
  readonly name: string;
  call(command: string, ...args: string[]): Promise<unknown>;
}

/** A single server, a Sentinel group or a Cluster, connected on first use. Every failure is a StoreError. */
export interface Keyspace extends Store {
  /** Every key that begins with the literal prefix, from every primary, in pages. A key may come twice. */
  scan(prefix: string): AsyncIterable<string[]>;
  /** The entries that exist. */
  read(keys: readonly string[]): Promise<RedisEntry[]>;
  /** Resolves to how many existed. */
  delete(keys: readonly string[]): Promise<number>;
  /** Deletes each key whose value still has this SHA-1. Resolves to how many went. */
  deleteUnchanged(digests: ReadonlyMap<string, string>): Promise<number>;
  set(key: string, value: string, options?: { ttl?: number }): Promise<void>;
  /** Sends one command to each primary, and resolves to their replies. */
  onPrimaries(command: string, ...args: string[]): Promise<unknown[]>;
  primaries(): Promise<Primary[]>;
  close(): Promise<void>;
}
