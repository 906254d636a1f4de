// `restore`: gives back the enabled flag, the address and the rights that an account had when it was closed.
import { describe, fold } from "../model/account.ts";
import type { App, AppHandle, Source } from "../model/app.ts";
import { messageOf, Refusal } from "../model/errors.ts";
import { isCredential, isNote, type Kind } from "../model/holding.ts";
import { finishRun, type Job, log, type RunningJob, retrying, startRun } from "../model/job.ts";
import type { JournalWriter, LedgerEntry, Person, Undo } from "../model/journal.ts";
import type { AccountResult, AppResult } from "../model/result.ts";
import { iso, SECOND } from "../model/time.ts";
import { closeAll } from "./close/close.ts";
import { addToTrail } from "./close/finish.ts";
import { attempt, workOn } from "./close/pass.ts";
import { dropPending } from "./close/pending.ts";
import { refuseIfDecidedSince, whileRestoring } from "./close/states.ts";
import { invalidate } from "./close/sweep.ts";
import type { Confirm } from "./result/preview.ts";
import { accountChecks, runChecks } from "./result/review.ts";
import { accountResult } from "./result/summary.ts";
import { judgeSight } from "./result/verdict.ts";
import { accountTarget, isClosed, mayBeNamesake } from "./who/ledger.ts";
import { type AppPlan, planStrictly } from "./who/plan.ts";
import type { AccountTarget } from "./who/target.ts";

export interface RestoreOptions {
  /** False leaves roles and memberships withdrawn. */
  readonly rights: boolean;
  /** The labels of the provider links to give back. An only link comes back unasked. */
  readonly relink?: readonly string[];
  readonly force: boolean;
  readonly settle?: number;
  readonly dryRun: boolean;
  readonly confirm?: Confirm<RestoreResult>;
}

export interface ItemResult {
  readonly source: string;
  readonly kind?: Kind;
  readonly label?: string;
  /** "planned" in a dry run, "withheld" under `--no-rights`, or if it turned up after the closure. */
  status: "planned" | "restored" | "withheld" | "failed";
  cause?: string;
}

export interface RestoredAccount {
  readonly app: string;
  readonly account: AccountResult;
  /** Read back afterwards. */
  readonly enabled: boolean;
  readonly items: readonly ItemResult[];
  /** Credentials that had come back, and were revoked again first. */
  readonly swept: number;
  readonly newPassword: string;
  readonly notes: readonly string[];
}

export interface RestoreResult {
  readonly run?: string;
  readonly dryRun?: boolean;
  readonly person: string;
  readonly accounts: readonly RestoredAccount[];
  readonly errors: readonly { readonly app: string; readonly message: string }[];
}

/** One account to restore, with its entry as it was when the restore was planned. */
interface Reopening {
  readonly app: App;
  readonly target: AccountTarget;
  readonly entry: LedgerEntry;
}

interface Item {
  readonly undo: Undo;
  readonly source?: Source;
  readonly result: ItemResult;
}

export async function restore(
  job: Job,
  handles: readonly AppHandle[],
  person: Person,
  options: RestoreOptions,
): Promise<RestoreResult> {
  const { rights, force, settle } = options;
  const plannedAt = job.now();
  const plans = await planStrictly(job, handles, [person], "as-closed");
  const errors = plans.flatMap(({ name, error }) => (error === undefined ? [] : { app: name, message: error }));
  const reopenings = plans.flatMap(reopeningsIn);
  const pending = (await Promise.all(handles.map(({ name }) => job.journal.pending.list(name)))).flat();
  const isPending = pending.some((each) => fold(each.person.name) === fold(person.name));
  if (reopenings.length + errors.length === 0 && !isPending) {
    throw new Refusal(`the ledger has no closed account of "${person.name}", so there is nothing to restore`);
  }
  const closed = reopenings.filter(({ entry }) => isClosed(entry));
  if (!force) await Promise.all(closed.map((each) => refuseRevival(job, each)));
  const planned = reopenings.map(async (each) => accountOf(each, await itemsOf(job, each, options), rights));
  const result = { person: person.name, accounts: await Promise.all(planned), errors };
  if (options.dryRun) return { ...result, dryRun: true };
  await options.confirm?.(result);
  for (const { entry } of reopenings) await refuseIfDecidedSince(job.journal, entry);

  const running = await startRun(job, "restore", { people: [person.name], rights, force });
  const names = [person, ...reopenings.map(({ entry }) => ({ name: entry.person }))];
  for (const { name } of handles) await dropPending(job, name, names, "offboard", plannedAt);
  // Enabling an account would revive whatever a backup or a slow request has put back since it was closed.
  // Once restoring has begun, what it holds may be new and rightful, so only closed accounts are swept.
  const works = plans.map(async (plan) =>
    workOn(plan, (app) => closed.filter((each) => each.app === app).map(({ target }) => target)),
  );
  const swept = await closeAll(running, works, { people: [], settle });
  const accounts = reopenings.map(async (each) => {
    const sweep = swept.apps.find(({ app }) => app === each.app.name);
    const { account, failures } = await reopen(running, each, sweep, options);
    errors.push(...failures.map((message) => ({ app: each.app.name, message })));
    return account;
  });
  const finished = { ...result, accounts: await Promise.all(accounts), run: running.run.id };
  await finishRun(running, finished);
  return finished;
}

