import { describe, fold } from "../model/account.ts";
import type { App, AppHandle, Source } from "../model/app.ts";
import { messageOf, Refusal } from "../model/errors.ts";
import { isCredential, isNote, type Kind } from "../model/holding.ts";
import { finishRun, type Job, log, type RunningJob, retrying, startRun } from "../model/job.ts";
import type { LedgerEntry, Person, Undo } from "../model/journal.ts";
import type { AccountResult } from "../model/result.ts";
import { iso, SECOND } from "../model/time.ts";
import { Revoker } from "./close/edit.ts";
import { addToTrail } from "./close/lock.ts";
import { Search } from "./close/search.ts";
import { invalidate, sweepUntilClean } from "./close/sweep.ts";
import { dropPending } from "./offboard.ts";
import { review } from "./result/exposures.ts";
import type { Confirm } from "./result/preview.ts";
import { accountResult } from "./result/summary.ts";
import { judgeSight } from "./result/verdict.ts";
import { accountTarget, isClosed } from "./who/ledger.ts";
import { type AppPlan, planStrictly } from "./who/plan.ts";
import type { AccountTarget } from "./who/target.ts";

export interface RestoreOptions {
  /** False leaves roles and memberships withdrawn. */
  readonly rights: boolean;
  readonly force: boolean;
  readonly settle: number;
  readonly dryRun: boolean;
  readonly confirm?: Confirm<RestoreResult>;
}

export interface ItemResult {
  readonly source: string;
  readonly kind?: Kind;
  readonly label?: string;
  /** "planned" in a dry run, "withheld" under `--no-rights`. */
  status: "planned" | "restored" | "withheld" | "failed";
  cause?: string;
}

export interface RestoredAccount {
  readonly app: string;
  readonly account: AccountResult;
  /** Read back afterwards. */
  enabled: boolean;
  readonly items: readonly ItemResult[];
  /** Credentials that had come back, and were revoked again first. */
  swept: number;
  readonly newPassword: string;
  readonly notes: string[];
}

export interface RestoreResult {
  readonly run?: string;
  readonly dryRun?: boolean;
  readonly person: string;
  readonly accounts: readonly RestoredAccount[];
  readonly errors: readonly { readonly app: string; readonly message: string }[];
}

interface Task {
  readonly search: Search;
  readonly target: AccountTarget;
  readonly entry: LedgerEntry;
  readonly items: readonly (readonly [Undo, Source | undefined, ItemResult])[];
  readonly result: RestoredAccount;
}

/** Gives back the enabled flag, the address and the rights. Credentials never come back. */
export async function restore(
  job: Job,
  handles: readonly AppHandle[],
  person: Person,
  options: RestoreOptions,
): Promise<RestoreResult> {
  const plans = await planStrictly(job, handles, [person]);
  const errors = plans.flatMap(({ name, error }) => (error === undefined ? [] : { app: name, message: error }));
  const tasks = (await Promise.all(plans.map((plan) => tasksIn(job, plan, options)))).flat();
  const pending = (await Promise.all(handles.map(({ name }) => job.journal.pending.list(name)))).flat();
  if (tasks.length + errors.length === 0 && !pending.some((each) => fold(each.person.name) === fold(person.name))) {
    throw new Refusal(`the ledger has no closed account of "${person.name}", so there is nothing to restore`);
  }
  const result = { person: person.name, accounts: tasks.map((task) => task.result), errors };
  if (options.dryRun) return { ...result, dryRun: true };
  await options.confirm?.(result);

  const running = await startRun(job, "restore", {
    people: [person.name],
    rights: options.rights,
    force: options.force,
  });
  const names = [person, ...tasks.map(({ entry }) => ({ name: entry.person }))];
  for (const { name } of handles) await dropPending(job, name, names, "offboard");
  await Promise.all(
    tasks.map(async (task) => {
      const { search } = task;
      await search.attempt("restore", async () => {
        await sweepFirst(running, task, options);
        await giveBack(running, task);
      });
      errors.push(...search.errorMessages().map((message) => ({ app: search.app.name, message })));
    }),
  );
  const finished = { ...result, run: running.run.id };
  await finishRun(running, finished);
  return finished;
}

async function tasksIn(job: Job, { app, matches }: AppPlan, options: RestoreOptions): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const match of matches) {
    const { entry, subject } = match;
    if (!app || !entry) continue;
    if (subject.deleted)
      throw new Refusal(`${describe(subject)} has been deleted from ${app.name}; leave that app out with --app`);
    const target: AccountTarget = { ...accountTarget(app, match, entry.mode), takes: ({ kind }) => isCredential(kind) };
    const search = new Search(job, app, [target]);
    if (isClosed(entry) && !options.force) await refuseRevival(search, target);
    const items = itemsOf(app, await job.journal.undo.list(entry.key), options);
    const result = {
      app: app.name,
      account: accountResult(subject),
      enabled: subject.enabled,
      items: items.map(([, , item]) => item),
      swept: 0,
      newPassword: app.newPassword,
      notes: notesOn(entry, subject.enabled, items, options),
    };
    tasks.push({ search, target, entry, items, result });
  }
  return tasks;
}

