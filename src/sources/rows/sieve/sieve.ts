// A pre-filter for large tables of encoded sessions: skips groups of rows that hold nothing wanted.
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Cells, Wanted } from "./judge.ts";
import { Pool } from "./pool.ts";

/** A change to one row has its whole group decoded again. */
export const ROWS_IN_GROUP = 32;
export const GROUPS_AT_ONCE = 64;

/** Gives the groups that may hold something wanted, in any order. */
export type Sift = <Group extends { readonly cells: Cells }>(batches: AsyncIterable<Group[]>) => AsyncIterable<Group[]>;

/**
 * Speeds up the search of a table whose owners are inside an encoded column, by dropping the groups of rows that are
 * certainly other people's. Every pass reads every cell, but bytes once found to be foreign are not decoded again.
 */
export class Sieve {
  #wanted: Wanted | undefined;
  /** SHA-256 digests of groups. */
  #foreign = new Set<string>();

  for(wanted: Wanted): Sift {
    if (!isDeepStrictEqual(wanted, this.#wanted)) [this.#wanted, this.#foreign] = [wanted, new Set()];
    const foreign = this.#foreign;
    return (batches) => sift(batches, new Pool(wanted), foreign);
  }
}

async function* sift<Group extends { readonly cells: Cells }>(
  batches: AsyncIterable<Group[]>,
  pool: Pool,
  foreign: Set<string>,
): AsyncIterable<Group[]> {
  const kept: Group[] = [];
  const judge = async (groups: readonly Group[]): Promise<void> => {
    const fresh = groups
      .map((group) => ({ group, digest: hash("sha256", group.cells, "base64") }))
      .filter(({ digest }) => !foreign.has(digest));
    if (fresh.length === 0) return;
    const verdicts = await pool.areForeign(fresh.map(({ group }) => group.cells));
    for (const [at, { group, digest }] of fresh.entries()) {
      if (verdicts[at]) foreign.add(digest);
      else kept.push(group);
    }
  };
  const judging: Promise<void>[] = [];
  try {
    for await (const groups of batches) {
      judging.push(judge(groups));
      if (kept.length >= GROUPS_AT_ONCE) yield kept.splice(0);
    }
    await Promise.all(judging);
    yield kept;
  } finally {
    await pool.close();
  }
}
