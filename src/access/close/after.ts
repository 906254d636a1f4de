// Runs an app's `after` commands, which end what the app keeps in memory. They are owed from each edit until they succeed.
import { nameOf } from "../../model/account.ts";
import { log, type RunEnv } from "../../model/env.ts";
import { accountsAmong, isEdited, subjectsOf, type Target } from "../who/target.ts";
import { type AppRun, attempt, type Pass } from "./pass.ts";
import { markEnded } from "./states.ts";

/** The names of the commands that have succeeded since the target last lost a holding. */
export function endedFor(run: AppRun, target: Target): readonly string[] {
  if (target.entry) return target.entry.ended ?? [];
  return sinceLastEdit(run, target).flatMap(({ ended = [] }) => ended);
}

function sinceLastEdit({ passes }: AppRun, target: Target): readonly Pass[] {
  return passes.slice(passes.findLastIndex(({ scans }) => scans.some(({ removed }) => removed?.has(target))) + 1);
}

function owed(run: AppRun, name: string): Target[] {
  // One that has failed waits for the next run.
  if (run.passes.some(({ errors }) => errors?.some((error) => error.startsWith(`after.${name}: `)))) return [];
  const reopened = new Set<Target>(accountsAmong(run.targets).filter(({ intent }) => intent === "reopen"));
  return run.targets.filter((target) => {
    const isOnlyChecked = target.isRevoked || reopened.has(target);
    if (isOnlyChecked && sinceLastEdit(run, target).length === run.passes.length) return false;
    return isEdited(target) && !endedFor(run, target).includes(name);
  });
}

export function owesCommands(run: AppRun): boolean {
  return (run.app.after ?? []).some(({ name }) => owed(run, name).length > 0);
}

/** In the config's order, each once for all targets. A failure stops none of the others. */
export async function runAfter(env: RunEnv, run: AppRun): Promise<Pass> {
  const { app } = run;
  const ended: string[] = [];
  const errors: string[] = [];
  for (const { name, run: command } of app.after ?? []) {
    const targets = owed(run, name);
    if (targets.length === 0) continue;
    env.progress(app.name, `running after.${name}`);
    const failures = await attempt(async () => {
      await command(subjectsOf(targets).map(nameOf));
      await env.journal.write(async (journal) => {
        await markEnded(journal, app, accountsAmong(targets), name);
        await log(journal, env, { event: "app.command", app: app.name, data: { name } });
      });
      ended.push(name);
    });
    errors.push(...failures.map((failure) => `after.${name}: ${failure}`));
  }
  return { scans: [], errors, ended };
}
