// The lock step: the intent goes into the ledger, and then the quick edits are made.
import { Refusal } from "../../model/errors.ts";
import { exclusively, type RunningJob } from "../../model/job.ts";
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
export async function lock(job: RunningJob, planned: AppRun): Promise<Locked> {
  const { app } = planned;
  const accounts = accountsAmong(planned.targets).filter(isEdited);
  const guarded = accounts.filter(mayBeLastAdmin);
  const guard = async (): Promise<void> => {
    const refused = await lastAdminsAmong(job, app, guarded);
    if (refused.length > 0) throw new Refusal(refused.map(({ message }) => message).join("\n"));
  };
  const work = async (): Promise<Locked> => {
    const begun = await markStarted(job, app, accounts);
    const overruled = new Set<Target>(accounts.filter((target) => !begun.has(target)));
    const run = { ...planned, targets: planned.targets.filter((target) => !overruled.has(target)) };
    const wasFinished = run.targets
      .filter(isEdited)
      .every(({ entry, isRevoked }) => isRevoked || entry?.state === "closed");
    const unfinished = [...begun].filter(([, earlier]) => earlier?.state === "started").map(([target]) => target);
    job.progress(app.name, "locking");
    try {
      const pass = await revokeQuick(job, run, { guard: guarded.length > 0 ? guard : undefined, unfinished });
      return { run: withPass(run, pass), wasFinished };
    } catch (error) {
      await withdraw(job, app, begun);
      throw error;
    }
  };
  const locked = await (guarded.length > 0 ? exclusively(job, `admins:${app.name}`, work) : work());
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
