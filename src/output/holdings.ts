// Words for what an account holds or has lost.
import { groupBy, unique } from "../model/lists.ts";
import type { AccountResult, HoldingResult, StepResult } from "../model/result.ts";
import { count, firstOf, moment, relative } from "./text.ts";

export function accountName({ name, id }: Pick<AccountResult, "name" | "id">): string {
  return `${name} (id ${id})`;
}

export function holdingName({ source, label, client }: HoldingResult): string {
  return label && label !== client ? `${source}: ${label}` : source;
}

export function factorList(factors: readonly HoldingResult[]): string {
  const texts = factors.map(
    (each) => `${holdingName(each)}${each.startedAt ? ` (added ${moment(each.startedAt)})` : ""}`,
  );
  return texts.join(", ");
}

/** A time with no zone is read as early as it can be. */
export function age(time: string | undefined, now: number, zoneUnknown = false): string {
  return time ? `${zoneUnknown && Date.parse(time) < now ? "at most " : ""}${relative(time, now)}` : "";
}

type Amount = (step: StepResult) => number;

/** As in "login, password, 3 tokens, 1 session; rights: billing, staff". Empty where there is nothing. */
export function stepsInWords(steps: readonly StepResult[], amountOf: Amount, mostRights = 3): string {
  const some = steps.filter((step) => amountOf(step) > 0);
  const total = (same: readonly StepResult[]): number => same.reduce((sum, step) => sum + amountOf(step), 0);
  const others = [
    ...groupBy(
      some.filter((step) => !isRight(step)),
      nounOf,
    ),
  ].map(([noun, same]) => {
    if (noun === "token" || noun === "session") return count(total(same), noun);
    return total(same) > 1 && noun !== "login" ? `${noun} (${total(same).toLocaleString("en-US")})` : noun;
  });
  const rights = some.filter(isRight);
  // Names are kept for what was found, which after a failure is more than was removed.
  const names = unique(
    rights.flatMap((step) => (amountOf(step) === step.found && step.rights) || `${amountOf(step)} in ${step.source}`),
  );
  return [others.join(", "), rights.length > 0 && `${rightsNoun(rights)}: ${firstOf(names, mostRights)}`]
    .filter(Boolean)
    .join("; ");
}

export function isCarried({ kind }: HoldingResult | StepResult): boolean {
  return kind === "token" || kind === "session";
}

/** Older runs did not mark the enabled flag. */
export function isRight({ kind, enables, source }: StepResult): boolean {
  return kind === "grant" && !enables && source !== "enabled";
}

function rightsNoun(steps: readonly StepResult[]): string {
  const [only, other] = unique(steps.map(({ source }) => source));
  return (other === undefined && only) || "rights";
}

/** A passkey or a provider's link is of the kind "password" too, so there the source says more. */
function nounOf({ kind, source }: StepResult): string {
  return kind === "grant" ? "login" : kind === "token" || kind === "session" ? kind : source;
}
