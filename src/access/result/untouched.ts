// The part of a result that is about people for whom nothing was done in an app.
import { acceptancesOf, covering, findingId } from "../../model/acceptance.ts";
import { allNames, fold } from "../../model/account.ts";
import type { Env } from "../../model/env.ts";
import type { Person } from "../../model/journal.ts";
import { groupBy, unique } from "../../model/lists.ts";
import type { AcceptanceResult, AppResult, ExposureResult, UntouchedResult } from "../../model/result.ts";
import { isClosed } from "../who/ledger.ts";
import type { AppPlan } from "../who/plan.ts";
import { exposureResult } from "./summary.ts";
import { judgeApp } from "./verdict.ts";

type Accepted = ReadonlyMap<string, AcceptanceResult>;

export function untouchedIn(
  plan: AppPlan,
  people: readonly Person[],
  accepted: Accepted,
  now: number,
): UntouchedResult[] {
  const { matches, refused, error } = plan;
  const named = new Set([...matches, ...refused].map(({ person }) => person));
  const doubts = groupBy(plan.doubts ?? [], ({ person }) => person);
  const rest = unique([...people.map(({ name }) => name), ...doubts.keys()]).filter((name) => !named.has(name));
  return [
    ...refused.map((each): UntouchedResult => ({ ...each, why: "refused", exposures: [] })),
    ...rest.map((person): UntouchedResult => {
      const own = doubts.get(person) ?? [];
      const exposures = own.flatMap(({ exposure, since = now }) =>
        exposure ? exposureResult(plan.name, undefined, exposure, accepted, since) : [],
      );
      for (const { kind, summary } of own) {
        if (kind === "skipped" || kind === "not-asked") return { person, why: kind, message: summary, exposures };
      }
      return { person, why: error === undefined ? "no-match" : "pending", exposures };
    }),
  ];
}

/** The apps that the ledger has and the config does not. With no people, for everybody. */
export async function missingApps(
  env: Env,
  configured: readonly string[],
  names: readonly string[],
): Promise<AppResult[]> {
  const { journal } = env;
  const wanted = new Set(names.map(fold));
  const isMeant = (own: readonly string[]): boolean => wanted.size === 0 || own.some((name) => wanted.has(fold(name)));
  const duties = [
    ...(await journal.entries.list()).filter(
      (entry) => isClosed(entry) && isMeant([entry.person, ...allNames(entry.account)]),
    ),
    ...(await journal.pending.list()).flatMap(({ app, person: { name }, since }) =>
      isMeant([name]) ? { app, person: name, since } : [],
    ),
    ...(wanted.size === 0 ? await journal.revocations.list() : []).map(({ app, before }) => ({
      app,
      person: "revoked credentials",
      since: before,
    })),
  ].filter(({ app }) => !configured.includes(app));
  const accepted = duties.length > 0 ? await acceptancesOf(env) : new Map();
  return [...groupBy(duties, ({ app }) => app)].map(([app, own]) => {
    const untouched = [...groupBy(own, ({ person }) => person)].map(([person, theirs]): UntouchedResult => {
      const since = theirs.reduce((latest, each) => Math.max(latest, each.since), 0);
      const exposure = notInConfig(app, accepted, since);
      return { person, why: "not-asked", message: exposure.summary, exposures: [exposure] };
    });
    return judgeApp({ app, targets: [], untouched, unreadable: [], errors: [], notes: [], notInConfig: true });
  });
}

export function notInConfig(app: string, accepted: Accepted, since: number): ExposureResult {
  const id = findingId(app, "not-in-config");
  return {
    id,
    summary: `The ledger has access that must stay closed in ${app}, which is not in the config and so is not checked.`,
    remedy:
      "If the app was renamed, give it its old name back. If it is gone, or another config checks it, accept this id.",
    accepted: covering(accepted.get(id), since),
  };
}
