// `verify`: is all that the ledger has closed or revoked still so? With `--fix` it closes again what has come back.
import { allNames, answersTo, describe, fold, type Subject } from "../model/account.ts";
import type { App, AppHandle } from "../model/app.ts";
import { type Env, startRun } from "../model/env.ts";
import { messageOf } from "../model/errors.ts";
import type { Exposure } from "../model/holding.ts";
import type { LedgerEntry, Pending, Person } from "../model/journal.ts";
import type { AccessResult, UntouchedResult } from "../model/result.ts";
import { iso } from "../model/time.ts";
import { revokedTarget } from "./close/came-back.ts";
import { closeAll, lookAtAll } from "./close/close.ts";
import { type AppWork, workOn } from "./close/pass.ts";
import { dropPending } from "./close/pending.ts";
import { closeGuard } from "./offboard.ts";
import { record } from "./result/conclude.ts";
import type { Confirm } from "./result/preview.ts";
import { missingApps } from "./result/untouched.ts";
import { amend, judgeAll } from "./result/verdict.ts";
import type { Doubt } from "./who/doubts.ts";
import { accountsOf, accountTarget, isClosed, mayBeNamesake, withoutTakenNames } from "./who/ledger.ts";
import { weighNamesakes } from "./who/namesakes.ts";
import { type AppPlan, planApp, planStrictly } from "./who/plan.ts";
import type { Match, Refused } from "./who/resolve.ts";
import type { AccountTarget } from "./who/target.ts";
import { namesakesAmong } from "./who/unmarked.ts";

export interface VerifyOptions {
  readonly fix: boolean;
  readonly settle?: number;
  /** Puts the run in the audit log. Fixing always does. */
  readonly record: boolean;
  readonly confirm?: Confirm;
}

interface LedgerPlan extends AppPlan {
  readonly lookAlikes?: readonly AccountTarget[];
}

/** What the ledger asks of one app. */
interface LedgerWork extends AppWork {
  /** The pending names that the app has now been asked about. */
  readonly pending: readonly Pending[];
}

const UNFINISHED: Exposure = {
  code: "unfinished",
  summary: "Closing this account was begun and not finished, so the app may still have it cached.",
  remedy: "Run: sessctl verify --fix",
};

/** Is it still closed? With no people, everything in the ledger. */
export async function verify(
  env: Env,
  handles: readonly AppHandle[],
  people: readonly Person[],
  options: VerifyOptions,
): Promise<AccessResult> {
  const named = people.length > 0 ? await planStrictly(env, handles, people) : undefined;
  const names = people.map(({ name }) => name);
  const opened = handles.map(({ name }) => name);
  const elsewhere = named
    ? []
    : (await env.journal.entries.list()).filter((each) => isClosed(each) && !opened.includes(each.app));
  const complete = async (result: AccessResult, works: readonly LedgerWork[]): Promise<AccessResult> => {
    const theirNames = named?.flatMap(({ matches }) => matches.flatMap(({ subject }) => allNames(subject))) ?? [];
    const missing = env.leftOut ? [] : await missingApps(env, opened, [...names, ...theirNames]);
    const { apps } = await withUnknownNames(env, result, works);
    return { ...result, ...judgeAll([...apps, ...missing]) };
  };
  const plan = async (fixes: boolean): Promise<Promise<LedgerWork>[]> => {
    const closed = named ? [] : (await env.journal.entries.list()).filter(isClosed);
    return handles.map(async (handle, index) =>
      workOf(env, handle, named?.[index] ?? (await ledgerPlan(env, handle, closed)), people, fixes),
    );
  };
  const look = async (): Promise<AccessResult> => {
    const works = await Promise.all(await plan(false));
    return complete(await lookAtAll(env, works, people, elsewhere), works);
  };
  if (!options.fix)
    return options.record ? record(await startRun(env, "verify", { people: names }), await look(), !named) : look();

  if (options.confirm) {
    const { verdict, apps } = await look();
    if (verdict !== "closed") await options.confirm({ apps, waiting: [] });
  }
  const running = await startRun(env, "verify", { people: names, fix: true });
  const works = await plan(true);
  const afterSweep = async ({ plan: { name, refused } }: AppWork): Promise<void> => {
    const work = await works[handles.findIndex((handle) => handle.name === name)];
    const done = work?.pending
      .map(({ person }) => person)
      .filter((each) => !refused.some(({ person }) => person === each.name));
    await dropPending(env, name, done ?? [], "offboard");
  };
  const result = await closeAll(running, works, { people, elsewhere, settle: options.settle, afterSweep });
  return record(running, await complete(result, await Promise.all(works)), !named);
}

