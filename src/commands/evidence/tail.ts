// Finds how little of the audit log the report of one run needs, so that years of it do not slow `report last`.
import { fold } from "../../model/account.ts";
import type { Env } from "../../model/env.ts";
import type { Journal } from "../../model/journal.ts";
import { dataOf, type EventData, peopleIn } from "./events.ts";
import { History } from "./history.ts";
import { linksByName } from "./linked.ts";

/** Reads from the start of the earliest run that bears on this one. In doubt, that is the whole log. */
export async function historyOfRun(env: Env, id: string, apps: readonly string[]): Promise<History> {
  // Reading the whole log names a damaged entry.
  let runs = await runsBehind(env.journal, id, apps).catch(() => undefined);
  for (let from = Number.POSITIVE_INFINITY; runs; ) {
    const earlier = await startOf(env.journal, runs);
    if (earlier === undefined || earlier >= from) break;
    from = earlier;
    const history = await History.read(env, id, from);
    if (history.begunEarlier.size === 0) return history;
    runs = history.begunEarlier;
  }
  return History.read(env, id);
}

/**
 * The run, and those that began to close its people's accounts. What older runs said of them is superseded only by a
 * finished `offboard` or `contain` that asked every app. It has no bearing on a `revoke`.
 */
async function runsBehind(journal: Journal, id: string, apps: readonly string[]): Promise<Set<string> | undefined> {
  let [startedAt, finishedAt] = [0, 0];
  let names: string[] = [];
  let result: EventData = {};
  for await (const entry of journal.readLog({ run: id })) {
    if (entry.event === "run.started") [startedAt, names] = [entry.at, peopleIn(dataOf(entry))];
    if (entry.event === "run.finished") [finishedAt, result] = [entry.at, dataOf(entry)];
  }
  const runs = new Set([id]);
  if (result.command === "revoke") return runs;
  const closes = result.command === "offboard" || result.command === "contain";
  if (!closes || !apps.every((name) => result.apps?.some(({ app }) => app === name))) return undefined;

  const links = linksByName(await journal.links.list())(names);
  const people = new Set([...names, ...links.map(({ person }) => person)].map(fold));
  const met = result.apps?.flatMap(({ app, targets = [] }) => targets.map(({ account }) => ({ app, account }))) ?? [];
  const accounts = new Set([...met, ...links].map(({ app, account }) => `${app}/${account?.id}`));
  for (const { app, account, person, since, firstRun } of await journal.entries.list()) {
    if (!people.has(fold(person)) && !accounts.has(`${app}/${account.id}`)) continue;
    // The ledger knows only an account's latest closure.
    if (since > finishedAt || (firstRun === undefined && since < startedAt)) return undefined;
    runs.add(firstRun ?? id);
  }
  return runs;
}

/** Undefined if retention has dropped one of them. */
async function startOf(journal: Journal, runs: Iterable<string>): Promise<number | undefined> {
  let start = Number.POSITIVE_INFINITY;
  for (const run of runs) {
    const { value: first } = await journal.readLog({ run })[Symbol.asyncIterator]().next();
    if (first?.event !== "run.started") return undefined;
    start = Math.min(start, first.seq);
  }
  return start;
}
