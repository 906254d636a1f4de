// The only module that changes a ledger entry: started → closed → restoring → restored, and back to started.
// Each change rereads the entry inside a journal write. Writers take turns, so of two runs the later decision wins.
import { isDeepStrictEqual } from "node:util";
import { type Account, describe, identityOf } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import { exclusively, log, type RunEnv } from "../../model/env.ts";
import { Refusal } from "../../model/errors.ts";
import type { JournalWriter, LedgerEntry, Register } from "../../model/journal.ts";
import { unique } from "../../model/lists.ts";
import { accountResult } from "../result/summary.ts";
import { isClosed, mayBeNamesake, wasContained } from "../who/ledger.ts";
import { type AccountTarget, accountsAmong, modeTakes, type Target } from "../who/target.ts";

/** The entries as they were before a run began to close these accounts. */
export type Begun = ReadonlyMap<AccountTarget, LedgerEntry | undefined>;

/** What the read-back saw of one account. */
export interface ReadBack {
  readonly target: AccountTarget;
  /** The sources in which it holds nothing. */
  readonly emptied: readonly string[];
  readonly isClean: boolean;
  readonly row?: Account;
}

/** Writes the intent, before any edit. It leaves out the accounts about which another run has since decided otherwise. */
export async function markStarted(env: RunEnv, app: App, targets: readonly AccountTarget[]): Promise<Begun> {
  const write = (holdsRestoreLock: boolean): Promise<Begun | undefined> =>
    env.journal.write(
      async (journal) => {
        const entries = await reread(journal, app, targets);
        const mayBeRestoring = [...entries.values()].some((entry) => entry?.state === "restoring");
        if (mayBeRestoring && !holdsRestoreLock) return undefined;
        const begun = new Map([...entries].filter(([target, entry]) => !isOverruled(target, entry)));
        // What an earlier, restored closure left must not come back with this one.
        const restored = [...begun].flatMap(([{ scope }, earlier]) => (earlier?.state === "restored" ? scope : []));
        for (const [scope, left] of await journal.undo.byScope(restored)) {
          for (const { key, owed } of left) if (!owed) await journal.undo.drop(scope, key);
        }
        for (const [target, earlier] of begun) await start(journal, env, app, target, earlier);
        return begun;
      },
      { shared: true },
    );
  if (targets.length === 0) return new Map();
  return (await write(false)) ?? (await exclusively(env, restoreLock(app), () => write(true))) ?? new Map();
}

/** Only `offboard` and `contain` decide anew. Other runs uphold a decision that they read earlier, and that may be gone. */
function isOverruled(target: AccountTarget, now: LedgerEntry | undefined): boolean {
  return target.intent !== "close" && !isClosed(now) && !isSameDecision(target.entry, now);
}

function isSameDecision(planned: LedgerEntry | undefined, now: LedgerEntry | undefined): boolean {
  return planned?.decidedIn === now?.decidedIn && isClosed(planned) === isClosed(now);
}

async function start(
  journal: JournalWriter,
  env: RunEnv,
  app: App,
  target: AccountTarget,
  stored: LedgerEntry | undefined,
): Promise<void> {
  // A namesake starts afresh, so that a restore cannot give it the rights of the earlier account.
  const isAnother = target.intent === "close" && mayBeNamesake(app, { subject: target.subject, entry: stored });
  const earlier = isAnother ? undefined : stored;
  if (isAnother) await journal.undo.drop(target.scope);
  const entry = startedEntry(env, app, target, earlier);
  await save(journal, target, entry, earlier);
  if (isClosed(earlier) && earlier?.mode === entry.mode) return;
  const data = { mode: entry.mode, account: accountResult(target.subject) };
  await log(journal, env, { event: "account.started", app: app.name, person: target.person, data });
}

function startedEntry(env: RunEnv, app: App, target: AccountTarget, stored: LedgerEntry | undefined): LedgerEntry {
  const { scope, subject, person, aliased, intent } = target;
  const earlier = isClosed(stored) ? stored : undefined;
  const mode = earlier?.mode === "offboard" ? "offboard" : target.mode;
  const ongoing = earlier?.mode === mode ? earlier : undefined;
  const emails = unique([...(earlier?.account.emails ?? []), ...subject.emails]);
  const createdAt = earlier && earlier.account.createdAt === undefined ? undefined : subject.createdAt;
  // An entry of release 0.1.0 does not list its sources.
  const emptiedOnceClosed = app.sources.filter(
    (source) => earlier?.state === "closed" && modeTakes(earlier.mode, source),
  );
  return {
    key: scope,
    app: app.name,
    person: aliased ? person : (earlier?.person ?? person),
    aliased: aliased || (earlier?.aliased ?? false),
    account: subject.deleted && stored ? stored.account : { ...identityOf(subject), emails, createdAt },
    mode,
    forced: target.forced || earlier?.forced,
    contained: (mode === "offboard" && (target.contained || wasContained(earlier))) || undefined,
    wasAdmin: subject.admin || earlier?.wasAdmin,
    lookBackTo: env.lookBackTo ?? earlier?.lookBackTo,
    state: ongoing?.state ?? "started",
    since: earlier?.since ?? env.now(),
    revokedAt: earlier?.revokedAt ?? env.now(),
    ended: earlier?.ended,
    firstRun: earlier ? earlier.firstRun : env.run.id,
    run: ongoing?.run ?? env.run.id,
    decidedIn: ongoing && intent !== "close" ? ongoing.decidedIn : env.run.id,
    emptied: earlier?.emptied ?? emptiedOnceClosed.map(({ name }) => name),
  };
}

