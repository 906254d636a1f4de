// Reads a running app's clock over HTTP.
import type { Clock } from "../model/app.ts";
import { codeOf, StoreError } from "../model/errors.ts";
import { SECOND } from "../model/time.ts";

/** The time in a running app's Date header. Any status will do, and no redirect is followed. */
export function httpClock(url: string): Clock {
  const name = new URL(url).origin;
  return {
    name,
    async readTime() {
      const request = { method: "HEAD", redirect: "manual", headers: { "cache-control": "no-cache" } } as const;
      const { headers } = await fetch(url, { ...request, signal: AbortSignal.timeout(5 * SECOND) }).catch((error) => {
        throw new StoreError(`${name}: no answer (${codeOf(error.cause) ?? error.name})`);
      });
      // A cache repeats the old date, and says how long it has held the reply.
      const age = Number(headers.get("age")) || 0;
      const time = Date.parse(headers.get("date") ?? "") + age * SECOND;
      if (Number.isNaN(time)) throw new StoreError(`${name}: its reply has no Date header`);
      return [{ time, resolution: SECOND }];
    },
  };
}
