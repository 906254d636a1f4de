// `accept`: records that a person has dealt with an exposure or a finding.

import { acceptanceResult } from "../model/acceptance.ts";
import { type Env, finishRun, log, startRun } from "../model/env.ts";
import { Refusal } from "../model/errors.ts";
import type { Acceptance } from "../model/journal.ts";
import { iso } from "../model/time.ts";
import type { AcceptResult } from "./results.ts";

export async function accept(
  env: Env,
  { id, reason, until, covers }: Omit<Acceptance, "operator" | "at">,
): Promise<AcceptResult> {
  const [app = ""] = id.split("/");
  if (reason.trim() === "") throw new Refusal("--reason must say how it was dealt with");
  if (until !== undefined && until <= env.now()) throw new Refusal(`--until ${iso(until)} has already passed`);

  const running = await startRun(env, "accept");
  const acceptance: Acceptance = { id, reason, operator: env.by.operator, at: env.now(), until, covers };
  const result = { run: running.run.id, id, ...acceptanceResult(acceptance) };
  await env.journal.write(async (journal) => {
    await journal.acceptances.put(app, id, acceptance);
    await log(journal, running, { event: "finding.accepted", app, data: result });
  });
  await finishRun(running, result);
  return result;
}
