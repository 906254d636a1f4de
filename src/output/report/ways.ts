// What was removed from a person's accounts and when, and the timeline that shows it.
import { latestOf } from "../../commands/evidence/closure.ts";
import type {
  AccountEvidence,
  ExposureEvidence,
  PersonEvidence,
  StepEvidence,
} from "../../commands/evidence/result.ts";
import { groupBy } from "../../model/lists.ts";
import { formatDuration, iso, MINUTE } from "../../model/time.ts";
import type { Block, Cell, Column, Tone } from "../document/model.ts";
import { accountName, isRight, stepsInWords } from "../holdings.ts";
import { count, utc } from "../text.ts";

/** Some ways in, from when they should have ended until they did. */
export interface Way {
  readonly app: string;
  readonly account: string;
  readonly what: readonly string[];
  readonly state: { readonly text: string; readonly tone: Tone };
  /** Missing while it is open with no known end. */
  readonly to?: string;
  /** Where it came back: the run that found it. */
  readonly backIn?: string;
  readonly readBack?: { readonly text: string; readonly below: string };
}

const STILL_OPEN = { text: "still open", tone: "bad" } as const;
const MOST_RIGHTS = 40;

/** One for each run that found something in an account. With `verbose`, one for each source. */
export function accountWays({ app, account, steps }: AccountEvidence, verbose = false): Way[] {
  const groups = verbose ? steps.map((step) => [step]) : [...groupBy(steps, ({ run }) => run).values()];
  return groups.map((own) => {
    const isBack = own.some((step) =>
      steps.slice(0, steps.indexOf(step)).some((earlier) => earlier.source === step.source && earlier.remaining === 0),
    );
    const isClosed = own.every(({ closedAt }) => closedAt);
    const isRead = own.every(({ remaining }) => remaining !== null);
    const held = own.filter(({ found }) => found > 0);
    return {
      app,
      account: account ? accountName(account) : "",
      what: [...(isBack ? ["came back:"] : []), ...(verbose ? own.map(stepLine) : linesOf(own))],
      state: isClosed ? { text: "closed", tone: "good" } : isRead ? STILL_OPEN : { text: "not known", tone: "unknown" },
      to: isClosed ? latestOf((held.length > 0 ? held : own).map(({ closedAt }) => closedAt)) : undefined,
      backIn: isBack ? own[0]?.run : undefined,
      readBack: {
        text: isRead ? utc(latestOf(own.map(({ checkedAt }) => checkedAt))) : "not read",
        below: count(own.length, "source"),
      },
    };
  });
}

function stepLine({ source, found, removed, remaining }: StepEvidence): string {
  return `${source}: ${found} found, ${removed} removed, ${remaining ?? "unknown"} left`;
}

/** Each source of rights has a line of its own, so that a team is told from a role. */
function linesOf(steps: readonly StepEvidence[]): string[] {
  const parts = [steps.filter((step) => !isRight(step)), ...steps.filter(isRight).map((step) => [step])];
  const left = stepsInWords(steps, ({ remaining }) => remaining ?? 0, MOST_RIGHTS);
  const lines = [
    ...parts.map((part) => stepsInWords(part, ({ removed }) => removed, MOST_RIGHTS)),
    left && `left by that run: ${left}`,
  ].filter(Boolean);
  return lines.length > 0 ? lines : ["nothing was found"];
}

function exposureWay(app: string, { id, accepted, closedAt, endsAt }: ExposureEvidence): Way {
  const ended = { text: accepted?.at === closedAt ? "accepted" : "ended", tone: "good" } as const;
  const state = closedAt ? ended : endsAt ? ({ text: "will close", tone: "waiting" } as const) : STILL_OPEN;
  return { app, account: "", what: [`exposure: ${id.split("/")[1] ?? id}`], state, to: closedAt ?? endsAt };
}

/** The bars share one axis, from the leaving date where there is one. They are left out where all would look the same. */
export function waysTable(
  person: PersonEvidence,
  runStarts: ReadonlyMap<string, string>,
  now: string,
  verbose?: boolean,
): Block[] {
  const ways = [...person.accounts, ...person.untouched].flatMap((part) => [
    ...("steps" in part ? accountWays(part, verbose) : []),
    ...part.exposures.map((exposure) => exposureWay(part.app, exposure)),
  ]);
  if (ways.length === 0) return [];
  const [began = now] = [...person.accounts.map(({ startedAt }) => startedAt), person.leftAt ?? now].sort();
  const ends = ways.map(({ to }) => Date.parse(to ?? now));
  const last = Math.max(Date.parse(began), ...ends);
  const length = Math.max(1, last - Date.parse(began));
  const hasBars = ways.some(({ to, backIn }) => !to || backIn) || last - Math.min(...ends) > MINUTE;
  const share = (time: string): number => Math.min(1, Math.max(0, (Date.parse(time) - Date.parse(began)) / length));
  const present = Date.parse(now) < last ? share(now) : undefined;
  const rows = ways.map(({ app, account, what, state, to, backIn, readBack }): Cell[] => {
    const from = share((backIn && runStarts.get(backIn)) || began);
    const span = { from, to: to ? share(to) : 1, tone: state.tone, endless: !to, now: present };
    return [
      { text: app, below: account },
      { lines: what },
      { ...state, below: utc(to) },
      readBack ?? "",
      ...(hasBars ? [{ span }] : []),
    ];
  });
  const axis: Column = { title: `Timeline (${formatDuration(length)})`, width: 21, axis: [utc(began), utc(iso(last))] };
  const columns = [
    { title: "Account", width: 16 },
    { title: "Removed" },
    { title: "State", width: 16 },
    { title: "Read back", width: 17.5 },
  ];
  return [{ columns: hasBars ? [...columns, axis] : columns, rows }];
}
