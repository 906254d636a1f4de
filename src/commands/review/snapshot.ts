// Files a snapshot of one app: only the accounts and things that differ from the last one.
import type { Env } from "../../model/env.ts";
import type { JournalWriter } from "../../model/journal.ts";
import type { Thing } from "../../model/left-behind.ts";
import { chunks } from "../../model/lists.ts";
import { type AccountState, type History, historyOf, isSerial } from "../../model/snapshot.ts";
import type { Stock, Stocked } from "./stock.ts";

const AT_ONCE = 500;

/**
 * Resolves to how many accounts differed. The versions go in by small transactions, so that an offboarding
 * never waits long for the journal, and count only once the snapshot itself is filed.
 */
export async function keepSnapshot(
  { journal }: Env,
  app: string,
  at: number,
  { accounts, read }: Stock,
  things: readonly Thing[],
): Promise<number> {
  let differing = 0;
  const file = async (histories: readonly History[]): Promise<void> => {
    differing += histories.length;
    if (histories.length === 0) return;
    await journal.write(async (writer) => {
      for (const history of histories) await writer.histories.put(app, history.id, history);
    });
  };
  const filed = new Set<Stocked | undefined>();
  for await (const page of journal.histories.pages(app)) {
    await file(page.flatMap((history) => extended(history, at, accounts.get(history.id)) ?? []));
    for (const { id } of page) filed.add(accounts.get(id));
  }
  for (const some of chunks(
    [...accounts.values()].filter((account) => !filed.has(account)),
    AT_ONCE,
  )) {
    await file(some.flatMap((account) => extended(historyOf(account.id, []), at, account) ?? []));
  }

  let lastSerial: number | undefined;
  for (const id of accounts.keys()) if (isSerial(id)) lastSerial = Math.max(lastSerial ?? 0, Number(id));
  await journal.write(async (writer) => {
    await recordFirstSeen(writer, app, at, things);
    await writer.snapshots.put(app, String(at), { app, at, sources: read.map(({ name }) => name), lastSerial });
  });
  return differing;
}

/** Undefined if the account is as its last version has it. */
function extended({ id, versions }: History, at: number, account?: Stocked): History | undefined {
  const state = account && stateOf(account);
  if (JSON.stringify(state) === JSON.stringify(versions.at(-1)?.state)) return undefined;
  return historyOf(id, [...versions, { at, state }]);
}

function stateOf({ id, names, emails, createdAt, enabled, admin, held }: Stocked): AccountState {
  // A store may list the same holdings in another order.
  const sorted = held.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
  return { id, names, emails, createdAt, enabled, admin, held: sorted };
}

async function recordFirstSeen(
  writer: JournalWriter,
  app: string,
  at: number,
  things: readonly Thing[],
): Promise<void> {
  const fresh = new Set(things.map(({ code }) => code));
  for (const { code } of await writer.firstSeen.list(app)) {
    if (!fresh.delete(code)) await writer.firstSeen.drop(app, code);
  }
  for (const code of fresh) await writer.firstSeen.put(app, code, { code, at });
}
