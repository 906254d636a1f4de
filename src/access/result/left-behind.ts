// Turns what people left behind into exposures. It asks the stores each time, so a thing that is deleted is no longer named.
import type { App } from "../../model/app.ts";
import { type Env, lookBackOf } from "../../model/env.ts";
import type { Exposure } from "../../model/holding.ts";
import type { Undo } from "../../model/journal.ts";
import type { Maker, Thing } from "../../model/left-behind.ts";
import { iso } from "../../model/time.ts";
import { isClosed } from "../who/ledger.ts";
import type { AccountTarget, Check } from "../who/target.ts";
import { newAdministrators } from "./new-administrators.ts";

const TIES: Readonly<Record<Thing["tie"], string>> = {
  made: "This person made the",
  "could-have-made": "This person could have made the",
  "only-owner": "Nobody but this person owns the",
};

export function leftBehindBy(env: Env, app: App, targets: readonly AccountTarget[]): Check[] {
  const byMaker = makersOf(env, app, targets);
  return [newAdministrators(env, app), ...(app.leftBehind ?? [])].map(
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

/** The undo data of all of them is read at once, when the first is asked for it. */
export function makersOf(env: Env, app: App, targets: readonly AccountTarget[]): Map<Maker, AccountTarget> {
  let undo: Promise<Map<string, Undo[]>> | undefined;
  const undoOf = async (scope: string): Promise<Undo[]> => {
    undo ??= env.journal.undo.byScope(targets.map((target) => target.scope));
    return (await undo).get(scope) ?? [];
  };
  return new Map(targets.map((target) => [makerOf(env, app, target, undoOf), target]));
}

function makerOf(
  env: Env,
  app: App,
  { subject, entry, scope, mode }: AccountTarget,
  undoOf: (scope: string) => Promise<Undo[]>,
): Maker {
  const closure = isClosed(entry) ? entry : undefined;
  const since = env.lookBackTo ?? closure?.lookBackTo;
  const tableOf = (undo: Undo): string | undefined => app.sources.find(({ name }) => name === undo.source)?.table;
  return {
    subject,
    wasAdmin: subject.admin || closure?.wasAdmin === true,
    closedAt: closure?.revokedAt ?? Number.POSITIVE_INFINITY,
    lookBackTo: since ?? lookBackOf(env, closure?.since),
    theft: mode === "contain" ? (since === undefined ? "undated" : "dated") : undefined,
    async takenFrom(table) {
      if (!closure) return [];
      return (await undoOf(scope)).filter((undo) => tableOf(undo) === table).map(({ value }) => value);
    },
  };
}

function exposureOf({ code, name, createdAt, tie, risk, remedy }: Thing): Exposure {
  const created = createdAt === undefined ? "" : `, created ${iso(createdAt).slice(0, 10)}`;
  return { code, summary: `${TIES[tie]} ${name}${created}. ${risk ?? "It works without their account."}`, remedy };
}
