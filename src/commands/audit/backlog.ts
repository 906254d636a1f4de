// Session files that the app's own collector should have deleted. They are not expired: the app still accepts them.
import type { Source } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { formatDuration } from "../../model/time.ts";
import { countExpired } from "../purge/source.ts";
import type { Draft } from "./result.ts";

export async function backlogDrafts(env: Env, app: string, source: Source): Promise<Draft[]> {
  const collected = source.collected?.();
  if (!collected) return [];
  const { left: count } = await countExpired(env, collected, env.now(), Infinity);
  if (count === 0) return [];
  const { idle = 0 } = (await collected.limits?.()) ?? {};
  return [
    {
      code: "backlog",
      about: source.name,
      severity: "low",
      summary: `Not collected in ${source.name}: ${count.toLocaleString("en-US")} unused for more than ${formatDuration(idle)}, or expired. PHP accepts a file of any age.`,
      remedy: `Repair PHP's collector, or purge from cron with apps.${app}.options.gcMaxLifetime set.`,
      fix: `sessctl purge --app ${app}`,
      count,
    },
  ];
}
