// `revoke`: ends sessions and tokens. The accounts stay usable.
import { answersTo, identityOf } from "../model/account.ts";
import type { AppHandle } from "../model/app.ts";
import { type Env, type RunEnv, refuseUnjournaled, startRun, wait } from "../model/env.ts";
import { Refusal } from "../model/errors.ts";
import type { Revocable } from "../model/exposures.ts";
import type { Exposure, Kind } from "../model/holding.ts";
import type { Revocation } from "../model/journal.ts";
import type { AccessResult } from "../model/result.ts";
import { Secret } from "../model/secret.ts";
import { SECOND } from "../model/time.ts";
import { revokedScope } from "./close/came-back.ts";
import { closeAll, lookAtAll } from "./close/close.ts";
import { type AppWork, attempt, errorsOf } from "./close/pass.ts";
import { type Selection, type Selector, select, UNFINISHED_REVOKE } from "./close/selector.ts";
import { talliesOf } from "./close/tally.ts";
import { record } from "./result/conclude.ts";
import { type Confirm, preview } from "./result/preview.ts";
import { type Ask, keepAnswers, planAsking } from "./who/ask.ts";
import { protectedAmong } from "./who/guards.ts";
import { type AppPlan, answered, refuseRefused, refuseUnknown } from "./who/plan.ts";

export interface RevokeOptions extends Omit<Selection, "spared"> {
  /** With `--all`, public keys go too. */
  readonly keys?: boolean;
  readonly force: boolean;
  readonly settle?: number;
  readonly dryRun: boolean;
  readonly ask?: Ask;
  readonly confirm?: Confirm;
}

export async function revoke(
  env: Env,
  handles: readonly AppHandle[],
  selector: Selector,
  options: RevokeOptions,
): Promise<AccessResult> {
  const people = "user" in selector ? [selector.user] : [];
  const named = "except" in selector ? selector.except : people;
  const guarded = "user" in selector && !options.force;
  const plannings = await planAsking(env, handles, named, {
    namesakes: "user" in selector ? "refuse" : "take-all",
    guard: async (handle, _app, matches) => (guarded ? protectedAmong(handle, matches) : []),
    patient: options.dryRun || "fingerprint" in selector,
    ask: "user" in selector ? options.ask : undefined,
  });
  const early = answered(plannings);
  refuseRefused(early);
  // A mistyped exception would be revoked with the rest, so an app that did not answer is no excuse for it.
  const heard = early.filter(({ error }) => error === undefined);
  if ("except" in selector && heard.length > 0) await refuseUnknown(named, heard);
  else if (early.length === handles.length) await refuseUnknown(named, early);

  const spared = new Map<string, Selection["spared"]>();
  const findSpared = async (plan: AppPlan): Promise<void> => {
    if ("all" in selector && !spared.has(plan.name)) spared.set(plan.name, await sparedIn(plan, handles, options));
  };
  const workOf = (plan: AppPlan, before = options.before): AppWork =>
    select(env, plan, selector, { kinds: options.kinds, before, spared: spared.get(plan.name) });
  await Promise.all(early.map(findSpared));
  if (options.dryRun || "fingerprint" in selector) {
    const found = await lookAtAll(
      env,
      early.map((plan) => workOf(plan)),
      people,
    );
    if ("fingerprint" in selector && typeof selector.fingerprint === "string")
      await refuseUnknownFingerprint(env, selector.fingerprint, found);
    if (options.dryRun) return { ...found, dryRun: true };
    await options.confirm?.({ apps: found.apps, waiting: [] });
  } else if (options.confirm) await options.confirm(await preview(env, plannings, workOf, people));

  const { kinds, before, settle } = options;
  const running = await startRun(env, "revoke", { selector, kinds, before });
  await keepAnswers(running, early).catch(refuseUnjournaled);
  const unfinished = unfinishedRemark(running, selector, kinds);
  await env.journal
    .write(async (journal) => {
      for (const { name } of handles) await journal.remarks.put(revokedScope(name), unfinished.code, unfinished);
    })
    .catch(refuseUnjournaled);
  // Apps keep times in whole seconds, so only a whole second tells earlier logins from later ones.
  const began = ("all" in selector ? Math.ceil : Math.floor)(env.now() / SECOND) * SECOND;
  await wait(env, began - env.now());
  const cutOff = before ?? ("all" in selector ? began : undefined);
  const works = plannings.map(async ({ answer }) => {
    const plan = await answer;
    const [error] = await attempt(() => findSpared(plan));
    return workOf(error === undefined ? plan : { ...plan, app: undefined, error }, cutOff);
  });
  const result = await closeAll(running, works, {
    people,
    settle,
    beforeLock: ({ plan }) =>
      writeRules(running, plan, selector, kinds, Math.min(before ?? began, began), spared.get(plan.name)),
    async afterSweep(work) {
      if (!isFinished(work)) return;
      await env.journal.write((journal) => journal.remarks.drop(revokedScope(work.plan.name), unfinished.code));
    },
  });
  return record(running, result);
}

