import { allNames, fold } from "../model/account.ts";
import type { App, AppHandle } from "../model/app.ts";
import { messageOf } from "../model/errors.ts";
import type { Exposure } from "../model/holding.ts";
import { type Job, type RunningJob, startRun } from "../model/job.ts";
import type { LedgerEntry, Pending, Person } from "../model/journal.ts";
import type { AccessResult } from "../model/result.ts";
import { iso } from "../model/time.ts";
import { revokedTarget } from "./close/came-back.ts";
import { lockBarrier, lockOut } from "./close/lock.ts";
import { Search } from "./close/search.ts";
import { closeGuard, dropPending } from "./offboard.ts";
import { type AppWork, conclude, record } from "./result/conclude.ts";
import type { Confirm, Preview } from "./result/preview.ts";
import { accountsOf, accountTarget, isClosed, withoutTakenNames } from "./who/ledger.ts";
import { type AppPlan, planApp, planStrictly } from "./who/plan.ts";
import type { Match, Refused } from "./who/resolve.ts";
import type { AccountTarget, Target } from "./who/target.ts";

export interface VerifyOptions {
  readonly fix: boolean;
  readonly settle: number;
  /** Puts the run in the audit log. Fixing always does. */
  readonly record: boolean;
  readonly confirm?: Confirm;
}

/** What the ledger asks of one app. */
interface Duty {
  readonly plan: AppPlan;
  readonly closed: readonly AccountTarget[];
  /** Named by the operator, but not closed in the ledger. They are looked at and never fixed. */
  readonly inUse: readonly AccountTarget[];
  readonly revoked: readonly Target[];
  readonly pending: readonly Pending[];
}

const UNFINISHED: Exposure = {
  code: "unfinished",
  summary: "Closing this account was begun and not finished, so the app may still have it cached.",
  remedy: "Run: sessctl verify --fix",
};

/** Is it still closed? With no people, everything in the ledger. */
export async function verify(
  job: Job,
  handles: readonly AppHandle[],
  people: readonly Person[],
  options: VerifyOptions,
): Promise<AccessResult> {
  const named = people.length > 0 ? await planStrictly(job, handles, people) : undefined;
  const doAll = async (work: (duty: Duty) => Promise<AppWork>): Promise<AccessResult> => {
    const closed = named ? [] : (await job.journal.entries.list()).filter(isClosed);
    const all = handles.map(async (handle, index) =>
      dutyOf(job, handle, named?.[index] ?? (await ledgerPlan(job, handle, closed)), people),
    );
    const works = await Promise.all(all.map(async (duty) => work(await duty)));
    return conclude(await withStrays(job, works, await Promise.all(all)), people);
  };
  const lookAll = (): Promise<AccessResult> => doAll((duty) => look(job, duty));

  if (!options.fix) {
    if (!options.record) return lookAll();
    return record(await startRun(job, "verify", { people: people.map(({ name }) => name) }), await lookAll());
  }
  if (options.confirm) {
    const found = await lookAll();
    const plan: Preview = { apps: found.apps, waiting: [] };
    if (found.verdict !== "closed") await options.confirm(plan);
  }
  const running = await startRun(job, "verify", { people: people.map(({ name }) => name), fix: true });
  const allLocked = lockBarrier(handles.length);
  return record(running, await doAll((duty) => fix(running, duty, options.settle, allLocked)));
}

/** A name that was pending and that no app has turned out to know may be a typing error for somebody who still gets in. */
async function withStrays(job: Job, works: readonly AppWork[], duties: readonly Duty[]): Promise<AppWork[]> {
  const asked = duties.flatMap(({ pending }) => pending);
  if (asked.length === 0) return [...works];
  const waiting = (await job.journal.pending.list()).filter(
    ({ app, person }) => !asked.some((each) => each.app === app && each.person.name === person.name),
  );
  const closed = await job.journal.entries.list();
  const known = new Set([
    ...waiting.map(({ person }) => fold(person.name)),
    ...duties.flatMap(({ plan }) => plan.matches.map(({ person }) => fold(person))),
    ...closed.flatMap(({ person, account }) => [person, ...allNames(account)].map(fold)),
  ]);
  return works.map((work) => {
    const strays = asked.filter(({ app, person }) => app === work.plan.name && !known.has(fold(person.name)));
    const refused = strays.map(({ person: { name }, mode }) => ({
      person: name,
      message: `no account is named "${name}", which was left pending by sessctl ${mode}. Check the spelling; verify --fix says this once and drops the name`,
    }));
    return { ...work, plan: { ...work.plan, refused: [...work.plan.refused, ...refused] } };
  });
}

