// `report`: the evidence for one run, or for a list of leavers.
import { notInConfig } from "../../access/result/untouched.ts";
import { candidateIds } from "../../access/who/doubts.ts";
import { skippedName } from "../../access/who/skipped.ts";
import { describe, fold } from "../../model/account.ts";
import type { Env } from "../../model/env.ts";
import { Refusal } from "../../model/errors.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { ALL_APPS, noticeId } from "../../model/notice.ts";
import { iso } from "../../model/time.ts";
import type { RosterRow } from "../roster/read.ts";
import { closingRunOf } from "./checklists.ts";
import { asOfNow, type Closure, latestOf, verdictOn } from "./closure.ts";
import { History } from "./history.ts";
import { isAbout } from "./linked.ts";
import type { AppGap, Control, PersonEvidence, ReportResult } from "./result.ts";
import { STATUSES, type Status } from "./status.ts";
import { historyOfRun } from "./tail.ts";

const CONTROLS: readonly Control[] = [
  { id: "OWASP ASVS 5.0, 7.4.2", about: "Sessions end when an account is disabled or deleted" },
  { id: "NIST SP 800-53, PS-4", about: "Access and credentials are withdrawn when employment ends" },
  { id: "SOC 2, CC6.2", about: "Credentials are removed once access is no longer authorised" },
  { id: "ISO/IEC 27001:2022, A.5.18", about: "Access rights are reviewed and removed" },
];

/** With `--app`, only those apps count. */
export interface Scope {
  readonly configured: readonly string[];
  readonly only?: readonly string[];
}

export interface Leavers {
  readonly name: string;
  readonly due: readonly RosterRow[];
  readonly later: readonly RosterRow[];
}

/** The people of one run, and what has become of them since. */
export async function reportRun(env: Env, wanted: string, scope: Scope): Promise<ReportResult> {
  const id = (await closingRunOf(env.journal, wanted)) ?? wanted;
  const history = await historyOfRun(env, id, scope.configured);
  const run = history.runs.get(id);
  if (run && !["offboard", "contain", "revoke", "restore", "verify"].includes(run.command ?? "")) {
    throw new Refusal(`${id} is a run of ${run.command}, which is about nobody. See: sessctl log --run ${id}`);
  }
  const now = iso(env.now());
  const named = run?.people ?? [];
  const spellings = new Map(named.map((name) => [fold(name), name]));
  const byPerson = groupBy(
    history.touched,
    ({ names, person }) => names.flatMap((name) => spellings.get(name) ?? [])[0] ?? person,
  );
  const later = groupBy(
    [...history.closures]
      .filter(({ seenAt }) => seenAt > (run?.startedAt ?? now))
      .flatMap((closure) => [...closure.people].map((name) => ({ name, closure }))),
    ({ name }) => name,
  );
  const closes = run?.command === "offboard" || run?.command === "contain";
  const people = unique([...spellings.values(), ...byPerson.keys()]).flatMap((person): PersonEvidence | [] => {
    const own = byPerson.get(person) ?? [];
    // `verify --fix` finishes in the apps that did not answer.
    for (const { closure } of (closes && later.get(fold(person))) || []) {
      if (!own.some(({ app }) => app === closure.app)) own.push(closure);
    }
    const evidence = personOf(history, person, own, run?.command === "revoke" ? [] : [fold(person)], scope, now);
    const isBlank = evidence.accounts.length + evidence.untouched.length === 0;
    if (isBlank && scope.only) return [];
    // Without an account, all that is left is what other runs found. It says nothing of a run that fell short.
    const fellShort = evidence.accounts.length === 0 && (!run?.finishedAt || run.command === "restore");
    const unasked = closes && evidence.status !== "restored" ? unaskedIn(scope, evidence) : [];
    return {
      ...evidence,
      untouched: [...evidence.untouched, ...unasked],
      ...((isBlank || fellShort || unasked.length > 0) && {
        status: "unknown",
        closedAt: undefined,
        closesAt: undefined,
      }),
      runs: unique([id, ...evidence.runs]),
    };
  });
  if (people.length === 0 && run?.finishedAt) throw new Refusal(`run ${id} found no account to report on`);
  return assemble(env, history, { run: id }, people, scope);
}

