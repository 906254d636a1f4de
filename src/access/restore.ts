// `restore`: gives back the enabled flag, the address and the rights that an account had when it was closed.

import { describe, fold } from "../model/account.ts";
import type { AppHandle, Source } from "../model/app.ts";
import { type Env, finishRun, log, type RunEnv, retrying, startRun } from "../model/env.ts";
import { messageOf, Refusal } from "../model/errors.ts";
import { isCredential, isNote } from "../model/holding.ts";
import type { JournalWriter, LedgerEntry, Undo } from "../model/journal.ts";
import { groupBy, unique } from "../model/lists.ts";
import type { AppResult, HoldingResult } from "../model/result.ts";
import { iso, SECOND } from "../model/time.ts";
import { closeAll } from "./close/close.ts";
import { addToTrail } from "./close/finish.ts";
import { attempt, workOn } from "./close/pass.ts";
import { dropPending } from "./close/pending.ts";
import { refuseIfDecidedSince, whileRestoring } from "./close/states.ts";
import { invalidate } from "./close/sweep.ts";
import { type AddressOptions, needsAddress, withAddresses } from "./reopen/address.ts";
import { planRestore, type Reopening, type Whom } from "./reopen/plan.ts";
import { factorsOf } from "./result/factors.ts";
import type { Confirm } from "./result/preview.ts";
import { accountChecks, runChecks } from "./result/review.ts";
import { accountResult } from "./result/summary.ts";
import { judgeCoverage } from "./result/verdict.ts";
import type { FactorResult, ItemResult, RestoredAccount, RestoreResult } from "./results.ts";
import { isClosed } from "./who/ledger.ts";

export interface RestoreOptions extends AddressOptions {
  /** False leaves roles and memberships withdrawn. */
  readonly rights: boolean;
  /** The labels of the provider links to give back. An only link comes back unasked. */
  readonly relink?: readonly string[];
  /** After `contain`, second factors and further addresses go unless this is set. */
  readonly keepFactors?: boolean;
  readonly force: boolean;
  readonly settle?: number;
  readonly confirm?: Confirm<RestoreResult>;
}

interface Planned extends Reopening {
  readonly account: RestoredAccount;
}

interface Item {
  readonly undo: Undo;
  readonly source?: Source;
  readonly result: ItemResult;
}

export async function restore(
  env: Env,
  handles: readonly AppHandle[],
  whom: Whom,
  options: RestoreOptions,
): Promise<RestoreResult> {
  const { rights, force, settle, keepFactors = false } = options;
  const plannedAt = env.now();
  const { people, plans, left, ...plan } = await planRestore(env, handles, whom, keepFactors);
  const errors = plans.flatMap(({ name, error }) => (error === undefined ? [] : { app: name, message: error }));
  const closed = plan.reopenings.filter(({ entry }) => isClosed(entry));
  if (!force) for (const each of closed) await refuseRevival(env, each);
  const reopenings = await withAddresses(plan.reopenings, "people" in whom, options);
  const planned = await inEachApp(reopenings, (own) => planIn(env, own, options));
  const names = people.map(({ name }) => name);
  const result = {
    person: names.join(", "),
    people: names,
    accounts: planned.map(({ account }) => account),
    left: left.length > 0 ? left : undefined,
    errors,
  };
  if (options.dryRun) return { ...result, dryRun: true };
  await options.confirm?.(result);
  for (const { entry } of reopenings) await refuseIfDecidedSince(env.journal, entry);

  const undoes = "run" in whom ? whom.run : undefined;
  const running = await startRun(env, "restore", { people: names, rights, force, keepFactors, undoes });
  const known = [...people, ...reopenings.map(({ entry }) => ({ name: entry.person }))];
  for (const { name } of handles) await dropPending(env, name, known, "offboard", plannedAt);
  // Enabling an account would revive whatever a backup or a slow request has put back since it was closed.
  // Once restoring has begun, what it holds may be new and rightful, so only closed accounts are swept.
  const works = plans.map(async (plan) =>
    workOn(plan, (app) => closed.filter((each) => each.app === app).map(({ target }) => target)),
  );
  const swept = await closeAll(running, works, { people: [], settle });
  const accounts = await inEachApp(planned, async (own) => {
    const done: RestoredAccount[] = [];
    for (const each of own) {
      const sweep = swept.apps.find(({ app }) => app === each.app.name);
      const { account, failures } = await reopen(running, each, sweep, options);
      errors.push(...failures.map((message) => ({ app: each.app.name, message })));
      done.push(account);
    }
    return done;
  });
  const finished = { ...result, accounts, run: running.run.id };
  await finishRun(running, finished);
  return finished;
}

