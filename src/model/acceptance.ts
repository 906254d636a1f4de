// The ids of findings, and the acceptances that settle them.
import type { Job } from "./job.ts";
import type { Acceptance } from "./journal.ts";
import { iso } from "./time.ts";

export interface AcceptanceResult {
  readonly reason: string;
  readonly operator: string;
  readonly at: string;
  readonly until?: string;
}

/** The id of an exposure, a finding or an unreadable entry. */
export function findingId(app: string, code: string, about?: string): string {
  return about === undefined ? `${app}/${code}` : `${app}/${code}/${about}`;
}

/** The acceptances that are in force, by id: one app's, or all. */
export async function acceptancesOf(
  job: Pick<Job, "journal" | "now">,
  app?: string,
): Promise<Map<string, AcceptanceResult>> {
  const all = await job.journal.acceptances.list(app);
  const inForce = all.filter(({ until }) => until === undefined || until > job.now());
  return new Map(inForce.map((acceptance) => [acceptance.id, acceptanceResult(acceptance)]));
}

/** An acceptance covers what had begun when it was made, never a later closure or incident. */
export function covering(acceptance: AcceptanceResult | undefined, since: number): AcceptanceResult | undefined {
  return acceptance && Date.parse(acceptance.at) >= since ? acceptance : undefined;
}

export function acceptanceResult({ reason, operator, at, until }: Acceptance): AcceptanceResult {
  return { reason, operator, at: iso(at), until: iso(until) };
}
