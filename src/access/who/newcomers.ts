// A list is run again long after its rows were written. It must not close a new holder of a name, or somebody who came back.
import { allNames, describe, describeFully, fold } from "../../model/account.ts";
import type { Env } from "../../model/env.ts";
import type { LedgerEntry, Person } from "../../model/journal.ts";
import { groupBy } from "../../model/lists.ts";
import { quoted } from "../../model/shell.ts";
import { DAY, iso } from "../../model/time.ts";
import { type AppPlan, matchesOf, setAside } from "./app-plan.ts";
import type { Doubt } from "./doubts.ts";
import { isClosed } from "./ledger.ts";
import { namesOf } from "./links.ts";
import type { Match } from "./resolve.ts";
import { namesakesAmong } from "./unmarked.ts";

/** Why a row does not mean an account. Unless that is certain, the account is an exposure. */
interface Cause {
  readonly text: string;
  readonly isCertain: boolean;
  readonly since: number;
}

export async function skipNewcomers(
  env: Env,
  plan: AppPlan,
  people: readonly Person[],
  ledger: readonly LedgerEntry[],
): Promise<AppPlan> {
  const listed = new Map(people.filter(isListed).map((person) => [person.name, person]));
  const rows = plan.matches.filter((match) => listed.has(match.person));
  const namesakes = plan.app ? await namesakesAmong(env, plan.app, rows) : [];
  const open = rows.filter((match) => !isOffboarded(match) || namesakes.includes(match));
  if (open.length === 0) return plan;
  const restores = open.some(({ entry }) => entry) ? await restoreTimes(env, plan.name) : new Map<string, number>();
  const leavers = groupBy(
    ledger
      .filter((entry) => isClosed(entry) && entry.mode === "offboard")
      .flatMap((entry) => allNames(entry.account).map((name) => ({ name: fold(name), entry }))),
    ({ name }) => name,
  );
  const doubts = open.flatMap((match) => {
    const person = listed.get(match.person) ?? { name: match.person };
    const former = namesOf(person).flatMap((name) => leavers.get(fold(name))?.map(({ entry }) => entry) ?? []);
    const cause =
      (namesakes.includes(match) ? madeAgain(match) : undefined) ??
      createdLater(match, person) ??
      restoredLater(match, person, restores.get(match.subject.id)) ??
      nameTakenOver(match, person, former);
    return cause ? skipped(match, cause) : [];
  });
  return setAside(plan, doubts);
}

/** What one app shows of a row holds in the apps that store no creation time. */
export function skipInOtherApps(plans: readonly AppPlan[]): AppPlan[] {
  const shown = new Map(
    plans.flatMap(({ name, doubts = [] }) =>
      doubts.flatMap((doubt) => (doubt.kind === "skipped" ? [[doubt.person, { ...doubt, app: name }] as const] : [])),
    ),
  );
  return plans.map((plan) =>
    setAside(
      plan,
      matchesOf(plan).flatMap((match) => {
        const other = shown.get(match.person);
        if (!other || match.subject.createdAt !== undefined || isOffboarded(match)) return [];
        const text = `may be newer than the row, as the account in ${other.app} is`;
        return skipped(match, { text, isCertain: false, since: other.since ?? 0 });
      }),
    ),
  );
}

function isListed({ listed, leftAt }: Person): boolean {
  return listed === true || leftAt !== undefined;
}

function isOffboarded({ entry }: Match): boolean {
  return isClosed(entry) && entry?.mode === "offboard";
}

function madeAgain({ entry }: Match): Cause {
  const since = entry?.since ?? 0;
  return { text: `has the name of the account closed on ${day(since)}, but not its mark`, isCertain: false, since };
}

function createdLater({ subject: { createdAt } }: Match, { leftAt }: Person): Cause | undefined {
  if (createdAt === undefined || leftAt === undefined || createdAt <= leftAt) return undefined;
  return { text: `was created on ${day(createdAt)}, after the leaving date`, isCertain: true, since: createdAt };
}

/** A restore on the leaving day itself undoes that day's run of the list. */
function restoredLater({ entry }: Match, { leftAt }: Person, restoredAt: number | undefined): Cause | undefined {
  if (!entry || restoredAt === undefined) return undefined;
  const restored = { text: `was restored on ${day(restoredAt)}`, since: restoredAt };
  const hadLeft = entry.mode === "offboard";
  if (leftAt === undefined)
    return hadLeft ? { ...restored, text: `${restored.text}, and the row has no date`, isCertain: false } : undefined;
  if (restoredAt < leftAt - DAY) return undefined;
  return { ...restored, text: `${restored.text}, not before the leaving date`, isCertain: hadLeft };
}

function nameTakenOver(match: Match, { leftAt }: Person, former: readonly LedgerEntry[]): Cause | undefined {
  const last = former.toSorted((a, b) => a.since - b.since).at(-1);
  if (!last || match.linked) return undefined;
  const { createdAt } = match.subject;
  const rowIsOlder = leftAt !== undefined && leftAt - DAY <= last.since;
  const leftAfterJoining = leftAt !== undefined && !rowIsOlder && createdAt !== undefined && createdAt > last.since;
  if (leftAfterJoining) return undefined;
  const text = `has the name of ${describe(last.account)}, who was offboarded on ${day(last.since)}`;
  return { text, isCertain: rowIsOlder, since: last.since };
}

/** By account id. `restore` leaves a revocation, which outlives the entry's next closure. */
async function restoreTimes({ journal }: Env, app: string): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  for (const { account, run: id } of await journal.revocations.list(app)) {
    const [run] = account ? await journal.runs.list(id) : [];
    if (account && run?.command === "restore") times.set(account.id, run.startedAt);
  }
  return times;
}

function skipped({ person, subject }: Match, { text, isCertain, since }: Cause): Doubt {
  const summary = `${describeFully(subject)} ${text}, so the row for ${person} does not close it.`;
  const remedy = `If they have left, run sessctl offboard ${quoted(person)}. If not, take the row off the list, or accept this id.`;
  const exposure = isCertain ? undefined : { code: `skipped/${subject.id}`, appWide: true, summary, remedy };
  return { person, kind: "skipped", account: subject, summary, exposure, since };
}

function day(time: number): string {
  return iso(time).slice(0, 10);
}