/** Everybody on a list of leavers, against the whole log. */
export async function reportLeavers(env: Env, { name, due, later }: Leavers, scope: Scope): Promise<ReportResult> {
  const history = await History.read(env);
  const now = iso(env.now());
  const current = [...history.closures].filter((closure) => history.isCurrent(closure));
  const byName = groupBy(
    current.flatMap((closure) => closure.names.map((each) => ({ name: each, closure }))),
    (each) => each.name,
  );
  const closuresOf = (names: readonly string[]): Closure[] =>
    unique(names.flatMap((each) => byName.get(each)?.map(({ closure }) => closure) ?? []));
  const notDue = new Set(later);

  const people = [...due, ...later].map((row): PersonEvidence => {
    const given = [row.name, ...(row.otherNames ?? [])].map(fold);
    // The name that the operator used leads on to the accounts named with --also and --id.
    const names = unique([...given, ...closuresOf(given).flatMap((closure) => [...closure.people])]);
    const linked = closuresOf(names).filter((closure) => names.some((each) => closure.people.has(each)));
    const namesakes = history.linksOf(given).filter(({ same }) => !same);
    const own = unique([...closuresOf(given), ...linked]).filter(
      (closure) => !namesakes.some((link) => isAbout(link, closure)),
    );
    const evidence = personOf(history, row.name, own, names, scope, now);
    const unasked = unaskedIn(scope, evidence);
    const status = leaverStatus(evidence, unasked.length > 0, notDue.has(row));
    const closedAt = status === "closed" ? evidence.closedAt : undefined;
    const leftAt = row.leavesOn === undefined ? undefined : new Date(`${row.leavesOn}T00:00`).getTime();
    return {
      ...evidence,
      status,
      leavesOn: row.leavesOn,
      leftAt: iso(leftAt),
      closedAt,
      leavingToClosureMs: closedAt && leftAt !== undefined ? Date.parse(closedAt) - leftAt : undefined,
      untouched: [...evidence.untouched, ...unasked],
    };
  });
  return assemble(env, history, { list: name }, people, scope);
}

function unaskedIn({ configured, only = configured }: Scope, { accounts, untouched }: PersonEvidence): AppGap[] {
  const asked = new Set([...accounts, ...untouched].map(({ app }) => app));
  return only.flatMap((app) => (asked.has(app) ? [] : { app, why: "not-asked", exposures: [] }));
}

function leaverStatus({ status, accounts, untouched }: PersonEvidence, hasUnasked: boolean, isEarly: boolean): Status {
  const offboarded = accounts.some(({ action, restoredAt }) => action === "offboard" && !restoredAt);
  if (isEarly && !offboarded) return "not-due";
  const tried = accounts.some(({ action }) => action) || untouched.some(({ why }) => why !== "no-match");
  if (!tried && (hasUnasked || accounts.length > 0)) return "never-offboarded";
  const keepsRights = accounts.some(({ action, restoredAt }) => action === "contain" && !restoredAt);
  return worstOf([status, ...(hasUnasked ? ["unknown" as const] : []), ...(keepsRights ? ["contained" as const] : [])]);
}

