// `clock`: compares this host's clock with every other that an app depends on.
import type { AppHandle, Source } from "../../model/app.ts";
import { type Env, stopIfInterrupted } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import { isCredential } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import { iso } from "../../model/time.ts";
import { askNtp } from "./ntp.ts";
import type { ClockReading, ClockResult, FutureDated } from "./result.ts";
import { isSkewed, type Offset, offsetsOf } from "./skew.ts";
import { askTimeService } from "./time-service.ts";

export interface ClockOptions {
  readonly maxSkew: number;
  /** No NTP server is asked unless one is named. */
  readonly ntp?: string;
}

export async function checkClocks(
  env: Env,
  handles: readonly AppHandle[],
  { maxSkew, ntp }: ClockOptions,
): Promise<ClockResult> {
  const readings: ClockReading[] = [];
  const futureDated: FutureDated[] = [];
  const notes: string[] = [];
  const errors: string[] = [];
  const fail = (error: unknown): undefined => void errors.push(messageOf(error));
  const add = (app: string | null, clock: string, offset: Offset): void => {
    const [offsetMs, uncertaintyMs] = [Math.round(offset.offset), Math.ceil(offset.uncertainty)];
    readings.push({ app, clock, offsetMs, uncertaintyMs, skewed: isSkewed(offset, maxSkew) });
  };

  const service = await askTimeService();
  if (service?.offset) add(null, service.service, service.offset);
  if (!service) notes.push("Neither chronyc nor timedatectl answered.");
  else
    notes.push(`${service.service} says that this host's clock is ${service.synchronised ? "" : "not "}synchronised.`);
  if (ntp !== undefined) {
    const name = `ntp://${ntp}`;
    await askNtp(ntp, env.now).then(
      (offset) => add(null, name, offset),
      (error) => fail(`${name}: ${messageOf(error)}`),
    );
  }

  const apps = (await Promise.all(handles.map((handle) => handle.open().catch(fail)))).flatMap((app) => app ?? []);
  // Every clock is read before any scan, which would delay the replies.
  for (const app of apps) {
    for (const { clock, offset, error } of await offsetsOf(env, app, unique(app.sources.map(({ store }) => store)))) {
      if (offset) add(app.name, clock.name, offset);
      else fail(error);
    }
  }
  for (const app of apps) {
    for (const source of app.sources.filter(({ kind }) => isCredential(kind) && kind !== "password")) {
      env.progress(app.name, `reading ${source.name}`);
      const found = await datedAhead(env, source, maxSkew).catch(fail);
      if (found) futureDated.push({ app: app.name, source: source.name, ...found });
    }
  }
  return { maxSkewMs: maxSkew, readings, futureDated, notes, errors: unique(errors) };
}

export function clockStatus({ readings, futureDated, errors }: ClockResult): 0 | 1 | 3 {
  if (errors.length > 0) return 3;
  return futureDated.length > 0 || readings.some(({ skewed }) => skewed) ? 1 : 0;
}

async function datedAhead(
  env: Env,
  source: Source,
  maxSkew: number,
): Promise<{ count: number; latest: string } | undefined> {
  let [count, latest] = [0, 0];
  for await (const { startedAt = 0, lastUsedAt = 0 } of source.scan("everyone")) {
    stopIfInterrupted(env);
    const seenAt = Math.max(startedAt, lastUsedAt);
    if (seenAt > env.now() + maxSkew) [count, latest] = [count + 1, Math.max(latest, seenAt)];
  }
  return count > 0 ? { count, latest: iso(latest) } : undefined;
}