/** A name that was pending and that no app has turned out to know may be a typing error for somebody who still gets in. */
async function withUnknownNames(env: Env, result: AccessResult, works: readonly LedgerWork[]): Promise<AccessResult> {
  const asked = works.flatMap(({ pending }) => pending);
  if (asked.length === 0) return result;
  const waiting = (await env.journal.pending.list()).filter(
    ({ app, person }) => !asked.some((each) => each.app === app && each.person.name === person.name),
  );
  const closed = await env.journal.entries.list();
  const known = new Set([
    ...waiting.map(({ person }) => fold(person.name)),
    ...works.flatMap(({ plan }) => [...plan.matches, ...(plan.doubts ?? [])].map(({ person }) => fold(person))),
    ...closed.flatMap(({ person, account }) => [person, ...allNames(account)].map(fold)),
  ]);
  return amend(result, ({ app, untouched }) => {
    const refused = asked
      .filter((each) => each.app === app && !known.has(fold(each.person.name)))
      .map(
        ({ person: { name }, mode }): UntouchedResult => ({
          person: name,
          why: "refused",
          message: `no account is named "${name}", which was left pending by sessctl ${mode}. Check the spelling; verify --fix says this once and drops the name`,
          exposures: [],
        }),
      );
    return {
      untouched: [...refused, ...untouched.filter((each) => !refused.some(({ person }) => person === each.person))],
    };
  });
}

/** The ledger's closed accounts. An app that has none may still have an account with a closed person's name or address. */
async function ledgerPlan(env: Env, handle: AppHandle, everywhere: readonly LedgerEntry[]): Promise<LedgerPlan> {
  const { journal } = env;
  const { name } = handle;
  const entries = everywhere.filter(({ app }) => app === name);
  const others = await Promise.all([
    journal.pending.list(name),
    journal.owedStarts.list(name),
    revokedTarget(env, name),
  ]);
  const nothing = { name, matches: [], refused: [], notes: [] };
  if (everywhere.length === 0 && others.flat().every((each) => each === undefined)) return nothing;
  try {
    env.progress(name, "connecting");
    const app = await handle.open();
    const { known, reused } = await accountsOf(app, entries);
    const matches = [...known].map(([{ person, aliased }, each]): Match => ({ ...each, person, aliased }));
    const closedIds = new Set(matches.map(({ subject }) => subject.id));
    const lookAlikes = await lookAlikesOf(
      app,
      [...reused.keys()].filter(({ account }) => !closedIds.has(account.id)),
    );
    const notes = [...reused].filter(([{ account }]) => !lookAlikes.some(({ subject }) => subject.id === account.id));
    return {
      ...nothing,
      app,
      matches: await withoutTakenNames(app, matches),
      notes: notes.map(([, note]) => note),
      lookAlikes,
    };
  } catch (error) {
    return { ...nothing, error: messageOf(error) };
  }
}

/** The id and name of a closed account with another creation time: a new account, or the old one with its time changed. */
async function lookAlikesOf(app: App, entries: readonly LedgerEntry[]): Promise<AccountTarget[]> {
  const accounts = entries.length > 0 ? await app.accounts.withIds(entries.map(({ account }) => account.id)) : [];
  return accounts.flatMap((account): AccountTarget[] => {
    const entry = entries.find(
      (each) => each.account.id === account.id && allNames(each.account).some((name) => answersTo(account, name)),
    );
    if (!entry) return [];
    return [leftAlone(app, { ...account, deleted: false }, entry, "another creation time")];
  });
}

function leftAlone(app: App, subject: Subject, entry: LedgerEntry, difference: string): AccountTarget {
  const exposure = {
    code: `created-anew/${entry.since.toString(36)}`,
    summary: `${describe(subject)} has the id and name of the account closed on ${iso(entry.since).slice(0, 10)}, but ${difference}. It was left alone.`,
    remedy: "If it is the same person, offboard them again. If it is somebody new, accept this.",
  };
  return {
    ...accountTarget(app, { subject, person: entry.person, aliased: false }, entry.mode),
    intent: "look",
    revokedAt: entry.since,
    takes: () => false,
    remarks: [exposure],
  };
}