/** The ledger's closed accounts. An app that has none may still have an account with a closed person's address. */
async function ledgerPlan(job: Job, handle: AppHandle, everywhere: readonly LedgerEntry[]): Promise<AppPlan> {
  const { journal } = job;
  const { name } = handle;
  const entries = everywhere.filter(({ app }) => app === name);
  const others = await Promise.all([
    journal.pending.list(name),
    journal.owedStarts.list(name),
    revokedTarget(job, name),
  ]);
  const nothing = { name, matches: [], refused: [], notes: [] };
  if (everywhere.length === 0 && others.flat().every((each) => each === undefined)) return nothing;
  try {
    job.progress(name, "connecting");
    const app = await handle.open();
    const { known, reused } = await accountsOf(app, entries);
    const matches = [...known].map(([{ person, aliased }, each]): Match => ({ ...each, person, aliased }));
    return { ...nothing, app, matches: await withoutTakenNames(app, matches), notes: [...reused.values()] };
  } catch (error) {
    return { ...nothing, error: messageOf(error) };
  }
}

async function dutyOf(job: Job, handle: AppHandle, plan: AppPlan, people: readonly Person[]): Promise<Duty> {
  const { app } = plan;
  if (!app) return { plan, closed: [], inUse: [], revoked: [], pending: [] };
  const names = new Set(people.map(({ name }) => fold(name)));
  const pending = (await job.journal.pending.list(app.name)).filter(
    ({ person }) => names.size === 0 || names.has(fold(person.name)),
  );
  const late = await resolvePending(job, handle, app, pending);
  const rest = plan.matches.filter(({ subject }) => !late.targets.some((target) => target.subject.id === subject.id));
  const targets = rest.map((match) =>
    accountTarget(app, match, (isClosed(match.entry) && match.entry?.mode) || "offboard"),
  );
  const inUse = targets.filter(({ entry }) => !isClosed(entry));
  for (const target of inUse) target.remarks.push({ note: whyInUse(target) });
  const revoked = people.length === 0 ? await revokedTarget(job, app.name) : undefined;
  return {
    plan: { ...plan, matches: [...rest, ...late.targets], refused: late.refused, error: late.error },
    closed: [...targets.filter(({ entry }) => isClosed(entry)), ...late.targets],
    inUse,
    revoked: revoked ? [revoked] : [],
    pending: late.error
      ? []
      : pending.filter(({ person }) => !late.refused.some((each) => each.person === person.name)),
  };
}

/** Asks an app about the names that it missed, under the guards that applied then. */
async function resolvePending(
  job: Job,
  handle: AppHandle,
  app: App,
  pending: readonly Pending[],
): Promise<{ targets: AccountTarget[]; refused: Refused[]; error?: string }> {
  const targets: AccountTarget[] = [];
  const refused: Refused[] = [];
  for (const force of [false, true]) {
    const own = new Map(pending.filter((each) => each.force === force).map((each) => [each.person.name, each]));
    if (own.size === 0) continue;
    const plan = await planApp(
      job,
      handle,
      [...own.values()].map(({ person }) => person),
      force ? undefined : closeGuard(job),
    );
    if (plan.error) return { targets, refused, error: plan.error };
    refused.push(...plan.refused);
    for (const match of plan.matches) {
      const { mode = "offboard", since = 0 } = own.get(match.person) ?? {};
      // Somebody who took the name afterwards is somebody else.
      if ((match.subject.createdAt ?? 0) <= since) targets.push(accountTarget(app, match, mode));
    }
  }
  return { targets, refused };
}

function whyInUse({ entry }: AccountTarget): string {
  const history = entry
    ? `was closed on ${iso(entry.since).slice(0, 10)} and has been restored`
    : "was never closed by sessctl";
  return `This account ${history}, so --fix leaves it alone. To close it, run sessctl offboard.`;
}

function searchOf(job: Job, { plan, closed, inUse, revoked }: Duty): AppWork {
  const accounts = [...closed, ...inUse];
  const search = plan.app && new Search(job, plan.app, [...accounts, ...revoked]);
  if (plan.error) search?.errors.set("pending", plan.error);
  return { plan, accounts, search };
}

async function look(job: Job, duty: Duty): Promise<AppWork> {
  const work = searchOf(job, duty);
  await work.search?.look();
  for (const { entry, remarks } of duty.closed) if (entry?.state !== "closed") remarks.push(UNFINISHED);
  return work;
}

async function fix(job: RunningJob, duty: Duty, settle: number, allLocked: () => Promise<void>): Promise<AppWork> {
  const { plan, closed, inUse, pending } = duty;
  const { search } = searchOf(job, { ...duty, inUse: [] });
  if (!search) {
    void allLocked();
    return { plan, accounts: [] };
  }
  const forced = ({ entry, person }: AccountTarget): boolean =>
    (isClosed(entry) && entry?.forced === true) || pending.some((each) => each.force && each.person.name === person);
  const unfinished = new Set(closed.filter(({ entry }) => entry?.state !== "closed"));
  await search.attempt("fix", async () => {
    await lockOut(job, search, closed, {
      settle,
      allLocked,
      forced,
      guarded: (who) => unfinished.has(who) && !forced(who),
    });
    if (pending.length > 0)
      await dropPending(
        job,
        plan.name,
        pending.map(({ person }) => person),
        "offboard",
      );
  });
  await search.include(inUse);
  return { plan, accounts: [...closed, ...inUse], search };
}
