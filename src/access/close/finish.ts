// The end of the sweep: reads each account's own row back, and tells the ledger and the app's audit table.
import { type Account, allNames, describe, type Subject } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { RunEnv } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import type { Exposure, Note, Remark } from "../../model/holding.ts";
import { isClosed } from "../who/ledger.ts";
import { type AccountTarget, staysClosed, type Target } from "../who/target.ts";
import { type AppRun, attempt, errorsOf, withPass } from "./pass.ts";
import { markClosed, type ReadBack } from "./states.ts";
import { talliesOf } from "./tally.ts";

export async function finish(env: RunEnv, swept: AppRun): Promise<AppRun> {
  const { app } = swept;
  const { rows, doubts } = await readOwnRows(swept);
  const hasFailed = errorsOf(swept).length > 0;
  const readBacks = swept.targets.filter(staysClosed).map((target): ReadBack => {
    const tallies = talliesOf(swept, target);
    const empty = doubts.has(target) ? [] : tallies.filter(({ remaining }) => remaining === 0);
    const isClean = !hasFailed && !doubts.has(target) && empty.length === tallies.length;
    return { target, emptied: empty.map(({ source }) => source.name), isClean, row: rows.get(target.subject.id) };
  });
  const changed = readBacks.map(({ target }) => target).filter(({ entry }) => entry?.state === "started");
  const errors = [...doubts.values(), ...(await attempt(() => markClosed(env, app, readBacks)))];
  const remarks = new Map<Target, Remark[]>();
  for (const target of changed) {
    const by = { ...env.by, ticket: env.tickets?.get(target.person) ?? env.by.ticket };
    remarks.set(target, await addToTrail({ ...env, by }, app, target.subject));
  }
  for (const { target } of readBacks) if (!isClosed(target.entry)) remarks.set(target, [restoredMeanwhile(target)]);
  return withPass(swept, { scans: [], errors, remarks });
}

function restoredMeanwhile({ entry }: AccountTarget): Exposure {
  return {
    code: "restored-meanwhile",
    summary: `Run ${entry?.decidedIn} restored this account while it was being closed, and the later decision stands.`,
    remedy: "If that was a mistake, run this command again.",
  };
}

/**
 * A query that matches nothing looks just like an account that holds nothing. So the account's own row must be found
 * by its id, and seen to be disabled where the app has a flag for that.
 */
export async function readOwnRows(
  run: AppRun,
): Promise<{ rows: Map<string, Account>; doubts: Map<AccountTarget, string> }> {
  const { accounts } = run.app;
  const targets = run.targets.filter(staysClosed).filter(({ entry }) => isClosed(entry));
  try {
    const ids = targets.filter(({ subject }) => !subject.deleted).map(({ subject }) => subject.id);
    const names = targets.filter(({ subject }) => subject.deleted).flatMap(({ subject }) => allNames(subject));
    const rows = byId(ids.length > 0 ? await accounts.withIds(ids) : []);
    const byName = byId(names.length > 0 ? await accounts.find(names, { ignoreCase: false }) : []);
    const doubts = new Map<AccountTarget, string>();
    for (const target of targets) {
      const { subject } = target;
      const isMissed = subject.deleted ? byName.has(subject.id) : !rows.has(subject.id);
      const isUnexplained = (): boolean =>
        !rows.get(subject.id)?.hasNoFlag &&
        talliesOf(run, target).some(({ source, remaining }) => source.enables && remaining === 0);
      if (isMissed)
        doubts.set(target, `${describe(subject)} cannot be found by its id, so the edits may have missed it`);
      else if (rows.get(subject.id)?.enabled && isUnexplained()) {
        doubts.set(target, `${describe(subject)} is still enabled, so the edits have missed it`);
      }
    }
    return { rows, doubts };
  } catch (error) {
    return { rows: new Map(), doubts: new Map(targets.map((target) => [target, messageOf(error)])) };
  }
}

function byId(accounts: readonly Account[]): Map<string, Account> {
  return new Map(accounts.map((account) => [account.id, account]));
}

/** The app's own audit table is a courtesy: a failure to write it gives a note, and leaves the verdict alone. */
export async function addToTrail(env: RunEnv, app: App, subject: Subject): Promise<Note[]> {
  if (subject.deleted) return [];
  const errors = await attempt(() => app.record?.(subject, env.run.command, { ...env.by, at: env.now() }));
  return errors.map((error) => ({ note: `The app's own audit table was not written: ${error}` }));
}
