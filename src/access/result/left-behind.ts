// Turns what people left behind into exposures. It asks the stores each time, so a thing that is deleted is no longer named.
import { type Account, type Accounts, describe } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { Exposure } from "../../model/holding.ts";
import type { Job } from "../../model/job.ts";
import type { Undo } from "../../model/journal.ts";
import type { LeftBehind, Maker, Thing } from "../../model/left-behind.ts";
import { groupBy } from "../../model/lists.ts";
import { DAY, iso } from "../../model/time.ts";
import { isClosed } from "../who/ledger.ts";
import type { AccountTarget, Check } from "../who/target.ts";

const LOOK_BACK = 30 * DAY;

const TIES: Readonly<Record<Thing["tie"], string>> = {
  made: "This person made the",
  "could-have-made": "This person could have made the",
  "only-owner": "Nobody but this person owns the",
};

export function leftBehindBy(job: Job, app: App, targets: readonly AccountTarget[]): Check[] {
  const byMaker = new Map(targets.map((target) => [makerOf(job, app, target), target]));
  return [newAdministrators(app.accounts), ...(app.leftBehind ?? [])].map(
    (list): Check =>
      async function* () {
        for (const thing of await list([...byMaker.keys()])) {
          const isLaterWork =
            thing.tie === "could-have-made" && (thing.secretIssuedAt ?? thing.createdAt ?? 0) > thing.maker.closedAt;
          const target = byMaker.get(thing.maker);
          if (target && !isLaterWork) yield [target, [exposureOf(thing)]];
        }
      },
  );
}

function makerOf(job: Job, app: App, { subject, entry, scope }: AccountTarget): Maker {
  const closure = isClosed(entry) ? entry : undefined;
  let taken: Promise<Map<string | undefined, Undo[]>> | undefined;
  const tableOf = (undo: Undo): string | undefined => app.sources.find(({ name }) => name === undo.source)?.table;
  return {
    subject,
    wasAdmin: subject.admin || closure?.wasAdmin === true,
    closedAt: closure?.revokedAt ?? Number.POSITIVE_INFINITY,
    lookBackTo: job.lookBackTo ?? closure?.lookBackTo ?? (closure?.since ?? job.now()) - LOOK_BACK,
    async takenFrom(table) {
      if (!closure) return [];
      taken ??= job.journal.undo.list(scope).then((all) => groupBy(all, tableOf));
      return (await taken).get(table)?.map(({ value }) => value) ?? [];
    },
  };
}

function exposureOf({ code, name, createdAt, tie, risk, remedy }: Thing): Exposure {
  const created = createdAt === undefined ? "" : `, created ${iso(createdAt).slice(0, 10)}`;
  return { code, summary: `${TIES[tie]} ${name}${created}. ${risk ?? "It works without their account."}`, remedy };
}

/** No app records who made an account, so a leaving administrator answers for the recent ones. */
function newAdministrators(accounts: Accounts): LeftBehind {
  return async (makers) => {
    const leaving = makers.filter(({ wasAdmin }) => wasAdmin);
    if (leaving.length === 0) return [];
    const ids = new Set(makers.map(({ subject }) => subject.id));
    const staying = (await accounts.admins()).filter(({ id }) => !ids.has(id));
    return leaving.flatMap((maker) =>
      staying
        .filter((admin) => (admin.createdAt ?? -1) >= maker.lookBackTo && isNewer(admin, maker.subject))
        .map(
          (admin): Thing => ({
            maker,
            code: `new-administrator/${admin.id}`,
            name: `administrator ${describe(admin)}`,
            createdAt: admin.createdAt,
            tie: "could-have-made",
            remedy: "If nobody knows this account, contain it. Otherwise accept this.",
          }),
        ),
    );
  };
}

/** Within one tick of the app's clock, ids that count up give the order. */
function isNewer(account: Account, than: Account): boolean {
  if (account.createdAt === than.createdAt) return !(Number(account.id) < Number(than.id));
  return (account.createdAt ?? 0) > (than.createdAt ?? 0);
}