function reopeningsIn({ app, matches }: AppPlan): Reopening[] {
  return matches.flatMap((match) => {
    const { entry, subject } = match;
    if (!app || !entry) return [];
    if (subject.deleted) {
      throw new Refusal(`${describe(subject)} has been deleted from ${app.name}; leave that app out with --app`);
    }
    if (mayBeNamesake(app, match)) {
      throw new Refusal(
        `${describe(subject)} in ${app.name} works without the mark that sessctl left on it, so it may be somebody new; leave that app out with --app`,
      );
    }
    const closing = accountTarget(app, match, entry.mode);
    const isRight = (source: Source): boolean => source.kind === "grant" && !source.enables;
    // Rights that have turned up since the closure go too: the account gets back what it had, and never more.
    const takes = (source: Source): boolean => isCredential(source.kind) || (isRight(source) && closing.takes(source));
    return { app, entry, target: { ...closing, intent: "reopen", takes } };
  });
}

async function refuseRevival(job: Job, { app, target }: Reopening): Promise<void> {
  const { remarks, errors } = await runChecks(accountChecks(job, app, [target]));
  if (errors.length > 0) throw new Refusal(`cannot tell whether restoring in ${app.name} is safe: ${errors[0]}`);
  for (const { note, revivesUntil = 0 } of remarks.get(target)?.filter(isNote) ?? []) {
    if (revivesUntil <= job.now()) continue;
    const advice = Number.isFinite(revivesUntil)
      ? `Wait until ${iso(revivesUntil)}, or add --force`
      : "Waiting does not end it. Once it is dealt with, add --force";
    throw new Refusal(`restoring ${describe(target.subject)} in ${app.name} would revive a way in. ${note} ${advice}`);
  }
}

/** In the reverse of the order in which they were taken, with the enabled flag last. */
async function itemsOf(job: Job, { app, entry }: Reopening, { rights, relink }: RestoreOptions): Promise<Item[]> {
  const rank = ({ source }: Item): number => (source?.enables ? 2 : -app.sources.indexOf(source as Source));
  const all = await job.journal.undo.list(entry.key);
  const sourceOf = (undo: Undo): Source | undefined => app.sources.find(({ name }) => name === undo.source);
  const links = all.filter((undo) => isLink(sourceOf(undo)) && !undo.late);
  // Of several links, one may be a thief's.
  const isChosen = ({ label = "" }: Undo): boolean =>
    relink?.includes(label) ?? (links.length === 1 && isClosed(entry));
  const items = all.map((undo): Item => {
    const source = sourceOf(undo);
    const isRight = source?.kind !== "address" && !source?.enables;
    const isDue = isLink(source) ? isChosen(undo) : rights || !isRight;
    const status = isDue && !undo.late ? "planned" : "withheld";
    return { undo, source, result: { source: undo.source, kind: source?.kind, label: undo.label, status } };
  });
  return items.sort((a, b) => rank(a) - rank(b));
}

/** The one kind of credential that can come back: it holds no secret, and the app has no other way to sign in. */
function isLink(source: Source | undefined): boolean {
  return source !== undefined && isCredential(source.kind);
}

function accountOf(
  { app, entry, target: { subject } }: Reopening,
  items: readonly Item[],
  rights: boolean,
): RestoredAccount {
  const notes: string[] = [];
  const canEnable = items.some(({ undo, source }) => !undo.late && (source?.enables || source?.kind === "address"));
  if (entry.state === "restored") notes.push("This account has been restored before.");
  else if (!subject.enabled && !canEnable) {
    notes.push("It was already disabled before sessctl closed it, so it stays disabled. Enable it in the app.");
  }
  const late = items
    .filter(({ undo }) => undo.late)
    .map(({ undo: { source, label } }) => (label ? `${source} (${label})` : source));
  if (late.length > 0) {
    notes.push(
      `These turned up after the account was closed, and are not given back: ${late.join(", ")}. Grant in the app what is due.`,
    );
  }
  if (items.some(({ undo, source, result }) => isLink(source) && !undo.late && result.status === "withheld")) {
    notes.push("A provider link may be somebody else's. To give back one that is theirs, add --relink and its name.");
  }
  if (!rights && entry.mode === "contain") notes.push("It was contained, not offboarded, so it never lost its rights.");
  return {
    app: app.name,
    account: accountResult(subject),
    enabled: subject.enabled,
    items: items.map(({ result }) => result),
    swept: 0,
    newPassword: app.newPassword,
    notes,
  };
}