/** In the reverse of the order in which they were taken, with the enabled flag last. */
function itemsOf(app: App, undo: readonly Undo[], { rights }: RestoreOptions): Task["items"] {
  const rank = (source?: Source): number => (source?.enables ? 2 : -app.sources.indexOf(source as Source));
  return undo
    .map((each): Task["items"][number] => {
      const source = app.sources.find(({ name }) => name === each.source);
      const withheld = !rights && source?.kind !== "address" && !source?.enables;
      return [
        each,
        source,
        { source: each.source, kind: source?.kind, label: each.label, status: withheld ? "withheld" : "planned" },
      ];
    })
    .sort(([, a], [, b]) => rank(a) - rank(b));
}

function notesOn(entry: LedgerEntry, enabled: boolean, items: Task["items"], { rights }: RestoreOptions): string[] {
  const notes: string[] = [];
  if (entry.state === "restored") notes.push("This account has been restored before.");
  else if (!enabled && !items.some(([, source]) => source?.enables || source?.kind === "address")) {
    notes.push("It was already disabled before sessctl closed it, so it stays disabled. Enable it in the app.");
  }
  const late = items.flatMap(([{ late, source, label }, , { status }]) =>
    late && status === "planned" ? `${source}${label ? ` (${label})` : ""}` : [],
  );
  if (late.length > 0)
    notes.push(
      `Taken by a later run than the one that closed the account: ${late.join(", ")}. Check that these are due.`,
    );
  if (!rights && entry.mode === "contain") notes.push("It was contained, not offboarded, so it never lost its rights.");
  return notes;
}

async function refuseRevival(search: Search, target: AccountTarget): Promise<void> {
  await review(search, [target]);
  const [error] = search.errorMessages();
  if (error !== undefined) throw new Refusal(`cannot tell whether restoring in ${search.app.name} is safe: ${error}`);
  for (const remark of target.remarks.splice(0)) {
    if (!isNote(remark) || (remark.revivesUntil ?? 0) <= search.job.now()) continue;
    const advice = Number.isFinite(remark.revivesUntil)
      ? `Wait until ${iso(remark.revivesUntil)}, or add --force`
      : "Waiting does not end it. Once it is dealt with, add --force";
    throw new Refusal(
      `restoring ${describe(target.subject)} in ${search.app.name} would revive a way in. ${remark.note} ${advice}`,
    );
  }
}

/** Enabling the account would revive whatever a backup or a slow request has put back since. */
async function sweepFirst(
  job: RunningJob,
  { search, target, entry, result }: Task,
  options: RestoreOptions,
): Promise<void> {
  // Once restoring has begun, what the account holds may be new and rightful.
  if (!isClosed(entry)) return;
  const revoker = new Revoker(job, search);
  await revoker.lock();
  await sweepUntilClean(revoker, { settle: options.settle, finishedBefore: entry.state === "closed" });
  result.swept = [...search.tallies(target).values()].reduce((sum, { removed }) => sum + removed, 0);
  const blind = judgeSight([], [...search.unreadable.values()]).verdict === "unknown";
  if (!search.isClean(target) || (blind && !options.force)) {
    throw new Error(
      `not restored: an old credential may remain, and enabling the account would revive it. See sessctl verify ${target.person}`,
    );
  }
}

async function giveBack(job: RunningJob, { search, target, entry, items, result }: Task): Promise<void> {
  const { app } = search;
  const { subject } = target;
  if (isClosed(entry)) {
    const before = Math.floor((target.entry ?? entry).revokedAt / SECOND) * SECOND;
    const rule = {
      key: `${job.run.id}/${subject.id}`,
      app: app.name,
      account: entry.account,
      except: [],
      before,
      run: job.run.id,
    };
    await job.journal.write(async (journal) => {
      await journal.entries.put(app.name, entry.key, { ...entry, state: "restoring" });
      await journal.revocations.put(app.name, rule.key, { ...rule, kinds: ["token", "session"] });
    });
  }
  // A grant that hangs on another can come back only after it, so what fails gets a second turn.
  for (const [undo, source, item] of [...items, ...items]) {
    if (item.status === "withheld" || item.status === "restored") continue;
    try {
      if (!source?.restore) throw new Error(`the config has no source "${undo.source}" to put it back in`);
      await retrying(() => source.store.transaction(async () => source.restore?.(subject, undo.value)));
      item.status = "restored";
      item.cause = undefined;
    } catch (error) {
      item.status = "failed";
      item.cause = messageOf(error);
    }
  }
  const restored = items.filter(([, , { status }]) => status === "restored");
  if (restored.some(([, source]) => source?.kind === "grant")) await app.rightsChanged?.([subject]);
  await invalidate(search);
  result.enabled = (await app.accounts.withIds([subject.id]))[0]?.enabled ?? false;
  await job.journal.write(async (journal) => {
    for (const [{ key }] of restored) await journal.undo.drop(entry.key, key);
    for (const [undo, source, { status }] of items) {
      if (status === "restored") continue;
      await journal.undo.put(entry.key, undo.key, { ...undo, owed: status === "failed" && source?.kind !== "address" });
    }
    await journal.remarks.drop(entry.key);
    await journal.entries.put(app.name, entry.key, { ...entry, state: "restored" });
    // An exposure that was accepted for this closure must be looked at again in the next.
    for (const { id } of await journal.acceptances.list(app.name)) {
      if (id.endsWith(`/${subject.id}`)) await journal.acceptances.drop(app.name, id);
    }
    await log(journal, job, { event: "account.restored", app: app.name, person: target.person, data: result });
  });
  if (entry.state !== "restored" || restored.length > 0) await addToTrail(job, search, [target]);
  result.notes.push(...target.remarks.filter(isNote).map(({ note }) => note));
}
