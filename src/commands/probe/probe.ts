// Runs all of the probe's checks.
import type { ProbeTarget } from "../../config/probe.ts";
import { messageOf, StoreError } from "../../model/errors.ts";
import { checkCookie, checkHeaders } from "./attributes.ts";
import { CHECKS, type CheckName, type Outcomes } from "./checks.ts";
import { checkIds } from "./ids.ts";
import { checkInventedId, checkLogout, checkRevocation, checkRotation, type Revoke } from "./lifecycle.ts";
import type { ProbeCheck } from "./result.ts";
import { Visitor } from "./visitor.ts";

/** Throws if the first login fails. After that, what cannot be tried is reported as unknown. */
export async function runProbe(
  target: ProbeTarget,
  { now, revoke }: { now: () => number; revoke?: Revoke },
): Promise<ProbeCheck[]> {
  const visitor = new Visitor(target);
  try {
    const login = await visitor.signIn();
    const outcomes: Outcomes = {
      ...checkCookie(login.cookie, target.signedIn.path),
      ...checkHeaders(login.page.headers),
      ...(await attempt(["new-id", "old-id-dead"], checkRotation(visitor, login))),
      ...(await attempt(["invented-id"], checkInventedId(visitor, login))),
      ...(await attempt(["logout-ends-session", "logout-expires-cookie"], checkLogout(visitor))),
      ...(await attempt(["revocation"], checkRevocation(visitor, now, revoke))),
      ...(visitor.ids.length > 1 && checkIds(visitor.ids, target.user)),
    };
    return (Object.keys(CHECKS) as CheckName[]).map((check) => {
      const { remedy, ...about } = CHECKS[check];
      const outcome = outcomes[check] ?? { status: "unknown", detail: "only one login succeeded" };
      return { check, ...about, ...outcome, ...(outcome.status === "fail" && { remedy }) };
    });
  } finally {
    await visitor.signOutEverywhere();
  }
}

function attempt(checks: readonly CheckName[], work: Promise<Outcomes>): Promise<Outcomes> {
  return work.catch((error: unknown) => {
    if (!(error instanceof StoreError)) throw error;
    return Object.fromEntries(checks.map((check) => [check, { status: "unknown", detail: messageOf(error) }]));
  });
}
