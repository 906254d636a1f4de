// A report as CSV.
import type { HeldEvidence, PersonEvidence, ReportResult, RunEvidence } from "../../commands/evidence/result.ts";
import { csv } from "../document/csv.ts";
import { exposureState, gapText } from "./words.ts";

const HEAD = [
  ...["person", "status", "leaving_date", "person_closed_at", "hours_to_closure", "app", "account_id", "account"],
  ...["way_in", "found", "removed", "remaining", "closed_at", "read_back_at", "detail"],
  ...["run", "operator", "reason", "ticket", "verified_at", "verified_as"],
] as const;

type Row = Partial<Record<(typeof HEAD)[number], string | number | null>>;

/** One row for each step, exposure, holding of a contained account and manual step, and at least one for each person. */
export function reportCsv({ people, runs }: ReportResult): Iterable<string> {
  const byId = new Map(runs.map((run) => [run.id, run]));
  function* rows(): Generator<Row[keyof Row][]> {
    for (const person of people) {
      const { status, leavesOn, closedAt, leavingToClosureMs: ms } = person;
      const hours = ms === undefined ? undefined : Math.round(ms / 36_000) / 100;
      const common = {
        person: person.person,
        status,
        leaving_date: leavesOn,
        person_closed_at: closedAt,
        hours_to_closure: hours,
      };
      const own = rowsOf(person, byId);
      for (const each of own.length > 0 ? own : [{}]) {
        const row: Row = { ...common, ...each };
        yield HEAD.map((name) => row[name]);
      }
    }
  }
  return csv(HEAD, rows());
}

function rowsOf(
  { accounts, untouched, tickets, manualSteps = [] }: PersonEvidence,
  runs: ReadonlyMap<string, RunEvidence>,
): Row[] {
  const exposureRows = ({ app, exposures }: (typeof accounts | typeof untouched)[number]): Row[] =>
    exposures.map((each) => ({
      app,
      way_in: each.id,
      closed_at: each.closedAt,
      detail: `${each.summary} ${exposureState(each)}`,
    }));
  return [
    ...accounts.flatMap((evidence) => {
      const { app, account, steps, held = [], verification } = evidence;
      const own = steps.map(({ source, found, removed, remaining, closedAt, checkedAt, run }): Row => {
        const { operator, reason, ticket } = runs.get(run) ?? {};
        const times = { closed_at: closedAt, read_back_at: checkedAt };
        return {
          way_in: source,
          found,
          removed,
          remaining,
          ...times,
          run,
          operator,
          reason,
          ticket: tickets?.[run] ?? ticket,
        };
      });
      const about = { app, account_id: account?.id, account: account?.name };
      const verified = { verified_at: verification?.at, verified_as: verification?.verdict };
      return [...(own.length > 0 ? own : [{}]), ...exposureRows(evidence), ...held.map(heldRow)].map((row) => ({
        ...about,
        ...verified,
        ...row,
      }));
    }),
    ...untouched.flatMap((gap) => [{ app: gap.app, detail: gapText(gap) }, ...exposureRows(gap)]),
    ...manualSteps.map(
      ({ checklist, id, name, done, detail, at, run, operator }): Row => ({
        way_in: `manual/${checklist}/${id}`,
        closed_at: done ? at : undefined,
        detail: `${name}: ${done ? "done" : "not done"}, ${detail}`,
        run,
        operator,
      }),
    ),
  ];
}

function heldRow({ source, kind, fingerprint, label, client, startedAt, lastUsedAt, takenAt, run }: HeldEvidence): Row {
  const parts = [
    label ? `${kind} named ${label}` : kind,
    startedAt && `began ${startedAt}`,
    lastUsedAt && `last used ${lastUsedAt}`,
    client && `from ${client}`,
  ];
  return { way_in: `held/${source}/${fingerprint}`, closed_at: takenAt, detail: parts.filter(Boolean).join(", "), run };
}