async function workOf(
  env: Env,
  handle: AppHandle,
  plan: LedgerPlan,
  people: readonly Person[],
  fixes: boolean,
): Promise<LedgerWork> {
  const { app } = plan;
  if (!app) return { plan, pending: [] };
  const names = new Set(people.map(({ name }) => fold(name)));
  const pending = (await env.journal.pending.list(app.name)).filter(
    ({ person }) => names.size === 0 || names.has(fold(person.name)),
  );
  const late = await resolvePending(env, handle, app, pending);
  const rest = plan.matches.filter(({ subject }) => !late.targets.some((target) => target.subject.id === subject.id));
  // Where the passwords cannot be read, the doubt stands.
  const namesakes = await namesakesAmong(env, app, rest).catch(() => rest.filter((each) => mayBeNamesake(app, each)));
  const unmarked = namesakes.flatMap(({ subject, entry }) =>
    entry
      ? leftAlone(app, subject, entry, "may be a new one: it has another address, or lacks the mark that sessctl left")
      : [],
  );
  const closed = rest.flatMap((match) =>
    match.entry && isClosed(match.entry) && !namesakes.includes(match)
      ? accountTarget(app, match, match.entry.mode)
      : [],
  );
  const toKeep = [...closed, ...late.targets].map(
    (target): AccountTarget => ({
      ...target,
      intent: "keep",
      forced: target.forced || (isClosed(target.entry) && target.entry?.forced),
      remarks: fixes || target.entry?.state === "closed" ? [] : [UNFINISHED],
    }),
  );
  const inUse = rest
    .filter(({ entry }) => !isClosed(entry))
    .map(
      (match): AccountTarget => ({
        ...accountTarget(app, match, "offboard"),
        intent: "look",
        remarks: [{ note: whyInUse(match) }],
      }),
    );
  const revoked = people.length === 0 ? await revokedTarget(env, app.name) : undefined;
  const whole = {
    ...plan,
    matches: [...rest, ...late.targets],
    refused: late.refused,
    doubts: [...(plan.doubts ?? []), ...late.doubts],
    error: late.error,
  };
  const isRefused = ({ person }: Pending): boolean => late.refused.some((each) => each.person === person.name);
  return {
    ...workOn(whole, () => [
      ...toKeep,
      ...inUse,
      ...unmarked,
      ...(plan.lookAlikes ?? []),
      ...(revoked ? [revoked] : []),
    ]),
    pending: late.error ? [] : pending.filter((each) => !isRefused(each)),
  };
}

/** Asks an app about the names that it missed, under the guards that applied then. */
async function resolvePending(
  env: Env,
  handle: AppHandle,
  app: App,
  pending: readonly Pending[],
): Promise<{ targets: AccountTarget[]; refused: Refused[]; doubts: Doubt[]; error?: string }> {
  const targets: AccountTarget[] = [];
  const refused: Refused[] = [];
  const doubts: Doubt[] = [];
  for (const force of [false, true]) {
    const own = new Map(pending.filter((each) => each.force === force).map((each) => [each.person.name, each]));
    if (own.size === 0) continue;
    const people = [...own.values()].map(({ person }) => person);
    const takesFormerNames = [...own.values()].every(({ mode }) => mode === "contain");
    const found = await planApp(env, handle, people, { guard: force ? undefined : closeGuard(env), takesFormerNames });
    if (found.error) return { targets, refused, doubts, error: found.error };
    const leaving = people.filter(({ name }) => own.get(name)?.mode === "offboard");
    const closed = (await env.journal.entries.list()).filter(isClosed);
    const settled = closed.map(({ person, account }) => ({ person, subject: account }));
    const [plan = found] = weighNamesakes([found], leaving, "refuse", settled);
    doubts.push(...(plan.doubts ?? []));
    refused.push(...plan.refused);
    for (const match of plan.matches) {
      const { mode = "offboard", since = 0 } = own.get(match.person) ?? {};
      // Somebody who took the name afterwards is somebody else.
      if ((match.subject.createdAt ?? 0) <= since) targets.push({ ...accountTarget(app, match, mode), forced: force });
    }
  }
  return { targets, refused, doubts };
}

function whyInUse({ entry }: Match): string {
  const history = entry
    ? `was closed on ${iso(entry.since).slice(0, 10)} and has been restored`
    : "was never closed by sessctl";
  return `This account ${history}, so --fix leaves it alone. To close it, run sessctl offboard.`;
}
