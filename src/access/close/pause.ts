// Stops and starts an app that keeps a source in memory, so that no kill leaves it stopped unnoticed.
import type { App, Source } from "../../model/app.ts";
import { type Env, exclusively, log, type RunEnv } from "../../model/env.ts";

/** Runs the work with the app stopped, if the source needs that. The start is owed in the journal before the stop. */
export async function whileStopped<T>(env: RunEnv, app: App, source: Source, work: () => Promise<T>): Promise<T> {
  const { pause } = source;
  if (!pause) return work();
  return exclusively(env, lockOf(app, source), async () => {
    await env.journal.write(async (journal) => {
      await journal.owedStarts.put(app.name, source.name, source.name);
      await log(journal, env, { event: "app.stopping", app: app.name, data: { source: source.name } });
    });
    try {
      await pause.stop();
      return await work();
    } finally {
      await start(env, app, source);
    }
  });
}

/** The sources whose app was stopped by a run that is no longer there to start it. */
export async function leftStopped(env: Env, app: App): Promise<Source[]> {
  const left: Source[] = [];
  for (const source of await stoppedSources(env, app)) {
    const release = await env.journal.tryLock(lockOf(app, source));
    if (release && (await stoppedSources(env, app).finally(release)).includes(source)) left.push(source);
  }
  return left;
}

async function stoppedSources(env: Env, app: App): Promise<Source[]> {
  const owed = await env.journal.owedStarts.list(app.name);
  return app.sources.filter(({ name, pause }) => pause && owed.includes(name));
}

export async function restartStopped(env: RunEnv, app: App): Promise<void> {
  for (const source of await stoppedSources(env, app)) {
    await exclusively(env, lockOf(app, source), async () => {
      if ((await stoppedSources(env, app)).includes(source)) await start(env, app, source);
    });
  }
}

async function start(env: RunEnv, app: App, source: Source): Promise<void> {
  await source.pause?.start();
  await env.journal.write(async (journal) => {
    await journal.owedStarts.drop(app.name, source.name);
    await log(journal, env, { event: "app.started", app: app.name, data: { source: source.name } });
  });
}

function lockOf(app: App, source: Source): string {
  return `pause:${app.name}:${source.name}`;
}
