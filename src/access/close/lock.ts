import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../model/errors.ts";
import { exclusively, log, type RunningJob, waitAtMost } from "../../model/job.ts";
import type { LedgerEntry } from "../../model/journal.ts";
import { SECOND } from "../../model/time.ts";
import { accountResult } from "../result/summary.ts";
import { lastAdminsAmong } from "../who/guards.ts";
import { isClosed, startedEntry } from "../who/ledger.ts";
import type { AccountTarget } from "../who/target.ts";
import { Revoker } from "./edit.ts";
import type { Search } from "./search.ts";
import { invalidate, sweepUntilClean } from "./sweep.ts";

export interface LockoutOptions {
  readonly settle: number;
  readonly forced: (target: AccountTarget) => boolean;
  /** Is the last-administrator guard still to be passed? */
  readonly guarded: (target: AccountTarget) => boolean;
  /** Called once this app is locked. Slow scans wait for it. */
  readonly allLocked: () => Promise<void>;
}

/** Lets each of several apps wait for the others' locks, but not for a store that is stuck. */
export function lockBarrier(apps: number): () => Promise<void> {
  let waiting = apps;
  let release = (): void => undefined;
  const all = new Promise<void>((resolve) => {
    release = resolve;
  });
  return () => {
    if (--waiting === 0) release();
    return waitAtMost(SECOND, all);
  };
}

/** Closes accounts in one app: intent, lock, sweep, read-back. A Refusal means that nothing has changed in it. */
export async function lockOut(
  job: RunningJob,
  search: Search,
  accounts: readonly AccountTarget[],
  options: LockoutOptions,
): Promise<void> {
  const revoker = new Revoker(job, search);
  const before = accounts.map(({ entry }) => entry);
  const guarded = accounts.filter((target) => target.subject.admin && options.guarded(target));
  const guard = async (): Promise<void> => {
    const refused = await lastAdminsAmong(job, search.app, guarded);
    if (refused.length > 0) throw new Refusal(refused.map(({ message }) => message).join("\n"));
  };
  let finishedBefore = false;
  const lock = async (): Promise<void> => {
    await writeIntent(job, search, accounts, options);
    finishedBefore = accounts.every(({ entry }) => entry?.state === "closed");
    job.progress(search.app.name, "locking");
    try {
      await revoker.lock(guarded.length > 0 ? guard : undefined);
    } catch (error) {
      await withdrawIntent(job, accounts, before);
      throw error;
    }
  };
  await (guarded.length > 0 ? exclusively(job, `admins:${search.app.name}`, lock) : lock());
  await invalidate(search, accounts);
  await options.allLocked();
  await sweepUntilClean(revoker, { settle: options.settle, finishedBefore });

  const changed = accounts.filter(({ entry }) => entry?.state === "started");
  await writeClosed(
    job,
    changed.filter((target) => search.isClean(target)),
  );
  await addToTrail(job, search, changed);
}

/** The app's own audit table is a courtesy: failing to write it leaves the verdict alone. */
export async function addToTrail(job: RunningJob, { app }: Search, targets: readonly AccountTarget[]): Promise<void> {
  for (const { subject, remarks } of targets) {
    if (subject.deleted) continue;
    await app.record?.(subject, job.run.command, { ...job.by, at: job.now() }).catch((error: Error) => {
      remarks.push({ note: `The app's own audit table was not written: ${error.message}` });
    });
  }
}

async function writeIntent(
  job: RunningJob,
  { app }: Search,
  accounts: readonly AccountTarget[],
  { forced }: LockoutOptions,
): Promise<void> {
  await job.journal.write(async (journal) => {
    for (const target of accounts) {
      const earlier = target.entry;
      const entry = startedEntry(app, target, {
        run: job.run.id,
        now: job.now(),
        forced: forced(target),
        lookBackTo: job.lookBackTo,
      });
      target.entry = entry;
      if (isDeepStrictEqual(JSON.parse(JSON.stringify(entry)), earlier)) continue;
      // What an earlier, restored closure left must not come back with this one.
      const left = earlier?.state === "restored" ? await journal.undo.list(entry.key) : [];
      for (const { key, owed } of left) if (!owed) await journal.undo.drop(entry.key, key);
      await journal.entries.put(app.name, entry.key, entry);
      if (isClosed(earlier) && earlier?.mode === entry.mode) continue;
      const data = { mode: entry.mode, account: accountResult(target.subject) };
      await log(journal, job, { event: "account.started", app: app.name, person: target.person, data });
    }
  });
}

async function withdrawIntent(
  job: RunningJob,
  accounts: readonly AccountTarget[],
  before: readonly (LedgerEntry | undefined)[],
): Promise<void> {
  await job.journal.write(async (journal) => {
    for (const [index, { entry, person }] of accounts.entries()) {
      if (!entry) continue;
      const earlier = before[index];
      await (earlier ? journal.entries.put(entry.app, entry.key, earlier) : journal.entries.drop(entry.app, entry.key));
      await log(journal, job, { event: "account.refused", app: entry.app, person, data: { id: entry.account.id } });
    }
  });
}

async function writeClosed(job: RunningJob, targets: readonly AccountTarget[]): Promise<void> {
  if (targets.length === 0) return;
  await job.journal.write(async (journal) => {
    for (const target of targets) {
      if (!target.entry) continue;
      target.entry = { ...target.entry, state: "closed" };
      await journal.entries.put(target.entry.app, target.entry.key, target.entry);
    }
  });
}
