import { identityOf } from "../model/account.ts";
import type { AppHandle, Revocable } from "../model/app.ts";
import { Refusal } from "../model/errors.ts";
import { type Exposure, isNote, type Kind, type Remark } from "../model/holding.ts";
import { type Job, type RunningJob, startRun, wait } from "../model/job.ts";
import type { Revocation } from "../model/journal.ts";
import type { AccessResult } from "../model/result.ts";
import { Secret } from "../model/secret.ts";
import { SECOND } from "../model/time.ts";
import { revokedScope } from "./close/came-back.ts";
import { Revoker } from "./close/edit.ts";
import { lockBarrier } from "./close/lock.ts";
import type { Search } from "./close/search.ts";
import { type Selector, select } from "./close/selector.ts";
import { invalidate, sweepUntilClean } from "./close/sweep.ts";
import { type AppWork, conclude, record, untouchedIn } from "./result/conclude.ts";
import { type Confirm, preview } from "./result/preview.ts";
import { protectedAmong } from "./who/guards.ts";
import { type AppPlan, answered, planAll, refuseRefused, refuseUnknown } from "./who/plan.ts";

export interface RevokeOptions {
  readonly kinds: readonly Revocable[];
  readonly before?: number;
  readonly force: boolean;
  readonly settle: number;
  readonly dryRun: boolean;
  readonly confirm?: Confirm;
}

/** Ends sessions and tokens. The accounts stay usable. */
export async function revoke(
  job: Job,
  handles: readonly AppHandle[],
  selector: Selector,
  options: RevokeOptions,
): Promise<AccessResult> {
  const people = "user" in selector ? [selector.user] : [];
  const named = "except" in selector ? selector.except : people;
  const guarded = "user" in selector && !options.force;
  const plannings = await planAll(job, handles, named, async (handle, _app, matches) =>
    guarded ? protectedAmong(handle, matches) : [],
  );
  if (options.dryRun || "fingerprint" in selector) await Promise.all(plannings.map(({ answer }) => answer));
  const early = answered(plannings);
  refuseRefused(early);
  // A mistyped exception would be revoked with the rest, so an app that did not answer is no excuse for it.
  const heard = early.filter(({ error }) => error === undefined);
  if ("except" in selector && heard.length > 0) refuseUnknown(named, heard);
  else if (early.length === handles.length) refuseUnknown(named, early);

  if (options.dryRun || "fingerprint" in selector) {
    const works = early.map((plan) => select(job, plan, selector, options));
    await Promise.all(works.map(({ search }) => search?.look()));
    for (const { search } of works) if (search) await addSurvivors(search, selector, options);
    const found = await conclude(works, people);
    if ("fingerprint" in selector) await refuseUnknownFingerprint(job, selector.fingerprint, found);
    if (options.dryRun) return { ...found, dryRun: true };
    await options.confirm?.({ apps: found.apps, waiting: [] });
  } else if (options.confirm) {
    const workOf = (plan: AppPlan): AppWork => select(job, plan, selector, options);
    await options.confirm(await preview(plannings, workOf, (plan) => untouchedIn(plan, people)));
  }

  const { kinds, before, settle } = options;
  const running = await startRun(job, "revoke", { selector, kinds, before });
  const unfinished = unfinishedRemark(running, selector, kinds);
  await job.journal.write(async (journal) => {
    for (const { name } of handles) await journal.remarks.put(revokedScope(name), unfinished.code, unfinished);
  });
  // Apps keep times in whole seconds, so only a whole second tells earlier logins from later ones.
  const began = ("all" in selector ? Math.ceil : Math.floor)(job.now() / SECOND) * SECOND;
  await wait(job, began - job.now());
  const cutOff = before ?? ("all" in selector ? began : undefined);
  const allLocked = lockBarrier(handles.length);
  const works = plannings.map(async ({ answer }) => {
    const work = select(job, await answer, selector, { ...options, before: cutOff });
    const { plan, search } = work;
    await search?.attempt("revoke", async () => {
      await writeRules(running, plan, selector, kinds, Math.min(before ?? began, began));
      const revoker = new Revoker(running, search);
      await revoker.lock();
      await invalidate(search);
      await allLocked();
      await sweepUntilClean(revoker, { settle, finishedBefore: false });
      if (plan.refused.length === 0 && search.targets.every((target) => search.isClean(target))) {
        await job.journal.write((journal) => journal.remarks.drop(revokedScope(plan.name), unfinished.code));
      }
      const left = await job.journal.remarks.list(revokedScope(plan.name));
      for (const { remarks } of search.targets) remarks.push(...left.filter((remark) => !isUnfinished(remark)));
    });
    if (search) await addSurvivors(search, selector, options);
    return work;
  });
  return record(running, await conclude(await Promise.all(works), people));
}

async function addSurvivors(search: Search, selector: Selector, { kinds }: RevokeOptions): Promise<void> {
  await search.attempt("survivors", async () => {
    for (const target of search.targets) {
      const seen = [...search.tallies(target)].flatMap(([{ kind }, { found }]) => (found > 0 ? kind : []));
      for (const kind of kinds) {
        if ("fingerprint" in selector && !seen.includes(kind)) continue;
        target.remarks.push(...(await search.app.survivors(kind, search.job.now())));
      }
    }
  });
}

/** A mistyped fingerprint must not read as "closed". */
async function refuseUnknownFingerprint(job: Job, fingerprint: string, { verdict, apps }: AccessResult): Promise<void> {
  if (verdict !== "closed") return;
  for (const { app } of apps) if ((await job.journal.findRevoked(app, [fingerprint])).length > 0) return;
  throw new Refusal(`no session or token has the fingerprint ${fingerprint}. sessctl inspect USER lists them`);
}

function writeRules(
  job: RunningJob,
  plan: AppPlan,
  selector: Selector,
  kinds: readonly Kind[],
  before: number,
): Promise<void> {
  const rule = { key: job.run.id, app: plan.name, except: [], kinds, before, run: job.run.id };
  const identities = plan.matches.map(({ subject }) => identityOf(subject));
  let rules: Revocation[] = [{ ...rule, kinds: [] }];
  if ("user" in selector) rules = identities.map((account) => ({ ...rule, key: `${rule.key}/${account.id}`, account }));
  if ("all" in selector) rules = plan.refused.length > 0 ? [] : [{ ...rule, except: identities }];
  return job.journal.write(async (journal) => {
    for (const each of rules) await journal.revocations.put(plan.name, each.key, each);
  });
}

/** Stays in the ledger until the same revocation runs to its end. */
function unfinishedRemark(job: RunningJob, selector: Selector, kinds: readonly Revocable[]): Exposure {
  const digest = job.journal.fingerprint(new Secret(JSON.stringify([selector, kinds])));
  return {
    code: `unfinished-revoke/${digest}`,
    appWide: true,
    summary: `The revocation in run ${job.run.id} did not finish here.`,
    remedy: "Run the same sessctl revoke command again.",
  };
}

function isUnfinished(remark: Remark): boolean {
  return !isNote(remark) && remark.code.startsWith("unfinished-revoke/");
}
