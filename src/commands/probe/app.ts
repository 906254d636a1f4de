// `probe`, for one app of the config.
import type { ProbeTarget } from "../../config/probe.ts";
import { acceptancesOf, findingId } from "../../model/acceptance.ts";
import type { AppHandle } from "../../model/app.ts";
import { type Env, finishRun, startRun } from "../../model/env.ts";
import type { Revoke } from "./lifecycle.ts";
import { runProbe } from "./probe.ts";
import type { ProbeFinding, ProbeResult } from "./result.ts";
import { revokeNewSession } from "./store.ts";

/** Probes an app of the config. With `revokes` it edits a store, and so is a run on record. */
export async function probeApp(env: Env, app: AppHandle, target: ProbeTarget, revokes: boolean): Promise<ProbeResult> {
  const about = { app: app.name, url: target.url, user: target.user };
  const running = revokes ? await startRun(env, "probe", about) : undefined;
  const revoke: Revoke | undefined =
    running && (async (signIn) => revokeNewSession(running, await app.open(), target.user, signIn));
  env.progress(app.name, `signing in as ${target.user}`);
  const found = await runProbe(target, { now: env.now, revoke }).catch(async (error: unknown) => {
    if (running) await finishRun(running, { verdict: "unknown" });
    throw error;
  });

  const acceptances = await acceptancesOf(env, app.name);
  const checks = found.map((check): ProbeFinding => {
    const id = findingId(app.name, "probe", check.check);
    return { id, ...check, accepted: check.status === "fail" ? acceptances.get(id) : undefined };
  });
  const worst = (["unknown", "fail"] as const).find((bad) =>
    checks.some(({ status, accepted }) => status === bad && !accepted),
  );
  const result: ProbeResult = { verdict: worst ?? "pass", run: running?.run.id, ...about, checks };
  if (running) await finishRun(running, result);
  return result;
}
