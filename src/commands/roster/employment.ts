// Decides who on a list has clearly left. Everybody else stays open, and a list that leaves it in doubt is refused.
import { fold } from "../../model/account.ts";
import { Refusal } from "../../model/errors.ts";
import { extended, groupBy, unique } from "../../model/lists.ts";
import type { Roster, RosterRow } from "./read.ts";

/** A row that says that somebody has left, and is contradicted. */
export interface Contradicted extends RosterRow {
  readonly reason: string;
}

export interface Leavers {
  readonly due: RosterRow[];
  /** Their leaving date is after today. */
  readonly later: RosterRow[];
  readonly contradicted: Contradicted[];
  /** Nothing says that they leave. */
  readonly staying: RosterRow[];
}

/** Splits a list by today's date. A list with nothing but names is a list of leavers. */
export function dueAndLater(roster: Roster, today: string): Leavers {
  if (roster.doubt) throw new Refusal(roster.doubt(today));
  const unclear = roster.rows.find((row) => row.status?.says === "unknown" && mayHaveLeft(row, roster, today));
  if (unclear) {
    throw new Refusal(
      `${roster.name}, row ${unclear.row}: the status "${unclear.status?.text}" does not say whether ${unclear.name} ` +
        "has left. Write it as active or terminated",
    );
  }
  const leavers = split(roster, today, roster.isPlain);
  return { ...leavers, due: leavers.due.map(asLeaver) };
}

/** Everybody on a list of staff who has not clearly left. */
export function currentStaff(roster: Roster, today: string): RosterRow[] {
  const gone = new Set(split(roster, today, false).due.flatMap(namesOf));
  return roster.rows.filter((row) => !namesOf(row).some((name) => gone.has(name)));
}

export function namesOf({ name, otherNames = [] }: RosterRow): string[] {
  return [name, ...otherNames].map(fold);
}

function mayHaveLeft({ leavesOn }: RosterRow, { hasDates }: Roster, today: string): boolean {
  return leavesOn === undefined ? !hasDates : leavesOn <= today;
}

function split({ rows }: Roster, today: string, allHaveLeft: boolean): Leavers {
  const leavers: Leavers = { due: [], later: [], contradicted: [], staying: [] };
  const isLater = ({ leavesOn = "" }: RosterRow): boolean => leavesOn > today;
  const isMarked = (row: RosterRow): boolean =>
    !isLater(row) && (allHaveLeft || row.leavesOn !== undefined || row.status?.says === "left");

  for (const same of byPerson(rows)) {
    const latestFirst = same.toSorted((a, b) => (b.leavesOn ?? "").localeCompare(a.leavesOn ?? ""));
    const [latest] = latestFirst;
    const marked = latestFirst.find(isMarked);
    if (!latest) continue;
    if (isLater(latest)) leavers.later.push(latest);
    else if (!marked) leavers.staying.push(latest);
    else {
      const unmarked = same.find((row) => !isMarked(row));
      const reason = unmarked ? `row ${unmarked.row} has no leaving date for them` : objectionTo(marked, today);
      if (reason === undefined) leavers.due.push(...distinct(latestFirst, marked.leavesOn));
      else leavers.contradicted.push({ ...marked, reason });
    }
  }
  return leavers;
}

/** What in a leaver's own row says that they are here again, or still. */
function objectionTo({ status, leavesOn, startsOn, latestOtherDate }: RosterRow, today: string): string | undefined {
  if (status && status.says !== "left") return `the status is ${status.text}`;
  if (startsOn !== undefined && startsOn > (leavesOn ?? today)) return `they were hired again on ${startsOn}`;
  const mayLeaveLater = leavesOn === undefined && latestOtherDate !== undefined && latestOtherDate > today;
  return mayLeaveLater ? `the row has a date that may still be to come, ${latestOtherDate}` : undefined;
}

/** Rows that share an address or a login name, directly or through another row. */
function byPerson(rows: readonly RosterRow[]): RosterRow[][] {
  const byName = groupBy(
    rows.flatMap((row) => namesOf(row).map((name) => ({ name, row }))),
    ({ name }) => name,
  );
  const seen = new Set<RosterRow>();
  return rows.flatMap((first) => {
    if (seen.has(first)) return [];
    const same = new Set([first]);
    // The loop also visits the rows that it adds.
    for (const row of same) {
      seen.add(row);
      for (const name of namesOf(row)) {
        for (const other of byName.get(name) ?? []) same.add(other.row);
        byName.delete(name);
      }
    }
    return [[...same]];
  });
}

/** One row for each way in which the list names the person, under their last leaving date. */
function distinct(latestFirst: readonly RosterRow[], leavesOn: string | undefined): RosterRow[] {
  const secondNames = new Set(
    latestFirst.flatMap((row) =>
      namesOf(row)
        .slice(1)
        .filter((name) => name !== fold(row.name)),
    ),
  );
  const named = latestFirst.filter(({ name, otherNames }) => otherNames?.length || !secondNames.has(fold(name)));
  const ticket = latestFirst.find((row) => row.ticket)?.ticket;
  return [...groupBy(named, ({ name }) => fold(name)).values()].flatMap((same) => {
    const otherNames = unique(same.flatMap((row) => row.otherNames ?? []));
    return same.slice(0, 1).map((row) => extended(row, { otherNames, leavesOn, ticket: row.ticket ?? ticket }));
  });
}

function asLeaver(row: RosterRow): RosterRow {
  const leftAt = row.leavesOn === undefined ? undefined : new Date(`${row.leavesOn}T23:59:59.999`).getTime();
  return extended(row, { leftAt });
}
