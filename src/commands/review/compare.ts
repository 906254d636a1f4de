// What has changed in one account since a time, from its own times and its states in the snapshots. Pure.
import { fold, latestCreation, nameOf } from "../../model/account.ts";
import { type AccountState, continues, type Held, type Seen } from "../../model/snapshot.ts";
import { iso, SECOND, ZONE_SPREAD } from "../../model/time.ts";
import type { Change } from "./result.ts";
import { nameOfHeld, type Stocked } from "./stock.ts";

export type Found = Omit<Change, "app">;
type When = Pick<Change, "at" | "after" | "by" | "takenAt"> | undefined;
type State = AccountState & Pick<Stocked, "createdVague" | "closed">;

/** A snapshot's view of an account, or the present one. */
export interface Look extends Seen {
  readonly state?: State;
}

/** `looks` are in order, and the last is the present. */
export function changesOf(looks: readonly Look[], since: number): Found[] {
  return looks.flatMap((look, index) => between(looks[index - 1], look, since));
}

/**
 * When something happened that the look before lacked; undefined if that was before `since` or cannot be told.
 * A start that is older than that look is no guide, since the entry was not there then.
 */
export function dated(
  start: { readonly earliest?: number; readonly latest?: number },
  after: number | undefined,
  by: number,
  since: number,
): When {
  if (by <= since) return undefined;
  // Most stores keep whole seconds.
  const isFrom = (time: number): boolean => (start.latest ?? Number.NEGATIVE_INFINITY) + SECOND > time;
  if (start.earliest !== undefined && isFrom(after ?? since)) {
    return isFrom(since) ? { at: iso(start.earliest) } : undefined;
  }
  return after !== undefined ? { after: iso(after), by: iso(by) } : undefined;
}

export function startOf({ startedAt, vague }: Pick<Held, "startedAt" | "vague">): Parameters<typeof dated>[0] {
  return { earliest: startedAt, latest: startedAt && startedAt + (vague ? ZONE_SPREAD : 0) };
}

export function keyOfHeld({ sort, source, print, label }: Held): string {
  // A right that is kept in a column has one fingerprint, whatever its value.
  return JSON.stringify([source, print, sort === "right" ? label : undefined]);
}

function between(earlier: Look | undefined, { snapshot, state }: Look, since: number): Found[] {
  const found: Found[] = [];
  const when = (start = {}, after = earlier?.snapshot.at): When => dated(start, after, snapshot.at, since);
  const add = (of: State, what: Found["what"], how: Found["how"], detail?: string, times: When = when()): void => {
    if (times) found.push({ account: { id: of.id, name: nameOf(of) }, what, how, detail, ...times });
  };
  const before = earlier && state && continues(earlier, state) ? earlier.state : undefined;
  if (earlier?.state && !before) add(earlier.state, "account", "removed");
  if (!state) return found;

  const created = { earliest: state.createdAt, latest: latestCreation(state) };
  if (before) {
    for (const [what, how, detail] of differences(before, state)) add(state, what, how, detail);
  } else {
    const [times, emails] = [when(created), state.emails.join(", ") || undefined];
    if (times) add(state, state.admin ? "administrator" : "account", "new", emails, times);
    else if (state.admin) add(state, "administrator", "new", "an older account, first seen as one");
  }

  const [had, has] = [new Set(before?.held.map(keyOfHeld)), new Set(state.held.map(keyOfHeld))];
  const gone = new Set(before?.held.filter((held) => !has.has(keyOfHeld(held))));
  for (const held of state.held) {
    const isFirstPassword = held.sort === "password" && !before && held.label === undefined;
    if (had.has(keyOfHeld(held)) || isFirstPassword) continue;
    const wasRead = earlier?.snapshot.sources.includes(held.source);
    const isAsOldAsAccount = !before && held.startedAt === undefined;
    const times =
      dated(startOf(held), wasRead ? earlier?.snapshot.at : undefined, snapshot.at, since) ??
      (isAsOldAsAccount ? dated(created, undefined, snapshot.at, since) : undefined);
    const former = [...gone].find((each) => isOneRight(each, held));
    if (former) gone.delete(former);
    if (times) add(state, held.sort, ...described(held, former), { ...times, takenAt: held.takenAt });
  }
  // Tokens run out all the time, and what a closed account lost is in its report.
  for (const held of state.closed ? [] : gone) {
    const isNews = held.sort !== "token" && held.sort !== "password" && snapshot.sources.includes(held.source);
    if (isNews) add(state, held.sort, "removed", nameOfHeld(held));
  }
  return found;
}

/** The same column with another value, or the same group or repository on other terms. */
function isOneRight(a: Held, b: Held): boolean {
  return a.sort === "right" && a.source === b.source && (a.print === b.print || a.label === b.label);
}

function described(held: Held, former: Held | undefined): [Found["how"], string | undefined] {
  if (held.sort === "password" && held.label === undefined) return ["changed", undefined];
  if (!former) return ["new", nameOfHeld(held)];
  return ["changed", `${nameOfHeld(held)} (${former.label === held.label ? "on other terms" : `was ${former.label}`})`];
}

function* differences(before: State, now: State): Generator<[Found["what"], Found["how"], string | undefined]> {
  const listed = (names: readonly string[]): string => names.join(", ") || "none";
  for (const [what, field] of [
    ["name", "names"],
    ["address", "emails"],
  ] as const) {
    const [old, fresh] = [listed(before[field]), listed(now[field])];
    if (fold(old) !== fold(fresh)) yield [what, "changed", `from ${old} to ${fresh}`];
  }
  if (now.admin && !before.admin) yield ["administrator", "new", "promoted"];
  if (now.closed) return;
  if (before.admin && !now.admin) yield ["administrator", "removed", undefined];
  if (now.enabled !== before.enabled) {
    yield [now.admin ? "administrator" : "account", "changed", now.enabled ? "enabled" : "disabled"];
  }
}