async function reopen(
  job: RunningJob,
  reopening: Reopening,
  sweep: AppResult | undefined,
  options: RestoreOptions,
): Promise<{ account: RestoredAccount; failures: string[] }> {
  const { rights, force } = options;
  const { app, entry, target } = reopening;
  const { subject } = target;
  const steps = sweep?.targets.find(({ account }) => account?.id === subject.id)?.steps ?? [];
  const swept = steps.filter(({ kind }) => isCredential(kind)).reduce((sum, { removed }) => sum + removed, 0);
  const items = await itemsOf(job, reopening, options);
  let account = { ...accountOf(reopening, items, rights), swept };
  const failures = [...(sweep?.errors ?? [])];
  const isBlind = judgeSight(failures, force ? [] : (sweep?.unreadable ?? [])).verdict === "unknown";
  if (isClosed(entry) && (isBlind || steps.some(({ remaining }) => remaining !== 0))) {
    const why = `not restored: an old credential may remain, and enabling the account would revive it. See sessctl verify ${target.person}`;
    return { account, failures: [...failures, why] };
  }

  const errors = await attempt(() =>
    whileRestoring(job, app, entry, {
      first: (journal, current) => keepRevoked(journal, job, current),
      async giveBack() {
        await putBack(reopening, items);
        failures.push(...(await invalidate(app, [target])));
        account = { ...account, enabled: (await app.accounts.withIds([subject.id]))[0]?.enabled ?? false };
      },
      async last(journal) {
        await forgetClosure(journal, entry, items);
        await log(journal, job, { event: "account.restored", app: app.name, person: target.person, data: account });
      },
    }),
  );
  const hasChanged = entry.state !== "restored" || items.some(({ result }) => result.status === "restored");
  const notes = hasChanged && errors.length === 0 ? await addToTrail(job, app, subject) : [];
  return {
    account: { ...account, notes: [...account.notes, ...notes.map(({ note }) => note)] },
    failures: [...failures, ...errors],
  };
}

/** What the account held until it was closed stays revoked, even where only an older backup has it. */
async function keepRevoked(journal: JournalWriter, { run }: RunningJob, entry: LedgerEntry): Promise<void> {
  if (!isClosed(entry)) return;
  const { app, account } = entry;
  const key = `${run.id}/${account.id}`;
  const before = Math.floor(entry.revokedAt / SECOND) * SECOND;
  await journal.revocations.put(app, key, {
    key,
    app,
    account,
    except: [],
    kinds: ["token", "session"],
    before,
    run: run.id,
  });
}

async function putBack({ app, target: { subject } }: Reopening, items: readonly Item[]): Promise<void> {
  const having = (status: ItemResult["status"]): Item[] => items.filter(({ result }) => result.status === status);
  const putOne = async ({ undo, source, result }: Item): Promise<void> => {
    try {
      if (!source?.restore) throw new Error(`the config has no source "${undo.source}" to put it back in`);
      await retrying(() => source.store.transaction(async () => source.restore?.(subject, undo.value)));
      Object.assign(result, { status: "restored", cause: undefined });
    } catch (error) {
      Object.assign(result, { status: "failed", cause: messageOf(error) });
    }
  };
  for (const item of having("planned")) await putOne(item);
  // A grant that hangs on another can come back only after it, so what failed gets a second turn.
  for (const item of having("failed")) await putOne(item);
  if (having("restored").some(({ source }) => source?.kind === "grant")) await app.rightsChanged?.([subject]);
}

async function forgetClosure(journal: JournalWriter, entry: LedgerEntry, items: readonly Item[]): Promise<void> {
  const { key } = entry;
  for (const { undo, source, result } of items) {
    const hasRelinked = isLink(source) && result.status === "restored";
    if (hasRelinked) await journal.dropRevoked(entry.app, undo.key.slice(undo.source.length + 1));
    const owed = result.status === "failed" && source?.kind !== "address";
    await (result.status === "restored"
      ? journal.undo.drop(key, undo.key)
      : journal.undo.put(key, undo.key, { ...undo, owed }));
  }
  await journal.remarks.drop(key);
}
