// Stops and starts an app that keeps a source in memory, so that no kill leaves it stopped unnoticed.
import type { App, Source } from "../../model/app.ts";
import { exclusively, type Job, log, type RunningJob } from "../../model/job.ts";

/** Runs the work with the app stopped, if the source needs that. The start is owed in the journal before the stop. */
export async function whileStopped<T>(job: RunningJob, app: App, source: Source, work: () => Promise<T>): Promise<T> {
  const { pause } = source;
  if (!pause) return work();
  return exclusively(job, lockOf(app, source), async () => {
    await job.journal.write(async (journal) => {
      await journal.owedStarts.put(app.name, source.name, source.name);
      await log(journal, job, { event: "app.stopping", app: app.name, data: { source: source.name } });
    });
    try {
      await pause.stop();
      return await work();
    } finally {
      await start(job, app, source);
    }
  });
}

/** The sources whose app was stopped by a run that is no longer there to start it. */
export async function leftStopped(job: Job, app: App): Promise<Source[]> {
  const left: Source[] = [];
  for (const source of await owedStarts(job, app)) {
    const release = await job.journal.tryLock(lockOf(app, source));
    if (release && (await owedStarts(job, app).finally(release)).includes(source)) left.push(source);
  }
  return left;
}

async function owedStarts(job: Job, app: App): Promise<Source[]> {
  const owed = await job.journal.owedStarts.list(app.name);
  return app.sources.filter(({ name, pause }) => pause && owed.includes(name));
}

export async function payOwedStarts(job: RunningJob, app: App): Promise<void> {
  for (const source of await owedStarts(job, app)) {
    await exclusively(job, lockOf(app, source), async () => {
      if ((await owedStarts(job, app)).includes(source)) await start(job, app, source);
    });
  }
}

async function start(job: RunningJob, app: App, source: Source): Promise<void> {
  await source.pause?.start();
  await job.journal.write(async (journal) => {
    await journal.owedStarts.drop(app.name, source.name);
    await log(journal, job, { event: "app.started", app: app.name, data: { source: source.name } });
  });
}

function lockOf(app: App, source: Source): string {
  return `pause:${app.name}:${source.name}`;
}
