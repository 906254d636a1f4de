// The lock step: the intent goes into the ledger, and then the quick edits are made.

import { exclusively, type RunEnv } from "../../model/env.ts";
import { Refusal } from "../../model/errors.ts";
import { lastAdminsAmong } from "../who/guards.ts";
import { type AccountTarget, accountsAmong, isEdited, type Target } from "../who/target.ts";
import { revokeQuick } from "./edit.ts";
import { type AppRun, withPass } from "./pass.ts";
import { markStarted, withdraw } from "./states.ts";
import { invalidate } from "./sweep.ts";

export interface Locked {
  readonly run: AppRun;
  /** An earlier run had finished all of this work. */
  readonly wasFinished: boolean;
}

/** If this throws, nothing has changed in the app. */
export async function lock(env: RunEnv, planned: AppRun): Promise<Locked> {
  const { app } = planned;
  const accounts = accountsAmong(planned.targets).filter(isEdited);
  const guarded = accounts.filter(mayBeLastAdmin);
  const check = async (): Promise<void> => {
    const refused = await lastAdminsAmong(env, app, guarded);
    if (refused.length > 0) throw new Refusal(refused.map(({ message }) => message).join("\n"));
  };
  const work = async (passed?: () => Promise<void>): Promise<Locked> => {
    const begun = await markStarted(env, app, accounts);
    const overruled = new Set<Target>(accounts.filter((target) => !begun.has(target)));
    const run = { ...planned, targets: planned.targets.filter((target) => !overruled.has(target)) };
    const wasFinished = run.targets
      .filter(isEdited)
      .every(({ entry, isRevoked }) => isRevoked || entry?.state === "closed");
    const unfinished = [...begun].filter(([, earlier]) => earlier?.state === "started").map(([target]) => target);
    env.progress(app.name, "locking");
    try {
      const guard = passed && { over: guarded.filter((target) => begun.has(target)), check, passed };
      const pass = await revokeQuick(env, run, { guard, unfinished });
      return { run: withPass(run, pass), wasFinished };
    } catch (error) {
      await withdraw(env, app, begun);
      throw error;
    }
  };
  const locked = await (guarded.length > 0 ? exclusively(env, `admins:${app.name}`, work) : work());
  // The sweep clears the caches again, and reports it if that fails.
  await invalidate(
    app,
    locked.run.targets.filter(({ subject }) => subject),
  );
  return locked;
}

/** A closure that was forced, or once finished, has passed the guard for good. */
function mayBeLastAdmin({ subject, intent, forced, entry }: AccountTarget): boolean {
  const hasPassed = intent === "reopen" || (intent === "keep" && entry?.state === "closed");
  return subject.admin && !forced && !hasPassed;
}
