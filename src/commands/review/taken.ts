// Puts what `contain` has taken back into the comparison, so that a thief's token is still listed once it is gone.
import type { App } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { groupBy, uniqueBy } from "../../model/lists.ts";
import type { Held } from "../../model/snapshot.ts";
import { takenSince } from "../../model/taken.ts";
import { keyOfHeld, type Look } from "./compare.ts";
import { PRINT_LENGTH, sortOf } from "./stock.ts";

/** The function adds each thing to the first of an account's looks that came too late to see it. */
export async function takenIn(
  env: Env,
  app: App,
  since: number,
): Promise<(id: string, looks: readonly Look[]) => readonly Look[]> {
  const own = (await takenSince(env.journal, since)).filter((each) => each.app === app.name);
  const byAccount = groupBy(own, ({ accountId }) => accountId);
  return (id, looks) => {
    const taken = byAccount.get(id);
    if (!taken) return looks;
    return looks.map((look) => {
      const gone = taken.flatMap((each): Held | [] => {
        const { source, fingerprint, label, startedAt, takenAt } = each;
        const sort = sortOf(each);
        const isFirstToMiss = look === looks.find(({ snapshot }) => snapshot.at >= Date.parse(takenAt));
        if (!sort || sort === "right" || !isFirstToMiss) return [];
        const print = fingerprint.slice(0, PRINT_LENGTH);
        return { sort, source, print, label, startedAt: startedAt ? Date.parse(startedAt) : undefined, takenAt };
      });
      const { snapshot, state } = look;
      return { snapshot, state: state && { ...state, held: uniqueBy([...gone, ...state.held], keyOfHeld) } };
    });
  };
}
