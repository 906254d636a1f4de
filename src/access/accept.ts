// `accept`: records that a person has dealt with an exposure or a finding.
import { type AcceptanceResult, acceptanceResult } from "../model/acceptance.ts";
import { Refusal } from "../model/errors.ts";
import { finishRun, type Job, log, startRun } from "../model/job.ts";
import type { Acceptance } from "../model/journal.ts";
import { iso } from "../model/time.ts";

export interface AcceptResult extends AcceptanceResult {
  readonly run: string;
  readonly id: string;
}

export async function accept(
  job: Job,
  { id, reason, until, covers }: Omit<Acceptance, "operator" | "at">,
): Promise<AcceptResult> {
  const [app = ""] = id.split("/");
  if (reason.trim() === "") throw new Refusal("--reason must say how it was dealt with");
  if (until !== undefined && until <= job.now()) throw new Refusal(`--until ${iso(until)} has already passed`);

  const running = await startRun(job, "accept");
  const acceptance: Acceptance = { id, reason, operator: job.by.operator, at: job.now(), until, covers };
  const result = { run: running.run.id, id, ...acceptanceResult(acceptance) };
  await job.journal.write(async (journal) => {
    await journal.acceptances.put(app, id, acceptance);
    await log(journal, running, { event: "finding.accepted", app, data: result });
  });
  await finishRun(running, result);
  return result;
}
