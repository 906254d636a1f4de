// The words that the table, the page and the CSV of a review share.
import type { Pair, ReviewedAccount, ReviewedPerson, ReviewResult } from "../../commands/review/result.ts";
import { groupBy } from "../../model/lists.ts";
import { count } from "../text.ts";

export const WHY: Readonly<Record<Pair["why"], string>> = {
  "same-address": "same address, other login name",
  "same-name": "same login name, other address",
  "name-in-address": "one's login name is in the other's address",
};

export const ROSTER: Readonly<Record<NonNullable<ReviewedPerson["roster"]>, string>> = {
  listed: "on the roster",
  protected: "protected",
  nobody: "belongs to nobody",
};

export function credentialsOf({ tokens, keys, secondFactors }: ReviewedAccount): string[] {
  const amounts = { token: tokens, key: keys, "second factor": secondFactors };
  return Object.entries(amounts).flatMap(([noun, amount]) => (amount > 0 ? count(amount, noun) : []));
}

/** "teams: a" and "teams: b" become "teams: a, b". */
export function rightLines(rights: readonly string[]): string[] {
  return [...groupBy(rights, (right) => /^[^ :]+: /.exec(right)?.[0] ?? "")].map(
    ([source, same]) => source + same.map((right) => right.slice(source.length)).join(", "),
  );
}

export function pairText({ accounts }: Pair): string {
  return accounts.map(({ app, name }) => `${name} in ${app}`).join(", ");
}

export function gapsOf({ apps }: { apps: { app: string; errors: readonly string[] }[] }): string[] {
  return apps.flatMap(({ app, errors }) => errors.map((error) => `${app}: ${error}`));
}

export function summaryOf({ people, apps, notListed, nobodys }: ReviewResult): string {
  const listed = people.reduce((sum, { accounts }) => sum + accounts.length, 0);
  return [
    `${count(listed, "account")} of ${count(people.length, "person", "people")}, in ${count(apps.length, "app")}.`,
    notListed > 0 &&
      `${count(notListed, "more account holds", "more accounts hold")} no right; --all lists every account.`,
    nobodys !== undefined &&
      `${count(nobodys, "enabled account belongs", "enabled accounts belong")} to nobody on the roster${notListed > 0 ? ", listed or not" : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
