// What a contained account held. Removing it destroys the evidence in the app, so the audit log keeps a description.
import type { Journal } from "./journal.ts";
import { uniqueBy } from "./lists.ts";
import type { AccountResult, HoldingResult } from "./result.ts";
import { iso } from "./time.ts";

export const TAKEN_EVENT = "account.held";

/** The data of that event. It is written just before the edit. */
export interface TakenData {
  readonly account: AccountResult;
  readonly holdings: readonly HoldingResult[];
}

export interface Taken extends HoldingResult {
  readonly app: string;
  readonly accountId: string;
  readonly takenAt: string;
  readonly run: string;
}

/** Reads only the entries of the runs of `contain` and `restore` since then. */
export async function takenSince(journal: Journal, since: number): Promise<Taken[]> {
  const runs = (await journal.runs.list()).filter(
    ({ command, startedAt }) => startedAt >= since && (command === "contain" || command === "restore"),
  );
  const all: Taken[] = [];
  for (const { id } of runs) {
    for await (const { event, app = "", at, run, data } of journal.readLog({ run: id })) {
      if (event !== TAKEN_EVENT) continue;
      const { account, holdings } = data as TakenData;
      all.push(...holdings.map((holding) => ({ ...holding, app, accountId: account.id, takenAt: iso(at), run })));
    }
  }
  // An edit that is tried again is logged again.
  return uniqueBy(all, ({ app, accountId, source, fingerprint }) =>
    JSON.stringify([app, accountId, source, fingerprint]),
  );
}
