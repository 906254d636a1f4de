// Tells which credentials of accounts in use were revoked earlier and are back, as after restoring a backup.
import { type Identity, Subjects } from "../../model/account.ts";
import type { Source } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { beganBefore, type Exposure, type Holding, isCredential } from "../../model/holding.ts";
import type { Revocation } from "../../model/journal.ts";
import { groupBy } from "../../model/lists.ts";
import { iso, SECOND } from "../../model/time.ts";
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

/**
 * Those of the batch that the journal has as revoked. A key that can be issued again is back only if it began before
 * its revocation. Where its start does not tell, it is left in place as a doubt.
 */
export async function revokedAmong(
  env: Env,
  app: string,
  source: Source,
  batch: readonly Found[],
): Promise<{ back: Set<Found>; doubts: Exposure[] }> {
  const known = await env.journal.findRevoked(
    app,
    batch.map(({ fingerprint }) => fingerprint),
  );
  const byFingerprint = groupBy(known, ({ fingerprint }) => fingerprint);
  const back = new Set<Found>();
  const doubts: Exposure[] = [];
  for (const found of batch) {
    const { fingerprint, holding } = found;
    const revoked = byFingerprint
      .get(fingerprint)
      ?.find(({ owners }) => owners === fingerprintOwners(env.journal, holding.owners));
    if (!revoked || holding.keys === "fixed" || beganBefore(holding, revoked.at + 1) === false) continue;
    // Apps keep whole seconds, so a start in the second of the revocation may have come after it.
    const beganEarlier = beganBefore(holding, Math.floor(revoked.at / SECOND) * SECOND) === true;
    if (holding.keys !== "reusable" || beganEarlier) back.add(found);
    else doubts.push(issuedAgain(source, found, revoked.at));
  }
  return { back, doubts };
}

function issuedAgain({ name }: Source, { fingerprint, holding }: Found, revokedAt: number): Exposure {
  const owners = holding.owners.map(({ by, value }) => `${by} ${value}`).join(", ");
  return {
    code: `issued-again/${fingerprint}-${revokedAt.toString(36)}`,
    appWide: true,
    summary: `${name} again has ${holding.label ?? "an entry"} of the account with ${owners}, which was revoked on ${iso(revokedAt).slice(0, 10)}. It may have been issued again, so it was left.`,
    remedy: "If it is new, accept this. If a backup brought it back, remove it in the app, or contain the account.",
  };
}

/** Whether `revoke --all` leaves a holding in place. A remember-me token counts as a session, and goes. */
export function sparing(
  spared: Revocation["spared"],
): (holding: Holding, source: Source) => "protected" | "public-key" | undefined {
  const accounts = Subjects.of(spared?.tokensOf ?? []);
  return ({ owners, publicKey }, { kind, signsIn }) => {
    if (publicKey && spared?.publicKeys) return "public-key";
    return kind === "token" && !signsIn && accounts?.owns(owners) ? "protected" : undefined;
  };
}

/** The credentials that must stay revoked although their accounts are in use, if the ledger has any for the app. */
export async function revokedTarget(env: Env, app: string): Promise<Target | undefined> {
  const rules = await env.journal.revocations.list(app);
  const remarks = await env.journal.remarks.list(revokedScope(app));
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
      const covered = new Set(batch.filter(({ holding }) => covers(holding, source)));
      const { back, doubts } = await revokedAmong(
        env,
        app,
        source,
        batch.filter((found) => !covered.has(found)),
      );
      return { taken: [...covered, ...back], remarks: doubts };
    },
  };
}

function coverage(rules: readonly Revocation[]): (holding: Holding, source: Source) => boolean {
  const personal = Subjects.of<Identity & { rule: Revocation }>(
    rules.flatMap((rule) => (rule.account ? { ...rule.account, rule } : [])),
  );
  const general = rules
    .filter(({ account }) => !account)
    .map((rule) => ({ rule, except: Subjects.of(rule.except), spares: sparing(rule.spared) }));
  return (holding, source) =>
    [
      ...(personal?.owning(holding.owners) ?? []),
      ...general.filter(({ except, spares }) => !except?.owns(holding.owners) && !spares(holding, source)),
    ].some(({ rule }) => rule.kinds.includes(source.kind) && beganBefore(holding, rule.before) === true);
}
