// `changes`: what is new or changed since a time, for everybody or for some people. It changes nothing.
import { makersOf } from "../../access/result/left-behind.ts";
import { matchesOf } from "../../access/who/app-plan.ts";
import { accountTarget } from "../../access/who/ledger.ts";
import { answered, planAll, refuseRefused, refuseUnknown } from "../../access/who/plan.ts";
import type { Match } from "../../access/who/resolve.ts";
import { nameOf } from "../../model/account.ts";
import type { App, AppHandle } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import type { Person } from "../../model/journal.ts";
import type { Thing } from "../../model/left-behind.ts";
import { uniqueBy } from "../../model/lists.ts";
import { type History, type Snapshot, seenIn, snapshotsFrom } from "../../model/snapshot.ts";
import { iso } from "../../model/time.ts";
import { changesOf, dated, type Found } from "./compare.ts";
import { gapsIn } from "./gaps.ts";
import type { Change, ChangesResult } from "./result.ts";
import { type Stock, takeStock } from "./stock.ts";
import { takenIn } from "./taken.ts";
import { everybodysThings, thingsOf } from "./things.ts";

type AppChanges = ChangesResult["apps"][number] & { readonly changes: readonly Change[] };

/** What lets somebody else in comes first. */
const FIRST: readonly Change["what"][] = ["administrator", "left-behind"];

/** With `lenient`, a name that is refused or unknown is left to the command that this one follows. */
export async function changes(
  given: Env,
  handles: readonly AppHandle[],
  since: number,
  { people, lenient }: { readonly people?: readonly Person[]; readonly lenient?: boolean },
): Promise<ChangesResult> {
  const env = { ...given, lookBackTo: since };
  const options = { namesakes: "take-all", takesFormerNames: true, patient: true } as const;
  const plans = people && answered(await planAll(env, handles, people, options));
  if (people && plans && !lenient) {
    refuseRefused(plans);
    await refuseUnknown(people, plans);
  }
  const apps: AppChanges[] = [];
  for (const handle of handles) {
    const plan = plans?.find(({ name }) => name === handle.name);
    const doubts = (plan?.doubts ?? []).map(({ summary }) => summary);
    try {
      if (plan?.error !== undefined) throw new Error(plan.error);
      const own = await changesIn(env, await handle.open(), since, plan && matchesOf(plan));
      apps.push({ ...own, cannotKnow: [...doubts, ...own.cannotKnow] });
    } catch (error) {
      apps.push({ app: handle.name, changes: [], cannotKnow: doubts, errors: [messageOf(error)] });
    }
  }
  const rank = ({ what }: Change): number => (FIRST.includes(what) ? FIRST.indexOf(what) : FIRST.length);
  const timeOf = ({ at, by }: Change): number => Date.parse(at ?? by ?? "");
  return {
    since: iso(since),
    people: people?.map(({ name }) => name),
    changes: apps.flatMap((app) => app.changes).sort((a, b) => rank(a) - rank(b) || timeOf(a) - timeOf(b)),
    apps: apps.map(({ changes: _, ...app }) => app),
  };
}

/** For some people: their own accounts and the administrators'. An administrator could also have made accounts and given rights. */
async function changesIn(env: Env, app: App, since: number, matches?: readonly Match[]): Promise<AppChanges> {
  const snapshots = snapshotsFrom(await env.journal.snapshots.list(app.name), since);
  const targets = matches?.map((match) => accountTarget(app, match, "contain"));
  const makers = targets && [...makersOf(env, app, targets).keys()];
  const subjects = makers?.map(({ subject }) => subject).filter(({ deleted }) => !deleted) ?? [];
  const isNarrow = makers?.every(({ wasAdmin }) => !wasAdmin);
  const only = isNarrow ? uniqueBy([...(await app.accounts.admins()), ...subjects], ({ id }) => id) : undefined;
  const stock = await takeStock(env, app, { only });

  const own = makers && new Set(makers.map(({ subject }) => subject.id));
  const concerns = ({ account, what }: Found): boolean =>
    !own ||
    own.has(account?.id ?? "") ||
    stock.accounts.get(account?.id ?? "")?.admin ||
    ["administrator", "account", "right"].includes(what);
  const ids = only && [...stock.accounts.keys(), ...(own ?? [])];
  const found = await accountChanges(env, app, { stock, snapshots, since, ids });
  const things = makers ? await thingsOf(app, makers) : await everybodysThings(app, stock);
  const all = [...found.filter(concerns), ...(await thingChanges(env, app, things, snapshots, since))];
  return {
    app: app.name,
    comparedWith: iso(snapshots[0]?.at),
    changes: all.map((change) => ({ app: app.name, ...change })),
    cannotKnow: gapsIn(stock, things, snapshots, since),
    errors: [...((await app.settingsDiffer?.()) ?? []), ...stock.errors],
  };
}

async function accountChanges(
  env: Env,
  app: App,
  { stock, snapshots, since, ids }: { stock: Stock; snapshots: Snapshot[]; since: number; ids?: string[] },
): Promise<Found[]> {
  const present = { app: app.name, at: env.now(), sources: stock.read.map(({ name }) => name) };
  const withTaken = await takenIn(env, app, since);
  const found: Found[] = [];
  const compare = (id: string, history?: History): void => {
    const looks = [...seenIn(snapshots, history), { snapshot: present, state: stock.accounts.get(id) }];
    found.push(...changesOf(withTaken(id, looks), since));
  };
  const unseen = new Set(stock.accounts.keys());
  const { histories } = env.journal;
  for await (const page of ids ? [await histories.list(app.name, [...new Set(ids)])] : histories.pages(app.name)) {
    for (const history of page) {
      compare(history.id, history);
      unseen.delete(history.id);
    }
  }
  for (const id of unseen) compare(id);
  return found;
}

async function thingChanges(
  env: Env,
  app: App,
  things: readonly Thing[],
  snapshots: readonly Snapshot[],
  since: number,
): Promise<Found[]> {
  const firstSeen = new Map((await env.journal.firstSeen.list(app.name)).map(({ code, at }) => [code, at]));
  return uniqueBy(things, ({ code }) => code).flatMap(({ code, name, createdAt, tie, maker }): Found | [] => {
    const by = firstSeen.get(code) ?? env.now();
    const after = snapshots.findLast(({ at }) => at < by)?.at;
    const times = dated({ earliest: createdAt, latest: createdAt }, after, by, since);
    const account = tie === "made" ? { id: maker.subject.id, name: nameOf(maker.subject) } : undefined;
    return times ? { account, what: "left-behind", how: "new", detail: name, ...times } : [];
  });
}
