// A pre-filter for large tables of encoded sessions: skips groups of rows that hold nothing wanted.
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Cells, Wanted } from "./judge.ts";
import { Pool } from "./pool.ts";

/** A change to one row has its whole group decoded again. */
export const ROWS_IN_GROUP = 32;
export const GROUPS_AT_ONCE = 64;

/** Some rows' cells, and whatever leads back to the rows. */
export interface Group<Rows> {
  readonly cells: Cells;
  readonly rows: Rows;
}

/** Gives the rows of the groups that may hold something wanted, in any order. */
export type Sift = <Rows>(batches: AsyncIterable<Group<Rows>[]>) => AsyncIterable<Rows[]>;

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

async function* sift<Rows>(
  batches: AsyncIterable<Group<Rows>[]>,
  pool: Pool,
  foreign: Set<string>,
): AsyncIterable<Rows[]> {
  const kept: Rows[] = [];
  /** It holds no cells while it waits. They would outlive the young heap, and pile up in the old. */
  const sort = async (sent: readonly { rows: Rows; digest: string }[], answer: Promise<boolean[]>): Promise<void> => {
    const verdicts = await answer;
    for (const [at, { rows, digest }] of sent.entries()) {
      if (verdicts[at]) foreign.add(digest);
      else kept.push(rows);
    }
  };
  const sorting: Promise<void>[] = [];
  try {
    for await (const groups of batches) {
      const fresh = groups
        .map(({ cells, rows }) => ({ cells, rows, digest: hash("sha256", cells, "base64") }))
        .filter(({ digest }) => !foreign.has(digest));
      const sent = fresh.map(({ rows, digest }) => ({ rows, digest }));
      if (sent.length > 0) sorting.push(sort(sent, pool.areForeign(fresh.map(({ cells }) => cells))));
      if (kept.length >= GROUPS_AT_ONCE) yield kept.splice(0);
    }
    await Promise.all(sorting);
    yield kept;
  } finally {
    await pool.close();
  }
}
