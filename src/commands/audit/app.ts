// Audits one app.
import { revokedTarget } from "../../access/close/came-back.ts";
import { attempt } from "../../access/close/pass.ts";
import { readSource } from "../../access/close/scan.ts";
import { isUnissued } from "../../access/who/ledger.ts";
import { Links } from "../../access/who/links.ts";
import type { Found, Target } from "../../access/who/target.ts";
import { acceptancesOf, findingId } from "../../model/acceptance.ts";
import { answersTo, fold } from "../../model/account.ts";
import type { App, AppHandle, Source } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import { afterRevoke, REVOCABLE } from "../../model/exposures.ts";
import type { Remark } from "../../model/holding.ts";
import { isFactor, isNote, KINDS } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import type { UnreadableResult } from "../../model/result.ts";
import { quoted } from "../../model/shell.ts";
import { diskMaps } from "../../stores/disk-map.ts";
import { backlogDrafts } from "./backlog.ts";
import { Census } from "./census.ts";
import { Holders } from "./holders.ts";
import { limitDrafts } from "./limits.ts";
import { Lists } from "./lists.ts";
import { permissionDrafts } from "./permissions.ts";
import type { AppAudit, Draft, Finding, Policy } from "./result.ts";
import { codesFor, rulesOf } from "./rules.ts";

export interface Standards {
  readonly policy: Policy;
  /** The names and addresses of current staff, in lower case. */
  readonly staff?: ReadonlySet<string>;
}

export type Audited = AppAudit & { readonly findings: readonly Finding[] };

export async function auditApp(env: Env, handle: AppHandle, standards: Standards): Promise<Audited> {
  try {
    env.progress(handle.name, "connecting");
    return await auditOpened(env, await handle.open(), handle.protect, standards);
  } catch (error) {
    const errors = [messageOf(error)];
    return { app: handle.name, accounts: 0, entries: 0, unreadable: [], errors, notes: [], findings: [] };
  }
}

async function auditOpened(env: Env, app: App, protect: readonly string[], standards: Standards): Promise<Audited> {
  const { policy, staff } = standards;
  const holders = new Holders(app);
  const lists = new Lists(holders, await diskMaps());
  const links = new Links(await env.journal.links.list(app.name));
  env.progress(app.name, "reading accounts");
  await holders.load(env, (account) => {
    if (account.admin) lists.add("administrator", { by: "id", value: account.id });
    if (!staff || links.namesFor(account).some((name) => staff.has(fold(name)))) return;
    if (!protect.some((name) => answersTo(account, name))) lists.add("not-on-roster", { by: "id", value: account.id });
  });
  for (const [value, { state }] of holders.ledger) if (state !== "closed") lists.add("unfinished", { by: "id", value });
  for (const { person } of await env.journal.pending.list(app.name)) {
    lists.add("unfinished", { by: "name", value: person.name });
  }

  const revoked = await revokedTarget(env, app.name);
  const hasLedger = revoked !== undefined || holders.ledger.size > 0;
  // Nearly every account has these, and they matter only where the ledger forbids them.
  const isCommon = ({ kind, enables }: Source): boolean => enables || kind === "password" || kind === "address";
  const censuses = app.sources.filter(({ kind }) => !isFactor(kind)).map((source) => new Census(source));
  const errors: string[] = [];
  const unreadable: UnreadableResult[] = [];
  const failed = new Set<Census>();
  for (const census of censuses.toSorted((a, b) => KINDS.indexOf(a.source.kind) - KINDS.indexOf(b.source.kind))) {
    const { source } = census;
    if (!hasLedger && isCommon(source)) continue;
    env.progress(app.name, `reading ${source.name}`);
    const reading = await readSource(env, app, source, "everyone", (batch) =>
      count(env, batch, { census, lists, revoked, policy }),
    );
    if (reading.unreadable) unreadable.push(reading.unreadable);
    if (!reading.error) continue;
    errors.push(messageOf(reading.error));
    failed.add(census);
  }

  const drafts: Draft[] = [];
  const notes: string[] = [];
  const read = censuses.filter((census) => !failed.has(census));
  const steps = [
    ...read.map(
      (census) => async () => drafts.push(...permissionDrafts(census), ...(await census.drafts(app.name, env.now()))),
    ),
    ...read.map(
      ({ source }) =>
        async () =>
          drafts.push(...(await backlogDrafts(env, app.name, source))),
    ),
    async () => drafts.push(...(await limitDrafts(read, policy))),
    async () => notes.push(...(await blindSpots(env, app))),
  ];
  for (const step of steps) errors.push(...(await attempt(step)));

  const accepted = await acceptancesOf(env, app.name);
  const general = drafts.map(({ about, ...draft }): Finding => {
    const id = findingId(app.name, draft.code, about);
    const fix = draft.fix ?? `sessctl accept ${quoted(id)} --reason TEXT`;
    return { id, app: app.name, ...draft, fix, accounts: [], accepted: accepted.get(id) };
  });
  return {
    app: app.name,
    accounts: holders.count,
    entries: censuses.reduce((sum, { entries }) => sum + entries, 0),
    unreadable: unreadable,
    errors: unique(errors),
    notes,
    findings: [...(await lists.findings(rulesOf(policy), accepted)), ...general],
  };
}

/** Counts a batch of one source's holdings, and lists those that break a rule. */
async function count(
  env: Env,
  batch: readonly Found[],
  { census, lists, revoked, policy }: { census: Census; lists: Lists; revoked?: Target; policy: Policy },
): Promise<void> {
  const { source } = census;
  const { holders } = lists;
  const blocked = holders.app.blockedWhenDisabled?.includes(source.name) ?? false;
  const setting = { source, policy, now: env.now(), blocked };
  const back = new Set(revoked?.takes(source) ? (await revoked.choose?.(batch, source, true))?.taken : []);
  const holdersOf = await holders.of(batch.map(({ holding }) => holding));
  for (const found of batch) {
    const { holding } = found;
    census.see(holding, setting.now);
    const own = holdersOf(holding).filter(({ value }) => !isUnissued(holding, holders.ledger.get(value)));
    if (own.length === 0 && holding.rotatedAt !== undefined) continue;
    for (const holder of own.length === 0 && source.kind === "token" ? [undefined] : own) {
      const codes = codesFor(holding, holder, setting);
      if (back.has(found) && !codes.includes("came-back")) lists.add("revoked-came-back", holder, source, found);
      else for (const code of codes) lists.add(code, holder, source, found);
    }
  }
}

/** What no source holds cannot be counted, and an audit that is silent about it would look complete. */
async function blindSpots(env: Env, app: App): Promise<string[]> {
  const remarks: Remark[] = [];
  for (const kind of REVOCABLE) remarks.push(...(await afterRevoke(app.exposures, kind, { revokedAt: env.now() })));
  return unique(remarks.flatMap((remark) => (isNote(remark) ? [] : `Not audited: ${remark.summary}`)));
}