/** Takes the intent back, after a guard has said no. */
export async function withdraw(env: RunEnv, app: App, begun: Begun): Promise<void> {
  await env.journal.write(async (journal) => {
    for (const [{ scope, person, subject }, earlier] of begun) {
      await (earlier ? journal.entries.put(app.name, scope, earlier) : journal.entries.drop(app.name, scope));
      await log(journal, env, { event: "account.refused", app: app.name, person, data: { id: subject.id } });
    }
  });
}

/** Comes before each edit, and resolves to the targets that may still be edited. */
export async function markEditing(
  journal: JournalWriter,
  env: RunEnv,
  app: App,
  targets: readonly Target[],
): Promise<Set<Target>> {
  const inForce = new Set(targets);
  for (const [target, entry] of await reread(journal, app, accountsAmong(targets))) {
    // Signed tickets are counted from here, and a kill before the caches are cleared must not look finished.
    if (entry && isClosed(entry))
      await save(journal, target, { ...entry, state: "started", revokedAt: env.now(), ended: undefined }, entry);
    else inForce.delete(target);
  }
  return inForce;
}

/** An `after` command has succeeded. It does not count for an edit that another run made meanwhile. */
export async function markEnded(
  journal: JournalWriter,
  app: App,
  targets: readonly AccountTarget[],
  name: string,
): Promise<void> {
  for (const [target, entry] of await reread(journal, app, targets)) {
    if (entry && isClosed(entry) && entry.revokedAt === target.entry?.revokedAt)
      await save(journal, target, { ...entry, ended: unique([...(entry.ended ?? []), name]) }, entry);
  }
}

export async function markClosed(env: RunEnv, app: App, readBacks: readonly ReadBack[]): Promise<void> {
  if (readBacks.length === 0) return;
  const targets = readBacks.map(({ target }) => target);
  await env.journal.write(
    async (journal) => {
      const entries = await reread(journal, app, targets);
      for (const { target, emptied, isClean, row } of readBacks) {
        const entry = entries.get(target);
        if (!entry || !isClosed(entry)) {
          target.entry = entry;
          continue;
        }
        // A creation time that moves when the row is edited cannot tell this account from a later one.
        const hasMoved = row !== undefined && row.createdAt !== target.subject.createdAt;
        const next: LedgerEntry = {
          ...entry,
          account: hasMoved ? { ...entry.account, createdAt: undefined } : entry.account,
          state: isClean && entry.mode === target.mode ? "closed" : entry.state,
          emptied: unique([...(entry.emptied ?? []), ...emptied]),
        };
        await save(journal, target, next, entry);
      }
    },
    { shared: true },
  );
}

/** A restore that was planned before another run's decision must not undo it. Resolves to the entry as it is now. */
export async function refuseIfDecidedSince(journal: Entries, planned: LedgerEntry): Promise<LedgerEntry> {
  const [entry] = await journal.entries.list(planned.app, [planned.key]);
  if (entry && isSameDecision(planned, entry)) return entry;
  throw new Refusal(
    `${describe(planned.account)} in ${planned.app} was ${isClosed(entry) ? "closed again" : "restored"} by run ${entry?.decidedIn} since this restore was planned, and is left as it is`,
  );
}

/** The steps of a restore. The first and the last share a journal write with the change of state. */
export interface Restoring {
  first(journal: JournalWriter, entry: LedgerEntry): Promise<void>;
  giveBack(): Promise<void>;
  last(journal: JournalWriter): Promise<void>;
}

/** Takes the entry through restoring to restored. A run that closes the account meanwhile waits for the end. */
export function whileRestoring(env: RunEnv, app: App, planned: LedgerEntry, steps: Restoring): Promise<void> {
  return exclusively(env, restoreLock(app), async () => {
    const restoring = await env.journal.write(async (journal) => {
      const entry = await refuseIfDecidedSince(journal, planned);
      const next: LedgerEntry = { ...entry, state: "restoring", decidedIn: env.run.id };
      await steps.first(journal, entry);
      await journal.entries.put(app.name, next.key, next);
      return next;
    });
    await steps.giveBack();
    await env.journal.write(async (journal) => {
      await steps.last(journal);
      await journal.entries.put(app.name, restoring.key, { ...restoring, state: "restored" });
    });
  });
}

function restoreLock(app: App): string {
  return `restore:${app.name}`;
}

interface Entries {
  readonly entries: Register<LedgerEntry>;
}

async function reread(journal: Entries, app: App, targets: readonly AccountTarget[]): Promise<Begun> {
  const keys = targets.map(({ scope }) => scope);
  const byKey = new Map((await journal.entries.list(app.name, keys)).map((entry) => [entry.key, entry]));
  return new Map(targets.map((target) => [target, byKey.get(target.scope)]));
}

async function save(journal: JournalWriter, target: Target, entry: LedgerEntry, stored?: LedgerEntry): Promise<void> {
  target.entry = entry;
  const isUnchanged = isDeepStrictEqual(JSON.parse(JSON.stringify(entry)), stored);
  if (!isUnchanged) await journal.entries.put(entry.app, entry.key, entry);
}
