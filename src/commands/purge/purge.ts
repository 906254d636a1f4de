// `purge`: deletes expired entries in every app that may be purged.
import { restartStopped } from "../../access/close/pause.ts";
import { scrub } from "../../access/close/scrub.ts";
import type { App, AppHandle, Source } from "../../model/app.ts";
import { type Env, finishRun, type RunEnv, startRun } from "../../model/env.ts";
import { messageOf, Refusal } from "../../model/errors.ts";
import { unique } from "../../model/lists.ts";
import type { Trimmed } from "../../model/result.ts";
import { formatDuration, iso } from "../../model/time.ts";
import { describeOffset, isSkewed, offsetsOf } from "../clock/skew.ts";
import type { AppPurge, PurgeResult, SourcePurge } from "./result.ts";
import { countExpired, type PassOptions, removeExpired } from "./source.ts";

/** How many entries of each source are looked at to judge its dates. */
const SAMPLE = 200;

/** Durations are milliseconds. */
export interface PurgeOptions extends Pick<PassOptions, "onProgress"> {
  readonly grace: number;
  readonly budget?: number;
  readonly maxSkew: number;
  /** How long the journal keeps its log. Missing means for ever. */
  readonly retention?: number;
  readonly dryRun?: boolean;
  readonly scrub?: boolean;
}

export async function purge(env: Env, apps: readonly AppHandle[], options: PurgeOptions): Promise<PurgeResult> {
  const { grace, budget = Infinity, retention, dryRun = false, onProgress } = options;
  const pass = { before: env.now() - grace, deadline: performance.now() + budget, onProgress };
  const running = dryRun ? undefined : await startRun(env, "purge");
  const purged = await Promise.all(apps.map((app) => purgeApp(env, running, app, pass, options)));

  const errors: string[] = [];
  let trimmed: Trimmed | undefined;
  // A refusal may mean that this host's clock is wrong, and retention goes by that clock too.
  if (running && retention !== undefined && !purged.some(({ status }) => status === "refused")) {
    trimmed = await env.journal.trim(env.now() - retention).catch((error) => void errors.push(messageOf(error)));
  }
  const result = { run: running?.run.id, dryRun, before: iso(pass.before), apps: purged, trimmed, errors };
  if (running) await finishRun(running, result);
  return result;
}

export function purgeStatus({ apps, errors }: PurgeResult): 0 | 1 | 2 | 3 {
  if (errors.length > 0 || apps.some(({ status }) => status === "failed")) return 3;
  const refused = apps.filter(({ status }) => status === "refused").length;
  if (refused === 0) return 0;
  return refused === apps.length ? 2 : 1;
}

async function purgeApp(
  env: Env,
  running: RunEnv | undefined,
  handle: AppHandle,
  pass: PassOptions,
  options: PurgeOptions,
): Promise<AppPurge> {
  const sources: SourcePurge[] = [];
  const errors: string[] = [];
  let release: (() => Promise<void>) | undefined;
  try {
    release = running && (await env.journal.tryLock(`purge:${handle.name}`));
    if (running && !release) throw new Refusal("another purge of this app is running");
    const app = await handle.open();
    if (running) await restartStopped(running, app);
    const failures = await checkApp(env, app, options.maxSkew);

    for (const source of app.sources.filter((each) => each.purge)) {
      const result: SourcePurge = {
        source: source.name,
        kind: source.kind,
        removed: 0,
        left: null,
        leftIsExact: false,
      };
      sources.push(result);
      try {
        if (failures.has(source)) throw failures.get(source);
        if (running) await removeExpired(running, app, source, pass, result);
        else Object.assign(result, await countExpired(env, source, pass.before, pass.deadline));
      } catch (error) {
        errors.push(messageOf(error));
      }
    }
    const scrubbed = running && options.scrub ? await scrub(env, app) : undefined;
    errors.push(...(scrubbed ?? []).flatMap(({ error }) => error ?? []));
    const isStopped = sources.some(({ left, leftIsExact }) => !leftIsExact || (running && left !== 0));
    const status = errors.length > 0 ? "failed" : isStopped ? "stopped" : "done";
    return { app: app.name, status, sources, scrubbed, errors: unique(errors) };
  } catch (error) {
    const status = error instanceof Refusal ? "refused" : "failed";
    return { app: handle.name, status, sources, errors: [messageOf(error)] };
  } finally {
    await release?.();
  }
}

/** Refuses the whole app before anything is deleted. Resolves to the sources that could not be checked, with why. */
async function checkApp(env: Env, app: App, maxSkew: number): Promise<Map<Source, unknown>> {
  const sources = app.sources.filter((source) => source.purge);
  const failures = new Map<Source, unknown>();
  if (sources.length === 0) return failures;
  const differences = (await app.settingsDiffer?.()) ?? [];
  if (differences.length > 0) throw new Refusal(differences.join("\n"));
  for (const { clock, offset, error } of await offsetsOf(env, app, unique(sources.map(({ store }) => store)))) {
    if (offset && isSkewed(offset, maxSkew)) {
      const limit = formatDuration(maxSkew);
      throw new Refusal(`${clock.name} is ${describeOffset(offset)}, past the limit of ${limit}; see: sessctl clock`);
    }
    for (const source of sources) if (error && source.store === clock) failures.set(source, error);
  }
  for (const source of sources.filter((each) => !failures.has(each))) {
    const field = await misdatedField(source).catch((error) => void failures.set(source, error));
    if (field === undefined) continue;
    throw new Refusal(`in ${source.name}, "${field}" does not hold dates in the declared unit; check its \`as\``);
  }
  return failures;
}

/** A few odd dates are the app's own affair, and those entries are kept. Mostly odd dates mean a wrong mapping. */
async function misdatedField(source: Source): Promise<string | undefined> {
  // A scan takes a limit that it cannot read for no limit, and the purge would then report nothing to do.
  await source.limits?.();
  const odd: string[] = [];
  let [seen, dated] = [0, 0];
  for await (const { misdated, startedAt, lastUsedAt, expiresAt } of source.scan("everyone")) {
    if (misdated !== undefined) odd.push(misdated);
    else if ((startedAt ?? lastUsedAt ?? expiresAt) !== undefined) dated++;
    if (++seen === SAMPLE) break;
  }
  return odd.length > dated ? odd[0] : undefined;
}