/** Deleting a service account's token or everybody's public keys does lasting harm, so each has to be asked for. */
async function sparedIn(
  { name, app }: AppPlan,
  handles: readonly AppHandle[],
  { force, keys }: RevokeOptions,
): Promise<Selection["spared"]> {
  const protect = force ? [] : (handles.find((handle) => handle.name === name)?.protect ?? []);
  const found = app && protect.length > 0 ? await app.accounts.find(protect, { ignoreCase: true }) : [];
  const tokensOf = found.filter((account) => protect.some((each) => answersTo(account, each))).map(identityOf);
  return { tokensOf, publicKeys: !keys };
}

function isFinished({ plan, run }: AppWork): boolean {
  if (!run || plan.refused.length > 0 || errorsOf(run).length > 0) return false;
  return run.targets.every((target) => talliesOf(run, target).every(({ remaining }) => remaining === 0));
}

/** A mistyped fingerprint must not read as "closed". */
async function refuseUnknownFingerprint(env: Env, fingerprint: string, { verdict, apps }: AccessResult): Promise<void> {
  const isFound = apps.some(({ targets }) => targets.some(({ holdings }) => holdings.length > 0));
  if (isFound || verdict === "unknown") return;
  for (const { app } of apps) if ((await env.journal.findRevoked(app, [fingerprint])).length > 0) return;
  throw new Refusal(`no session or token has the fingerprint ${fingerprint}. sessctl inspect USER lists them`);
}

function writeRules(
  env: RunEnv,
  plan: AppPlan,
  selector: Selector,
  kinds: readonly Kind[],
  before: number,
  spared: Selection["spared"],
): Promise<void> {
  const rule = { key: env.run.id, app: plan.name, except: [], kinds, before, run: env.run.id };
  const identities = plan.matches.map(({ subject }) => identityOf(subject));
  // A rule for no kind takes nothing. It makes `verify` look for the revoked fingerprints in this app.
  let rules: Revocation[] = [{ ...rule, kinds: [] }];
  if ("user" in selector) rules = identities.map((account) => ({ ...rule, key: `${rule.key}/${account.id}`, account }));
  if ("all" in selector) rules = plan.refused.length > 0 ? [] : [{ ...rule, except: identities, spared }];
  return env.journal.write(async (journal) => {
    for (const each of rules) await journal.revocations.put(plan.name, each.key, each);
  });
}

/** Stays in the ledger until the same revocation runs to its end. */
function unfinishedRemark(env: RunEnv, selector: Selector, kinds: readonly Revocable[]): Exposure {
  const digest = env.journal.fingerprint(new Secret(JSON.stringify([selector, kinds])));
  return {
    code: UNFINISHED_REVOKE + digest,
    appWide: true,
    summary: `The revocation in run ${env.run.id} did not finish here.`,
    remedy: "Run the same sessctl revoke command again.",
  };
}
