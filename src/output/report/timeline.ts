import type { ExposureEvidence, PersonEvidence, StepEvidence } from "../../commands/evidence/result.ts";
import { formatDuration } from "../../model/time.ts";
import type { Block, Cell, Row, Tone } from "../document/model.ts";
import { accountName, utc } from "./words.ts";

/** One way in, from when it should have ended until it did. */
interface Way {
  readonly cells: readonly Cell[];
  readonly from: string;
  /** Missing while it is open with no known end. */
  readonly to?: string;
  /** Missing where nothing was held, which needs no bar. */
  readonly tone?: Tone;
}

/** A table with a bar for each step and exposure, all on one axis. It starts at the leaving date, where there is one. */
export function timeline(person: PersonEvidence, runStarts: ReadonlyMap<string, string>, now: string): Block[] {
  const [began = now] = [...person.accounts.map(({ startedAt }) => startedAt), person.leftAt ?? now].sort();
  const groups = [...person.accounts, ...person.untouched]
    .map((part) => {
      const steps = "steps" in part ? part.steps : [];
      const ways = steps.map((step, index) => {
        // What came back is known only from the run that found it.
        const isBack = steps.findIndex(({ source }) => source === step.source) < index;
        return stepWay(step, isBack, (isBack && runStarts.get(step.run)) || began);
      });
      const group = "steps" in part ? accountName(part) : part.app;
      return { group, ways: [...ways, ...part.exposures.map((exposure) => exposureWay(exposure, began))] };
    })
    .filter(({ ways }) => ways.length > 0);
  if (groups.length === 0) return [];

  const ends = groups.flatMap(({ ways }) => ways.flatMap(({ tone, to }) => (tone ? (to ?? now) : [])));
  const last = [began, ...ends].sort().at(-1) ?? now;
  const length = Math.max(1, Date.parse(last) - Date.parse(began));
  const share = (time: string): number => Math.min(1, Math.max(0, (Date.parse(time) - Date.parse(began)) / length));
  const present = now < last ? share(now) : undefined;
  const rows = groups.flatMap(({ group, ways }): Row[] => [
    { group },
    ...ways.map(({ cells, from, to, tone }) => [
      ...cells,
      tone ? { span: { from: share(from), to: to ? share(to) : 1, tone, endless: !to, now: present } } : "",
    ]),
  ]);
  const columns = [
    { title: "Way in", width: 16 },
    { title: "Found", width: 7, numeric: true },
    { title: "Removed", width: 9, numeric: true },
    { title: "Left", width: 6, numeric: true },
    { title: "Read back", width: 17.5 },
    { title: "Closed", width: 17.5 },
    { title: `Timeline (${formatDuration(length)})`, axis: [utc(began), utc(last)] as const },
  ];
  return [{ columns, rows }];
}

function stepWay(step: StepEvidence, isBack: boolean, from: string): Way {
  const { source, found, removed, remaining, checkedAt, closedAt } = step;
  const what = { text: source, below: isBack ? "came back" : undefined };
  const cells = [what, found, removed, remaining ?? "?", utc(checkedAt) || "not read"];
  if (found === 0 && remaining === 0) return { cells: [...cells, "nothing held"], from };
  if (closedAt) return { cells: [...cells, utc(closedAt)], from, to: closedAt, tone: "good" };
  const state = remaining === null ? ({ text: "not known", tone: "unknown" } as const) : STILL_OPEN;
  return { cells: [...cells, state], from, tone: state.tone };
}

const STILL_OPEN = { text: "still open", tone: "bad" } as const;

function exposureWay({ id, accepted, closedAt, endsAt }: ExposureEvidence, from: string): Way {
  const cells = [{ text: id.split("/")[1] ?? id, below: "exposure" }, "", "", "", ""];
  if (closedAt) {
    const state = {
      text: accepted?.at === closedAt ? "accepted" : "ended",
      tone: "good",
      below: utc(closedAt),
    } as const;
    return { cells: [...cells, state], from, to: closedAt, tone: "good" };
  }
  const state = endsAt ? ({ text: "will close", tone: "waiting", below: utc(endsAt) } as const) : STILL_OPEN;
  return { cells: [...cells, state], from, to: endsAt, tone: state.tone };
}
