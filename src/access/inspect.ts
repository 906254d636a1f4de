// `inspect`: what one person holds in every app, and the limits of their sessions.

import type { App, AppHandle } from "../model/app.ts";
import type { Env } from "../model/env.ts";
import type { Person } from "../model/journal.ts";
import { lookAtAll } from "./close/close.ts";
import { type AppWork, attempt, withErrors, workOn } from "./close/pass.ts";
import type { InspectResult, LimitResult } from "./results.ts";
import { accountTarget } from "./who/ledger.ts";
import { planStrictly } from "./who/plan.ts";

export async function inspect(env: Env, handles: readonly AppHandle[], person: Person): Promise<InspectResult> {
  const plans = await planStrictly(env, handles, [person]);
  const limits: LimitResult[] = [];
  const works: AppWork[] = [];
  for (const plan of plans) {
    const { run } = workOn(plan, (app) =>
      plan.matches.map((match) => ({ ...accountTarget(app, match, "offboard"), intent: "look" })),
    );
    const errors = await attempt(async () => {
      if (run && run.targets.length > 0) limits.push(...(await limitsOf(run.app)));
    });
    works.push({ plan, run: run && withErrors(run, errors) });
  }
  return { ...(await lookAtAll(env, works, [person])), limits };
}

async function limitsOf(app: App): Promise<LimitResult[]> {
  const sessions = app.sources.filter(({ kind, limits }) => kind === "session" && limits);
  return Promise.all(
    sessions.map(async (source) => ({ app: app.name, source: source.name, ...(await source.limits?.()) })),
  );
}
