// The one journal write that comes before an edit: fingerprints, undo data, and what the holdings leave behind.
import { describe } from "../../model/account.ts";
import type { App, Source } from "../../model/app.ts";
import { log, type RunEnv } from "../../model/env.ts";
import { endOf, isCredential, keyOfRemark, type Owner } from "../../model/holding.ts";
import type { Journal, JournalWriter, Notice, Revoked } from "../../model/journal.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { keepNotices } from "../../model/notice.ts";
import { Secret } from "../../model/secret.ts";
import { TAKEN_EVENT, type TakenData } from "../../model/taken.ts";
import { iso } from "../../model/time.ts";
import { holdingResult } from "../result/holdings.ts";
import { accountResult } from "../result/summary.ts";
import { accountsAmong, type Target } from "../who/target.ts";
import type { Taken } from "./scan.ts";
import { markEditing } from "./states.ts";
import { tracesOf } from "./traces.ts";

export interface Batch {
  readonly source: Source;
  readonly taken: readonly Taken[];
}

/** Resolves to what may be removed. That leaves out the holdings of an account that another run has restored meanwhile. */
export async function recordEdits(env: RunEnv, app: App, found: readonly Batch[]): Promise<Batch[]> {
  const targets = unique(found.flatMap(({ taken }) => taken.map(({ target }) => target)));
  if (targets.length === 0) return [];
  return env.journal.write(
    async (journal) => {
      const inForce = await markEditing(journal, env, app, targets);
      const batches = found
        .map(({ source, taken }) => ({ source, taken: taken.filter(({ target }) => inForce.has(target)) }))
        .filter(({ taken }) => taken.length > 0);
      await keepFingerprints(journal, env, app, batches);
      await keepRemarks(journal, batches);
      for (const batch of batches) await keepUndo(journal, batch);
      await logTaken(journal, env, app, batches);
      await keepNotices(journal, cameBackNotices(env, app, batches));
      return batches;
    },
    { shared: true },
  );
}

/** An earlier run left the target nothing in this source, so whatever is there now has come since. */
export function hasComeBack({ entry, isRevoked = false }: Target, source: Source): boolean {
  return isRevoked || (entry?.emptied?.includes(source.name) ?? false);
}

export function fingerprintOwners(journal: Journal, owners: readonly Owner[]): string {
  return journal.fingerprint(new Secret(JSON.stringify(owners.map(({ by, value }) => `${by}:${value}`).sort())));
}

async function keepFingerprints(
  journal: JournalWriter,
  env: RunEnv,
  app: App,
  batches: readonly Batch[],
): Promise<void> {
  const revoked: Revoked[][] = [];
  for (const { source, taken } of batches.filter(({ source }) => isCredential(source.kind))) {
    const telling = taken.filter(({ holding }) => holding.keys !== "fixed");
    revoked.push(
      telling.map(({ fingerprint, holding }) => ({
        fingerprint,
        owners: fingerprintOwners(env.journal, holding.owners),
        at: env.now(),
        expiresAt: holding.absoluteAt ?? holding.expiresAt,
      })),
    );
    if (source.kind !== "password") revoked.push(await tracesOf(journal, env, app.name, telling));
  }
  await journal.addRevoked(app.name, revoked.flat());
}

async function keepUndo(journal: JournalWriter, { source, taken }: Batch): Promise<void> {
  for (const { target, fingerprint, holding } of taken) {
    if (holding.undo === undefined) continue;
    const key = `${source.name}/${fingerprint}`;
    const late = hasComeBack(target, source);
    await journal.undo.keep(target.scope, key, {
      key,
      source: source.name,
      label: holding.label,
      value: holding.undo,
      late,
    });
  }
}

/** After a theft, what is about to be deleted is the evidence of what the thief added. */
async function logTaken(journal: JournalWriter, env: RunEnv, app: App, batches: readonly Batch[]): Promise<void> {
  const all = batches.flatMap(({ source, taken }) => (source.enables ? [] : taken.map((found) => ({ source, found }))));
  const byTarget = groupBy(all, ({ found }) => found.target);
  for (const target of accountsAmong([...byTarget.keys()]).filter(({ contained }) => contained)) {
    const holdings = byTarget.get(target)?.map(({ source, found }) => holdingResult(source, found, env.now())) ?? [];
    const data: TakenData = { account: accountResult(target.subject), holdings };
    await log(journal, env, { event: TAKEN_EVENT, app: app.name, person: target.person, data });
  }
}

/** Of remarks with one code, the one that lasts longest is kept. */
async function keepRemarks(journal: JournalWriter, batches: readonly Batch[]): Promise<void> {
  const leaving = batches
    .flatMap(({ taken }) => taken)
    .filter(({ holding }) => holding.leaves)
    .flatMap(({ holding, target }) =>
      [target.scope, target.ownScope ?? []].flat().map((scope) => ({ holding, scope })),
    );
  const earlier = await journal.remarks.byScope(leaving.map(({ scope }) => scope));
  for (const [scope, own] of groupBy(leaving, (each) => each.scope)) {
    const remarks = [...(earlier.get(scope) ?? []), ...own.flatMap(({ holding }) => holding.leaves ?? [])];
    remarks.sort((a, b) => endOf(a) - endOf(b));
    const longest = new Map(remarks.map((remark) => [keyOfRemark(remark), remark]));
    for (const [key, remark] of longest) await journal.remarks.put(scope, key, remark);
  }
}

/** Closing it again destroys the evidence that somebody had got back in, so `audit` goes on reporting that. */
function cameBackNotices(env: RunEnv, app: App, batches: readonly Batch[]): Notice[] {
  const at = env.now();
  const targets = batches.flatMap(({ source, taken }) =>
    taken.map(({ target }) => target).filter((target) => hasComeBack(target, source)),
  );
  return unique(targets).map(({ subject }) => ({
    app: app.name,
    code: "closed-again",
    about: subject?.id ?? "revoked",
    severity: "high",
    summary: `${subject ? `The closed account ${describe(subject)} held something again` : "Revoked credentials were back"} on ${iso(at).slice(0, 10)}, and sessctl removed what had come back.`,
    remedy: `Find out how it came back and whether it was used. For what was removed, run: sessctl report ${env.run.id}`,
    at,
  }));
}
