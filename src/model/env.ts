// What the rules get from outside, a run on record, and waiting, locking and retrying within it.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, Refusal, StoreError } from "./errors.ts";
import type { Journal, JournalWriter, LogEvent, Run } from "./journal.ts";
import type { Attribution } from "./result.ts";
import { DAY, iso, SECOND } from "./time.ts";

/** What the rules need from outside. */
export interface Env {
  readonly journal: Journal;
  readonly by: Attribution;
  /** Aborted by Ctrl-C or SIGTERM. Work stops at the next safe point. */
  readonly signal: AbortSignal;
  /** From `--since`: how far back to look for administrators whom a closed one could have made. */
  readonly lookBackTo?: number;
  /** From the config: the reason for each id that is accepted for good. */
  readonly accepted?: Readonly<Record<string, string>>;
  /** The configured apps that `--app` leaves out, if any. */
  readonly leftOut?: readonly string[];
  /** From the rows of a list, by person. Each takes the place of `by.ticket`. */
  readonly tickets?: ReadonlyMap<string, string>;
  /** By app: the profiles in use. A file is known by its hash, and code by the version of sessctl. */
  profiles?(): Readonly<Record<string, { name: string; hash?: string; version?: string }>>;
  now(): number;
  /** Says what an app is busy with. */
  progress(app: string, doing: string): void;
}

/** The environment of a run that is on record, and so may change things. */
export interface RunEnv extends Env {
  readonly run: Run;
}

/** The `--since` of a run, or 30 days before `from`. */
export function lookBackOf(env: Env, from = env.now()): number {
  return env.lookBackTo ?? from - 30 * DAY;
}

export async function startRun(env: Env, command: string, data: object = {}): Promise<RunEnv> {
  const startedAt = env.now();
  const id = `${iso(startedAt)
    .replace(/[-:]|\..*/g, "")
    .replace("T", "-")}-${randomBytes(3).toString("hex")}`;
  const running: RunEnv = { ...env, run: { id, command, startedAt, ...env.by } };
  const tickets = env.tickets?.size ? [...env.tickets] : undefined;
  await env.journal
    .write(async (journal) => {
      await journal.runs.put(id, id, running.run);
      await log(journal, running, {
        event: "run.started",
        data: { command, ...env.by, tickets, profiles: env.profiles?.(), ...data },
      });
    })
    .catch(refuseUnjournaled);
  return running;
}

/** For a journal write that fails before the first edit. */
export function refuseUnjournaled(error: unknown): never {
  throw new Refusal(`the journal cannot be written, so nothing was changed: ${messageOf(error)}`);
}

/** The whole result goes into the log, so that a later report rests on the chain. */
export async function finishRun(
  env: RunEnv,
  result: { readonly run?: string; readonly verdict?: string },
): Promise<void> {
  const { run } = env;
  await env.journal.write(async (journal) => {
    await journal.runs.put(run.id, run.id, { ...run, finishedAt: env.now(), verdict: result.verdict });
    await log(journal, env, { event: "run.finished", data: { command: run.command, ...result } });
  });
}

export function log(journal: JournalWriter, env: RunEnv, event: Omit<LogEvent, "at" | "run">): Promise<void> {
  return journal.log({ at: env.now(), run: env.run.id, ...event });
}

export function stopIfInterrupted({ signal }: Env): void {
  if (signal.aborted) throw new StoreError("interrupted before the work was finished; run the command again");
}

/** Waits, unless the run is interrupted. Node 24 would print a warning for a time that has passed. */
export async function wait(env: Env, ms: number): Promise<void> {
  await sleep(Math.max(0, ms), undefined, { signal: env.signal }).catch(() => undefined);
}

/** Waits for the work to end, well or badly, but no longer than `ms`. */
export async function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  const timer = new AbortController();
  await Promise.race([work, sleep(ms, undefined, { signal: timer.signal })]).catch(() => undefined);
  timer.abort();
}

/** Runs the work while no other sessctl on this journal holds the named lock. The work may release it early. */
export async function exclusively<T>(
  env: Env,
  lock: string,
  work: (release: () => Promise<void>) => Promise<T>,
): Promise<T> {
  const giveUpAt = performance.now() + 30 * SECOND;
  for (;;) {
    const release = await env.journal.tryLock(lock);
    if (release) return work(release).finally(release);
    if (performance.now() > giveUpAt) throw new StoreError(`another sessctl has held the lock "${lock}" for 30s`);
    await wait(env, 50);
    stopIfInterrupted(env);
  }
}

/** Runs the work again after a deadlock or a lost race. */
export async function retrying<T>(work: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (attempt === 5 || !(error instanceof StoreError && error.transient)) throw error;
      await sleep(attempt * 20 * (1 + Math.random()));
    }
  }
}
