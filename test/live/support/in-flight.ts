import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { LiveApp } from "../../support/app.ts";
import { expectStatus, type HttpClient } from "../../support/http.ts";
import { waitFor } from "../../support/process.ts";
import { run } from "./prove.ts";

/**
 * Offboards alice while her browser waits for the app's `/slow`, which ends 2 s after her account is disabled.
 * Resolves when that request has ended. `offboarding` is still running then, unless it had no time to settle.
 */
export async function offboardDuring(
  app: LiveApp,
  browser: HttpClient,
  path: string,
  config: string,
  ...args: string[]
) {
  const started = join(app.folder, "slow.started");
  rmSync(started, { force: true });
  const request = browser.get(path);
  await waitFor(() => existsSync(started), "the slow request");
  const offboarding = run(config, "offboard", "alice", "--yes", "--settle", "5s", ...args);
  return { reply: expectStatus(await request, 200), offboarding };
}

/** The sources in which something came back after the first sweep. */
export function returnedIn({ apps }: { apps: { targets: { steps: { source: string; returned: number }[] }[] }[] }) {
  const steps = apps.flatMap(({ targets }) => targets.flatMap((target) => target.steps));
  return steps.filter(({ returned }) => returned > 0).map(({ source }) => source);
}
