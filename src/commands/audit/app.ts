import { revokedTarget } from "../../access/close/came-back.ts";
import { Search } from "../../access/close/search.ts";
import type { Target } from "../../access/who/target.ts";
import { findingId } from "../../model/acceptance.ts";
import { allNames, answersTo, fold } from "../../model/account.ts";
import type { App, AppHandle, Source } from "../../model/app.ts";
import { messageOf } from "../../model/errors.ts";
import { isNote } from "../../model/holding.ts";
import type { Job } from "../../model/job.ts";
import { unique } from "../../model/lists.ts";
import { quoted } from "../../stores/command.ts";
import { Census } from "./census.ts";
import { Holders } from "./holders.ts";
import { limitDrafts } from "./limits.ts";
import { Lists } from "./lists.ts";
import { permissionDrafts } from "./permissions.ts";
import type { Policy } from "./policy.ts";
import type { AppAudit, Draft, Finding } from "./result.ts";
import { codesFor, rulesOf } from "./rules.ts";

export interface Standards {
  readonly policy: Policy;
  /** The names and addresses of current staff, in lower case. */
  readonly staff?: ReadonlySet<string>;
}

export type Audited = AppAudit & { readonly findings: readonly Finding[] };

export async function auditApp(job: Job, handle: AppHandle, standards: Standards): Promise<Audited> {
  try {
    job.progress(handle.name, "connecting");
    return await auditOpened(job, await handle.open(), handle.protect, standards);
  } catch (error) {
    const errors = [messageOf(error)];
    return { app: handle.name, accounts: 0, entries: 0, unreadable: [], errors, notes: [], findings: [] };
  }
}

async function auditOpened(job: Job, app: App, protect: readonly string[], standards: Standards): Promise<Audited> {
  const { policy, staff } = standards;
  const holders = new Holders(app);
  const lists = new Lists(holders);
  job.progress(app.name, "reading accounts");
  await holders.load(job, (account) => {
    if (account.admin) lists.add("administrator", { by: "id", value: account.id });
    if (!staff || allNames(account).some((name) => staff.has(fold(name)))) return;
    if (!protect.some((name) => answersTo(account, name))) lists.add("not-on-roster", { by: "id", value: account.id });
  });
  for (const [value, { state }] of holders.ledger) if (state !== "closed") lists.add("unfinished", { by: "id", value });
  for (const { person } of await job.journal.pending.list(app.name)) {
    lists.add("unfinished", { by: "name", value: person.name });
  }

  const censuses = new Map(app.sources.map((source) => [source, new Census(source)]));
  const search = new Search(job, app, [await everything(job, lists, censuses, policy)]);
  await search.look();

  const drafts: Draft[] = [];
  const read = [...censuses.values()].filter(({ source }) => !search.errors.has(source));
  for (const census of read) {
    await search.attempt(census.source.name, async () => {
      drafts.push(...permissionDrafts(census), ...(await census.drafts(app.name, job.now())));
    });
  }
  await search.attempt("the limits", async () => void drafts.push(...(await limitDrafts(read, policy))));
  const notes: string[] = [];
  await search.attempt("what no source holds", async () => void notes.push(...(await blindSpots(job, app))));

  const accepted = await search.accepted();
  const general = drafts.map(({ about, ...draft }): Finding => {
    const id = findingId(app.name, draft.code, about);
    const fix = draft.fix ?? `sessctl accept ${quoted(id)} --reason TEXT`;
    return { id, app: app.name, ...draft, fix, accounts: [], accepted: accepted.get(id) };
  });
  return {
    app: app.name,
    accounts: holders.count,
    entries: [...censuses.values()].reduce((sum, { entries }) => sum + entries, 0),
    unreadable: [...search.unreadable.values()],
    errors: search.errorMessages(),
    notes,
    findings: [...(await lists.findings(rulesOf(policy), accepted)), ...general],
  };
}

/** A target that is offered every holding, counts it and takes none, so that the search keeps nothing. */
async function everything(job: Job, lists: Lists, censuses: Map<Source, Census>, policy: Policy): Promise<Target> {
  const { holders } = lists;
  const { app, ledger } = holders;
  const revoked = await revokedTarget(job, app.name);
  const hasLedger = revoked !== undefined || ledger.size > 0;
  return {
    person: "everyone",
    scope: app.name,
    remarks: [],
    // Nearly every account has these, and they matter only where the ledger forbids them.
    takes: ({ kind, enables }) => hasLedger || !(enables || kind === "password" || kind === "address"),
    async narrow(batch, source) {
      const setting = {
        source,
        policy,
        now: job.now(),
        blocked: app.blockedWhenDisabled?.includes(source.name) ?? false,
      };
      const back = new Set(revoked?.takes(source) ? await revoked.narrow?.(batch, source, true) : []);
      const holdersOf = await holders.of(batch.map(({ holding }) => holding));
      for (const found of batch) {
        const { holding } = found;
        censuses.get(source)?.see(holding, setting.now);
        const own = holdersOf(holding);
        for (const holder of own.length === 0 && source.kind === "token" ? [undefined] : own) {
          const codes = codesFor(holding, holder, setting);
          if (back.has(found) && !codes.includes("came-back")) lists.add("revoked-came-back", holder, source, found);
          else for (const code of codes) lists.add(code, holder, source, found);
        }
      }
      return [];
    },
  };
}

/** What no source holds cannot be counted, and an audit that is silent about it would look complete. */
async function blindSpots(job: Job, app: App): Promise<string[]> {
  const remarks = [...(await app.survivors("session", job.now())), ...(await app.survivors("token", job.now()))];
  return unique(remarks.flatMap((remark) => (isNote(remark) ? [] : `Not audited: ${remark.summary}`)));
}
