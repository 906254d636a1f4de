// The ids of findings, and the acceptances that settle them.

import type { Env } from "./env.ts";
import type { Acceptance } from "./journal.ts";
import type { AcceptanceResult } from "./result.ts";
import { iso } from "./time.ts";

/** The id of an exposure, a finding or an unreadable entry. */
export function findingId(app: string, code: string, about?: string): string {
  return about === undefined ? `${app}/${code}` : `${app}/${code}/${about}`;
}

/** The acceptances that are in force, by id: one app's, or all. */
export async function acceptancesOf(
  env: Pick<Env, "journal" | "now" | "accepted">,
  app?: string,
): Promise<Map<string, AcceptanceResult>> {
  const all = await env.journal.acceptances.list(app);
  const inForce = all.filter(({ until }) => until === undefined || until > env.now());
  const accepted = new Map<string, AcceptanceResult>();
  for (const acceptance of inForce.sort((a, b) => a.at - b.at)) {
    const result = acceptanceResult(acceptance);
    for (const id of acceptance.covers ?? [acceptance.id]) accepted.set(id, result);
  }
  for (const [id, reason] of Object.entries(env.accepted ?? {})) {
    accepted.set(id, { reason, operator: "the config", at: iso(env.now()), permanent: true });
  }
  return accepted;
}

/** An acceptance covers what had begun when it was made, never a later closure or incident. */
export function covering(acceptance: AcceptanceResult | undefined, since: number): AcceptanceResult | undefined {
  return acceptance && (acceptance.permanent || Date.parse(acceptance.at) >= since) ? acceptance : undefined;
}

export function acceptanceResult({ reason, operator, at, until }: Acceptance): AcceptanceResult {
  return { reason, operator, at: iso(at), until: iso(until) };
}
