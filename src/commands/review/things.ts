// Lists what anybody has made in an app that works without their account.
import type { App } from "../../model/app.ts";
import type { Maker, Thing } from "../../model/left-behind.ts";
import { chunks } from "../../model/lists.ts";
import type { Stock } from "./stock.ts";

const MAKERS_AT_ONCE = 5000;

/** Each thing once, with its maker where the app records one. */
export async function everybodysThings(app: App, { accounts }: Stock): Promise<Thing[]> {
  if (!app.leftBehind?.length) return [];
  const things = new Map<string, Thing>();
  for (const some of chunks([...accounts.values()], MAKERS_AT_ONCE)) {
    // One administrator, of any age, stands for all: each of them could have made the same things.
    const makers = some.map(
      (account, index): Maker => ({
        subject: { ...account, createdAt: undefined, deleted: false },
        wasAdmin: index === 0,
        closedAt: Number.POSITIVE_INFINITY,
        lookBackTo: 0,
        takenFrom: async () => [],
      }),
    );
    for (const thing of await thingsOf(app, makers)) {
      if (things.get(thing.code)?.tie !== "made") things.set(thing.code, thing);
    }
  }
  return [...things.values()];
}

/** That nobody else owns a thing says nothing of who made it. */
export async function thingsOf(app: App, makers: readonly Maker[]): Promise<Thing[]> {
  const lists: Thing[][] = [];
  for (const list of makers.length > 0 ? (app.leftBehind ?? []) : []) lists.push(await list(makers));
  return lists.flat().filter(({ tie }) => tie !== "only-owner");
}
