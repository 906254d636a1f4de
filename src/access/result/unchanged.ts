// Shortens the record of a `verify` of the whole ledger, which cron repeats: accounts with no news are logged by id alone.
import { groupBy } from "../../model/lists.ts";
import type { AccessResult, AppResult, TargetResult } from "../../model/result.ts";

/** Closed accounts in which nothing was found, with the result that they share. */
export interface Unchanged extends Omit<TargetResult, "person" | "account"> {
  readonly ids: readonly string[];
}

export type LoggedApp = AppResult & { readonly unchanged?: readonly Unchanged[] };
export type LoggedResult = Omit<AccessResult, "apps"> & { readonly apps: readonly LoggedApp[] };

export function foldUnchanged(result: AccessResult): LoggedResult {
  const apps = result.apps.map((app): LoggedApp => {
    const groups = groupBy(app.targets.filter(isUnchanged), (target) => JSON.stringify(shared(target)));
    const unchanged = [...groups.values()].flatMap((all) =>
      all[0] ? { ...shared(all[0]), ids: all.flatMap(({ account }) => account?.id ?? []) } : [],
    );
    return { ...app, targets: app.targets.filter((target) => !isUnchanged(target)), unchanged };
  });
  return { ...result, apps, people: result.people.filter(({ verdict }) => verdict !== "closed") };
}

function isUnchanged({ account, verdict, steps }: TargetResult): boolean {
  const isEmpty = steps.length > 0 && steps.every(({ found, remaining }) => found === 0 && remaining === 0);
  return account !== null && verdict === "closed" && isEmpty;
}

function shared({ person: _, account: __, ...rest }: TargetResult): Omit<Unchanged, "ids"> {
  return rest;
}
