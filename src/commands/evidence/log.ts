// `log`: the audit log's entries that pass some filters.
import { skippedName } from "../../access/who/skipped.ts";
import { fold } from "../../model/account.ts";
import { type Env, stopIfInterrupted } from "../../model/env.ts";
import type { LogEntry } from "../../model/journal.ts";
import { noticeId } from "../../model/notice.ts";
import type { Attribution } from "../../model/result.ts";
import { iso } from "../../model/time.ts";
import { dataOf, peopleIn } from "./events.ts";
import { isAbout, linksByName } from "./linked.ts";
import type { EntryResult } from "./result.ts";

/** An entry must pass every filter that is given. Times are epoch milliseconds. */
export interface LogFilter {
  readonly user?: string;
  readonly apps?: readonly string[];
  readonly run?: string;
  readonly since?: number;
  readonly until?: number;
}

/** The oldest first. */
export async function* readEntries(env: Env, filter: LogFilter): AsyncGenerator<EntryResult> {
  const { since = -Infinity, until = Infinity } = filter;
  const concerns = await concernOf(env, filter);
  const underWay = new Map<string, Partial<Attribution>>();
  const rowTickets = new Map<string, ReadonlyMap<string | undefined, string>>();
  for await (const entry of env.journal.readLog({ run: filter.run })) {
    stopIfInterrupted(env);
    const { seq, at, run, event, app, person, hash } = entry;
    const data = dataOf(entry);
    const { operator, host, reason, ticket } = data;
    if (event === "run.started") underWay.set(run, { operator, host, reason, ticket });
    if (data.tickets) rowTickets.set(run, new Map(data.tickets));
    const ownTicket = rowTickets.get(run)?.get(person);
    if (at >= since && at < until && concerns(entry)) {
      yield {
        seq,
        at: iso(at),
        run,
        event,
        app,
        person,
        ...underWay.get(run),
        ...(ownTicket && { ticket: ownTicket }),
        data,
        hash,
      };
    }
    if (event === "run.finished") {
      underWay.delete(run);
      rowTickets.delete(run);
    }
  }
}

/** A run's start and end concern whomever its other entries do, which takes a pass of its own to find out. */
async function concernOf(env: Env, { user, apps, run }: LogFilter): Promise<(entry: LogEntry) => boolean> {
  if (user === undefined && apps === undefined) return () => true;
  const links = user === undefined ? [] : linksByName(await env.journal.links.list())([user]);
  const known = new Set([user ?? "", ...links.map(({ person }) => person)].map(fold));
  const isKnown = (name: string | undefined): boolean => name !== undefined && known.has(fold(name));
  /** Their accounts, as app/id, and the ids of the exposures that runs printed for them. */
  const accounts = new Set<string>();
  const exposures = new Set([noticeId(skippedName(user ?? ""))]);
  const isTheirs = (entry: LogEntry): boolean => {
    if (user === undefined) return true;
    const data = dataOf(entry);
    const { account, id = "" } = data;
    if (entry.event === "finding.accepted") {
      const parts = id.split("/");
      return (
        exposures.has(id) || parts.some((_, at) => at > 1 && accounts.has([entry.app, ...parts.slice(at)].join("/")))
      );
    }
    for (const { targets = [], untouched = [] } of data.apps ?? []) {
      const own = [...targets, ...untouched].filter(({ person }) => isKnown(person));
      for (const exposure of own.flatMap((each) => each.exposures ?? [])) exposures.add(exposure.id);
    }
    const isChecked = data.apps?.some(({ app, unchanged = [] }) =>
      unchanged.some(({ ids }) => ids.some((each) => accounts.has(`${app}/${each}`))),
    );
    if (isChecked) return true;
    const link = links.find((each) => isAbout(each, { app: entry.app, account }));
    const isTheirAccount = link?.same ?? [account?.name, ...(account?.emails ?? [])].some(isKnown);
    if (!isTheirAccount && ![entry.person, ...peopleIn(data)].some(isKnown)) return false;
    if (account) accounts.add(`${entry.app}/${account.id}`);
    return true;
  };
  const isInApps = (entry: LogEntry): boolean =>
    apps?.some((app) => app === entry.app || dataOf(entry).apps?.some((each) => each.app === app)) ?? true;
  const matches = (entry: LogEntry): boolean => isTheirs(entry) && isInApps(entry);

  const runs = new Set<string>();
  for await (const entry of env.journal.readLog({ run })) {
    stopIfInterrupted(env);
    if (matches(entry)) runs.add(entry.run);
  }
  return (entry) => (entry.event.startsWith("run.") ? runs.has(entry.run) : matches(entry));
}