function personOf(
  history: History,
  person: string,
  all: readonly Closure[],
  names: readonly string[],
  { configured, only }: Scope,
  now: string,
): PersonEvidence {
  const { acceptances } = history;
  const isInScope = ({ app }: { app: string }): boolean => only?.includes(app) ?? true;
  const links = history.linksOf(names).filter(isInScope);
  const wasClosed = all.some(({ action, restoredAt }) => action && !restoredAt);
  const lacking = links.filter((link) => wasClosed && link.same && !all.some((closure) => isAbout(link, closure)));
  const closures = unique([...all, ...lacking.flatMap((link) => history.closureOf(link) ?? [])]).filter(isInScope);
  const settled = new Set(
    links.flatMap((link) =>
      link.same && !history.closureOf(link)?.action ? [] : candidateIds(link.app, link.account.id),
    ),
  );
  const accounts = closures.map((closure) => closure.evidence(acceptances, now, settled));
  const found = names
    .flatMap((name) => [...(history.gaps.get(name) ?? [])])
    .sort(([, a], [, b]) => (a.at < b.at ? -1 : 1));
  // That an app does not know one name is no answer about another.
  const latest = new Map([...found, ...found.filter(([, { why }]) => why !== "no-match")]);
  const gaps = [...latest].filter(
    ([app, { why }]) =>
      (only?.includes(app) ?? true) && (why !== "no-match" || !accounts.some((each) => each.app === app)),
  );
  const untouched = gaps.map(
    ([app, { why, message, exposures, at }]): AppGap => ({
      app,
      why,
      message,
      exposures: exposures.flatMap((each) => (settled.has(each.id) ? [] : asOfNow(each, at, acceptances, now))),
    }),
  );
  for (const link of lacking) {
    const message = `${describe(link.account)} is linked to this person, and no run on record closed it`;
    if (!history.closureOf(link)) untouched.push({ app: link.app, why: "not-asked", message, exposures: [] });
  }
  for (const { app, startedAt, action, restoredAt } of accounts) {
    if (configured.includes(app) || restoredAt || !action) continue;
    const exposure = notInConfig(app, acceptances, Date.parse(startedAt));
    untouched.push({
      app,
      why: "not-asked",
      message: exposure.summary,
      exposures: [asOfNow(exposure, now, acceptances, now)],
    });
  }
  // A name that no app knows may be a typing error for somebody who still gets in.
  const skipped =
    accounts.length === 0 ? names.flatMap((name) => history.skipped.get(noticeId(skippedName(name))) ?? []) : [];
  if (skipped.length > 0) untouched.push({ app: ALL_APPS, why: "no-match", exposures: skipped });
  const status = worstOf([...accounts.map((each) => each.status), ...untouched.map(gapStatus)]);
  const ends = [...accounts, ...untouched.flatMap(({ exposures }) => exposures)].map(({ closedAt }) => closedAt);
  const runs = [
    ...closures.flatMap((closure) => [...closure.runs]),
    ...accounts.flatMap(({ verification }) => verification?.run ?? []),
    ...gaps.flatMap(([, { why, run }]) => (why === "no-match" && accounts.length > 0 ? [] : (run ?? []))),
  ];
  return {
    person,
    status,
    closedAt: status === "closed" ? latestOf(ends) : undefined,
    closesAt: status === "closing" ? latestOf(accounts.map(({ closesAt }) => closesAt)) : undefined,
    runs: unique(runs),
    tickets: names.map((name) => history.tickets.get(name)).find(Boolean),
    accounts,
    untouched,
    manualSteps: history.checklists.manualStepsOf(closures),
  };
}

function gapStatus({ why, exposures }: AppGap): Status {
  if (why === "refused") return "open";
  if (why === "pending" || (why === "not-asked" && exposures.length === 0)) return "unknown";
  const verdict = verdictOn(exposures);
  return verdict === "closed" ? "no-account" : verdict;
}

function worstOf(statuses: readonly Status[]): Status {
  return STATUSES.find((status) => statuses.includes(status)) ?? "no-account";
}

async function assemble(
  env: Env,
  history: History,
  of: ReportResult["of"],
  found: readonly PersonEvidence[],
  { configured, only = configured }: Scope,
): Promise<ReportResult> {
  const log = await env.journal.verifyLog(undefined, history.from);
  const wanted = new Set([...("run" in of ? [of.run] : []), ...found.flatMap(({ runs }) => runs)]);
  const runs = [...history.runs.values()].flatMap(({ people: _, ...run }) => (wanted.has(run.id) ? run : []));
  const order = new Map(runs.map(({ id }, index) => [id, index]));
  const people = found
    .map((person): PersonEvidence => {
      const inOrder = person.runs.toSorted((a, b) => (order.get(a) ?? -1) - (order.get(b) ?? -1));
      // A log that was tampered with proves nothing about anybody.
      const doubt = { status: "unknown", closedAt: undefined, leavingToClosureMs: undefined } as const;
      return { ...person, runs: inOrder, ...(log.fault && doubt) };
    })
    .sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
  const verdicts: Readonly<Record<Status, ReportResult["verdict"]>> = {
    unknown: "unknown",
    "never-offboarded": "open",
    open: "open",
    contained: "open",
    restored: "run" in of ? "restored" : "open",
    closing: "closing",
    closed: "closed",
    "no-account": "closed",
    "not-due": "closed",
  };
  const verdict = verdicts[people[0]?.status ?? "unknown"];
  const unasked = people.flatMap(({ status, untouched }) =>
    status === "not-due"
      ? []
      : untouched.flatMap((gap) => (gap.why === "not-asked" && gapStatus(gap) !== "no-account" ? gap.app : [])),
  );
  const notCovered = unique([...configured.filter((app) => !only.includes(app)), ...unasked]);
  return { verdict, at: iso(env.now()), of, notCovered, people, runs, log, controls: CONTROLS };
}
