// Group commit: journal writes that wait at the same time share a transaction, so that fifty apps do not queue for fifty.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { JournalWriter } from "../model/journal.ts";

/** With more, other operators would wait too long for the journal. */
const MOST_TOGETHER = 25;

type Work<T = unknown> = (journal: JournalWriter) => Promise<T>;
type Write = <T>(work: Work<T>) => Promise<T>;

export function grouping(write: Write): Write {
  let open: { works: Work[]; results: Promise<unknown[]> } | undefined;

  async function commit(works: Work[]): Promise<unknown[]> {
    const close = (): void => {
      if (open?.works === works) open = undefined;
    };
    await nextTurn();
    return write(async (journal) => {
      close();
      const results: unknown[] = [];
      for (const work of works) results.push(await work(journal));
      return results;
    }).finally(close);
  }

  return async <T>(work: Work<T>) => {
    if (!open || open.works.length === MOST_TOGETHER) {
      const works: Work[] = [];
      open = { works, results: commit(works) };
    }
    const { works, results } = open;
    const index = works.push(work) - 1;
    return (await results)[index] as T;
  };
}
