// Measures another clock's offset, and says when it is too large.
import type { App, Clock, Store } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { formatDuration, SECOND } from "../../model/time.ts";

export const MAX_SKEW = 30 * SECOND;

/** Milliseconds. Positive means that the other clock is ahead of this host's. */
export interface Offset {
  readonly offset: number;
  /** The true offset is within this much, either way. */
  readonly uncertainty: number;
}

/** The other clock was read at some point during the request, so the quickest of a few tells the most. */
async function measure(now: () => number, clock: Clock): Promise<Offset[]> {
  let best: Offset[] = [];
  let quickest = Infinity;
  for (let left = 3; left > 0; left--) {
    const askedAt = now();
    const readings = (await clock.readTime?.()) ?? [];
    const took = Math.abs(now() - askedAt) + 1;
    if (took >= quickest) continue;
    quickest = took;
    best = readings.map(({ time, resolution }) => ({
      offset: time + resolution / 2 - (askedAt + took / 2),
      uncertainty: (resolution + took) / 2,
    }));
  }
  return best;
}

/** Only what is certain counts, so that a slow link is not taken for a wrong clock. */
export function isSkewed({ offset, uncertainty }: Offset, maxSkew: number): boolean {
  return Math.abs(offset) - uncertainty > maxSkew;
}

/** As in "10m ahead of this host". */
export function describeOffset({ offset }: Offset): string {
  return `${formatDuration(offset)} ${offset < 0 ? "behind" : "ahead of"} this host`;
}

export interface Measured {
  readonly clock: Clock;
  readonly offset?: Offset;
  readonly error?: unknown;
}

/** The clocks behind these stores, and the app's own. One result for each server: a Cluster gives several. */
export async function offsetsOf({ now }: Env, app: App, stores: readonly Store[]): Promise<Measured[]> {
  const all = [...stores, ...(app.clock ? [app.clock] : [])].map(async (clock): Promise<Measured[]> => {
    try {
      return (await measure(now, clock)).map((offset) => ({ clock, offset }));
    } catch (error) {
      return [{ clock, error }];
    }
  });
  return (await Promise.all(all)).flat();
}