/** The apps go ahead together. */
async function inEachApp<T extends Reopening, R>(all: readonly T[], work: (own: T[]) => Promise<R[]>): Promise<R[]> {
  return (await Promise.all([...groupBy(all, ({ app }) => app).values()].map(work))).flat();
}

async function planIn(env: Env, reopenings: readonly Reopening[], options: RestoreOptions): Promise<Planned[]> {
  const contained = reopenings.filter(({ entry, target }) => target.contained && isClosed(entry));
  const app = contained[0]?.app;
  const factors =
    app &&
    (await factorsOf(
      env,
      app,
      contained.map(({ target }) => target),
    ));
  const status = options.keepFactors ? "kept" : "planned";
  const planned: Planned[] = [];
  for (const each of reopenings) {
    const held = factors?.held.get(each.target.subject.id)?.map((factor): FactorResult => ({ ...factor, status }));
    const account = accountOf(each, await itemsOf(env, each, options), options.rights);
    planned.push({ ...each, account: { ...account, factors: held } });
  }
  return planned;
}

async function refuseRevival(env: Env, { app, target }: Reopening): Promise<void> {
  const { remarks, errors } = await runChecks(accountChecks(env, app, [target]));
  if (errors.length > 0) throw new Refusal(`cannot tell whether restoring in ${app.name} is safe: ${errors[0]}`);
  for (const { note, revivesUntil = 0 } of remarks.get(target)?.filter(isNote) ?? []) {
    if (revivesUntil <= env.now()) continue;
    const advice = Number.isFinite(revivesUntil)
      ? `Wait until ${iso(revivesUntil)}, or add --force`
      : "Waiting does not end it. Once it is dealt with, add --force";
    throw new Refusal(`restoring ${describe(target.subject)} in ${app.name} would revive a way in. ${note} ${advice}`);
  }
}

/** In the reverse of the order in which they were taken, with the enabled flag last. */
async function itemsOf(env: Env, reopening: Reopening, { rights, relink }: RestoreOptions): Promise<Item[]> {
  const { app, entry } = reopening;
  const rank = ({ source }: Item): number => (source?.enables ? 2 : -app.sources.indexOf(source as Source));
  const all = await env.journal.undo.list(entry.key);
  const sourceOf = (undo: Undo): Source | undefined => app.sources.find(({ name }) => name === undo.source);
  const links = all.filter((undo) => isLink(sourceOf(undo)) && !undo.late);
  // Of several links, one may be a thief's.
  const isChosen = ({ label = "" }: Undo): boolean =>
    relink?.includes(label) ?? (links.length === 1 && isClosed(entry));
  const items = all.map((undo): Item => {
    const source = sourceOf(undo);
    const isRight = source?.kind !== "address" && !source?.enables;
    const isDue = isLink(source) ? isChosen(undo) : rights || !isRight;
    const status = isDue && !undo.late && !isDistrusted(reopening, source, undo) ? "planned" : "withheld";
    return { undo, source, result: { source: undo.source, kind: source?.kind, label: undo.label, status } };
  });
  return items.sort((a, b) => rank(a) - rank(b));
}

/** An address other than the one that the operator vouched for. */
function isDistrusted(reopening: Reopening, source: Source | undefined, { label = "" }: Undo): boolean {
  const { address } = reopening;
  return (
    source?.kind === "address" && (address === undefined ? needsAddress(reopening) : fold(label) !== fold(address))
  );
}

/** The one kind of credential that can come back: it holds no secret, and the app has no other way to sign in. */
function isLink(source: Source | undefined): boolean {
  return source !== undefined && isCredential(source.kind);
}

