// Two tables of a person's report, for every format: what their contained accounts held, and the manual steps.
import { byAge } from "../../commands/evidence/closure.ts";
import type { PersonEvidence } from "../../commands/evidence/result.ts";
import { holdingName } from "../holdings.ts";
import { utc } from "./words.ts";

export interface TitledTable {
  readonly title: string;
  readonly head: readonly string[];
  /** Of a page, in percent. */
  readonly widths: readonly number[];
  readonly rows: readonly string[][];
}

/** All apps on one timeline, so that what a thief added stands together at the end. */
export function heldTable({ accounts }: PersonEvidence): TitledTable {
  const held = accounts.flatMap(({ app, held = [] }) => held.map((each) => ({ ...each, app }))).sort(byAge);
  return {
    title: "What the accounts held, the oldest first",
    head: ["Began", "App", "Kind", "What", "Client", "Last used", "Taken"],
    widths: [12, 10, 11, 29, 14, 12, 12],
    rows: held.map((each) => [
      utc(each.startedAt) || "not stored",
      each.app,
      each.kind,
      holdingName(each),
      each.client ?? "",
      utc(each.lastUsedAt),
      utc(each.takenAt) || "still there",
    ]),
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
