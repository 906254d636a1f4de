// Two tables of a person's report, for every format: what their contained accounts held, and the manual steps.
import { byAge } from "../../commands/evidence/closure.ts";
import type { PersonEvidence } from "../../commands/evidence/result.ts";
import { groupBy } from "../../model/lists.ts";
import { holdingName } from "../holdings.ts";
import { utc } from "../text.ts";

export interface TitledTable {
  readonly title: string;
  readonly head: readonly string[];
  /** Of a page, in percent. */
  readonly widths: readonly number[];
  readonly rows: readonly string[][];
}

/** All apps on one timeline, so that what a thief added stands together at the end. Equal rows are counted. */
export function heldTable({ accounts }: PersonEvidence): TitledTable {
  const held = accounts.flatMap(({ app, held = [] }) => held.map((each) => ({ ...each, app }))).sort(byAge);
  const rows = held.map((each) => [
    each.startedAt ? `${utc(each.startedAt)}${each.zoneUnknown ? " or later" : ""}` : "not stored",
    each.app,
    holdingName(each),
    each.client ?? "",
    utc(each.lastUsedAt),
    utc(each.takenAt) || "still there",
  ]);
  return {
    title: "What the accounts held, the oldest first",
    head: ["Began", "App", "What", "Client", "Last used", "Taken"],
    widths: [17.5, 9, 26.5, 12, 17.5, 17.5],
    rows: [...groupBy(rows, (row) => row.join("\0")).values()].flatMap((same) =>
      same.slice(0, 1).map((row) => (same.length > 1 ? row.with(2, `${row[2]} (${same.length})`) : row)),
    ),
  };
}

export function manualTable({ manualSteps = [] }: PersonEvidence): TitledTable {
  return {
    title: "Manual steps",
    head: ["Checklist", "Step", "State", "By", "When"],
    widths: [14, 32, 25, 11, 18],
    rows: manualSteps.map(({ checklist, name, done, detail, operator = "", at }) => [
      checklist,
      name,
      done ? `done: ${detail}` : "NOT DONE",
      done ? operator : "",
      done ? utc(at) : "",
    ]),
  };
}