function accountOf(reopening: Reopening, items: readonly Item[], rights: boolean): RestoredAccount {
  const { app, entry, target, address } = reopening;
  const { subject, person } = target;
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
  if (needsAddress(reopening) && address === undefined) {
    notes.push("It was contained, so its address may be a thief's. A real run needs --email, or a terminal to ask on.");
  }
  return {
    app: app.name,
    person,
    address: app.accounts.setAddress && address,
    account: accountResult(subject),
    enabled: subject.enabled,
    items: items.map(({ result }) => result),
    swept: 0,
    newPassword: app.newPassword,
    notes,
  };
}

async function reopen(
  env: RunEnv,
  reopening: Planned,
  sweep: AppResult | undefined,
  options: RestoreOptions,
): Promise<{ account: RestoredAccount; failures: string[] }> {
  const { rights, force, keepFactors = false } = options;
  const { app, entry, target, address } = reopening;
  const { subject } = target;
  const { steps = [], factors: staying = [] } = sweep?.targets.find(({ account }) => account?.id === subject.id) ?? {};
  const swept = steps.filter(({ kind }) => isCredential(kind)).reduce((sum, { removed }) => sum + removed, 0);
  const items = await itemsOf(env, reopening, options);
  const isGone = ({ source, fingerprint }: HoldingResult): boolean =>
    steps.some((step) => step.source === source && step.remaining === 0) &&
    !staying.some((each) => each.fingerprint === fingerprint);
  const factors = reopening.account.factors?.map(
    (each): FactorResult => (isGone(each) ? { ...each, status: "removed" } : each),
  );
  let account = { ...accountOf(reopening, items, rights), swept, factors };
  const failures = [...(sweep?.errors ?? [])];
  const isBlind = judgeCoverage(failures, force ? [] : (sweep?.unreadable ?? [])).verdict === "unknown";
  if (isClosed(entry) && (isBlind || steps.some(({ remaining }) => remaining !== 0))) {
    const why = `not restored: an old credential may remain, and enabling the account would revive it. See sessctl verify ${target.person}`;
    return { account, failures: [...failures, why] };
  }
  if (!keepFactors && staying.length > 0) {
    const sources = unique(staying.map(({ source }) => source)).join(", ");
    const why = `not restored: ${describe(subject)} still has entries in ${sources}, which may be a thief's. Remove them in the app, or add --keep-factors`;
    return { account, failures: [...failures, why] };
  }

  const errors = await attempt(() =>
    whileRestoring(env, app, entry, {
      first: (journal, current) => keepRevoked(journal, env, current),
      async giveBack() {
        // The address comes first, so that the account is never enabled with a thief's.
        if (address)
          await retrying(async () => app.accounts.setAddress?.(subject, address, keepFactors || !target.contained));
        await putBack(reopening, items);
        failures.push(...(await invalidate(app, [target])));
        account = { ...account, enabled: (await app.accounts.withIds([subject.id]))[0]?.enabled ?? false };
      },
      async last(journal) {
        await forgetClosure(journal, entry, items);
        await log(journal, env, { event: "account.restored", app: app.name, person: target.person, data: account });
      },
    }),
  );
  const hasChanged = entry.state !== "restored" || items.some(({ result }) => result.status === "restored");
  const notes = hasChanged && errors.length === 0 ? await addToTrail(env, app, subject) : [];
  return {
    account: { ...account, notes: [...account.notes, ...notes.map(({ note }) => note)] },
    failures: [...failures, ...errors],
  };
}

/** What the account held until it was closed stays revoked, even where only an older backup has it. */
async function keepRevoked(journal: JournalWriter, { run }: RunEnv, entry: LedgerEntry): Promise<void> {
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
    const isReplaced = source?.kind === "address" && result.status === "withheld" && !undo.late;
    await (result.status === "restored" || isReplaced
      ? journal.undo.drop(key, undo.key)
      : journal.undo.put(key, undo.key, { ...undo, owed }));
  }
  await journal.remarks.drop(key);
}
