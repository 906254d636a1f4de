// Who is meant in one app, as a value.
import type { App } from "../../model/app.ts";
import type { Link } from "../../model/journal.ts";
import type { Doubt } from "./doubts.ts";
import type { Links } from "./links.ts";
import type { Match, Resolution } from "./resolve.ts";

/** With no `app`, it did not answer, and `error` says why. */
export interface AppPlan extends Resolution {
  readonly name: string;
  readonly app?: App;
  readonly error?: string;
  /** The matches that a guard refused. */
  readonly barred?: readonly Match[];
  readonly secondRoundError?: string;
  readonly links?: Links;
  /** Links that were made at the terminal, and are not yet in the journal. */
  readonly answers?: readonly Link[];
}

export function matchesOf({ matches, barred = [] }: AppPlan): Match[] {
  return [...matches, ...barred];
}

/** Turns matches into doubts. A guard has nothing to say of an account that is left alone. */
export function setAside(plan: AppPlan, doubts: readonly Doubt[]): AppPlan {
  if (doubts.length === 0) return plan;
  const keys = new Set(doubts.map(({ person, account }) => JSON.stringify([person, account?.id])));
  const stays = ({ person, subject }: Match): boolean => !keys.has(JSON.stringify([person, subject.id]));
  const barred = plan.barred?.filter(stays) ?? [];
  const isFreed = (person: string): boolean =>
    plan.barred?.some((each) => each.person === person) === true && !barred.some((each) => each.person === person);
  return {
    ...plan,
    matches: plan.matches.filter(stays),
    barred,
    refused: plan.refused.filter(({ person }) => !isFreed(person)),
    doubts: [...(plan.doubts ?? []), ...doubts],
  };
}
