// Tells which credentials of accounts in use were revoked earlier and are back, as after restoring a backup.
import { type Identity, Subjects } from "../../model/account.ts";
import type { Source } from "../../model/app.ts";
import { beganBefore, type Holding, isCredential } from "../../model/holding.ts";
import type { Job } from "../../model/job.ts";
import type { Revocation } from "../../model/journal.ts";
import type { Found, Target } from "../who/target.ts";
import { fingerprintOwners } from "./record.ts";

/** Where the journal files what `revoke` left behind in an app. */
export function revokedScope(app: string): string {
  return `${app}:revoked`;
}

/** A visitor's cart is nobody's way in. A token with no owner still is one. */
export function isAnonymous({ owners }: Holding, { kind }: Source): boolean {
  return kind === "session" && owners.length === 0;
}

/** Those of the batch that the journal has as revoked. An id that has since been issued anew does not count. */
export async function revokedAmong(job: Job, app: string, batch: readonly Found[]): Promise<Set<Found>> {
  const known = await job.journal.findRevoked(
    app,
    batch.map(({ fingerprint }) => fingerprint),
  );
  const byFingerprint = new Map(known.map((revoked) => [revoked.fingerprint, revoked]));
  return new Set(
    batch.filter(({ fingerprint, holding }) => {
      const revoked = byFingerprint.get(fingerprint);
      if (!revoked || revoked.owners !== fingerprintOwners(job.journal, holding.owners)) return false;
      return beganBefore(holding, revoked.at + 1) !== false;
    }),
  );
}

/** The credentials that must stay revoked although their accounts are in use, if the ledger has any for the app. */
export async function revokedTarget(job: Job, app: string): Promise<Target | undefined> {
  const rules = await job.journal.revocations.list(app);
  const remarks = await job.journal.remarks.list(revokedScope(app));
  if (rules.length === 0 && remarks.length === 0) return undefined;
  const covers = coverage(rules);
  return {
    person: "revoked credentials",
    scope: revokedScope(app),
    remarks,
    isRevoked: true,
    revokedAt: rules.reduce((latest, { before }) => Math.max(latest, before), 0),
    takes: ({ kind }) => isCredential(kind),
    async choose(offer, source) {
      const batch = offer.filter(({ holding }) => !isAnonymous(holding, source));
      const revoked = await revokedAmong(job, app, batch);
      return { taken: batch.filter((found) => revoked.has(found) || covers(found.holding, source)) };
    },
  };
}

function coverage(rules: readonly Revocation[]): (holding: Holding, source: Source) => boolean {
  const personal = Subjects.of<Identity & { rule: Revocation }>(
    rules.flatMap((rule) => (rule.account ? { ...rule.account, rule } : [])),
  );
  const general = rules.filter(({ account }) => !account).map((rule) => ({ rule, except: Subjects.of(rule.except) }));
  return (holding, { kind }) =>
    [
      ...(personal?.owning(holding.owners) ?? []),
      ...general.filter(({ except }) => !except?.owns(holding.owners)),
    ].some(({ rule }) => rule.kinds.includes(kind) && beganBefore(holding, rule.before) === true);
}
