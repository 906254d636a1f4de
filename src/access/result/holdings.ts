// A holding as results and the audit log show it: with a fingerprint in place of its secret.
import type { Source } from "../../model/app.ts";
import { hasExpired } from "../../model/holding.ts";
import type { HoldingResult } from "../../model/result.ts";
import { iso } from "../../model/time.ts";
import type { Found } from "../who/target.ts";

export function holdingResult(source: Source, { holding, fingerprint }: Found, now: number): HoldingResult {
  return {
    source: source.name,
    kind: source.kind,
    fingerprint,
    label: holding.label,
    client: holding.client,
    startedAt: iso(holding.startedAt),
    lastUsedAt: iso(holding.lastUsedAt),
    expiresAt: iso(holding.expiresAt),
    absoluteAt: iso(holding.absoluteAt),
    expired: hasExpired(holding, now),
    signsIn: source.signsIn,
    zoneUnknown: holding.vague || undefined,
  };
}
