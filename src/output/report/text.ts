// A report as text.
import type { PersonEvidence, ReportResult, RunEvidence } from "../../commands/evidence/result.ts";
import type { Status } from "../../commands/evidence/status.ts";
import { chunks } from "../../model/lists.ts";
import { colour } from "../colour.ts";
import { inTone } from "../document/tones.ts";
import { noteLine } from "../remarks.ts";
import { type Cell, table } from "../table.ts";
import { count, moment, plain, utc } from "../text.ts";
import { heldTable, manualTable } from "./incident.ts";
import { accountWays } from "./ways.ts";
import * as words from "./words.ts";

/** With more people than this, a terminal gets one row for each. */
const MOST_APART = 5;
const MOST_ROWS = 100;

export function* reportText(result: ReportResult, cut: boolean, verbose = false): Generator<string> {
  const { people, log, controls } = result;
  yield `${verdictLine(result)}\n${colour.dim(plain(`For ${words.subjectOf(result)}, at ${moment(result.at)}.`))}\n\n`;
  const isCut = cut && people.length > MOST_APART;
  for (const page of people.length > 1 ? chunks(isCut ? people.slice(0, MOST_ROWS) : people, MOST_ROWS) : []) {
    const rows = page.map((person): Cell[] => [
      person.person,
      { text: words.STATUS[person.status].text, paint: (text) => inTone(words.STATUS[person.status].tone, text) },
      person.leavesOn ?? "",
      utc(person.closedAt),
      words.delayOf(person) ?? "",
    ]);
    yield `${table(["Person", "Status", "Leaving date", "Closed (UTC)", "Leaving to closure"], rows)}\n\n`;
  }
  if (isCut) yield `--output FILE has each step for all ${count(people.length, "person", "people")}.\n\n`;
  const runs = new Map(result.runs.map((run) => [run.id, run]));
  for (const person of isCut ? [] : people) yield `${personText(person, words.runsOf(person, runs), verbose)}\n\n`;
  yield `Audit log: ${plain(words.logSentence(log))}.${log.head ? ` Head: ${log.head}` : ""}\n`;
  yield `Controls: ${controls.map(({ id }) => id).join("; ")}.\n${words.NO_CLAIM}\n`;
}

export function verdictLine(result: ReportResult): string {
  return `${painted(result.verdict, result.verdict.toUpperCase())}: ${plain(words.verdictSentence(result))}`;
}

function painted(status: Status, text = words.STATUS[status].text): string {
  return inTone(words.STATUS[status].tone, text);
}

function personText(person: PersonEvidence, runs: readonly RunEvidence[], verbose: boolean): string {
  const rows = person.accounts
    .flatMap((account) => accountWays(account, verbose))
    .map(({ app, account, what, state, to }): Cell[] => [
      app,
      account,
      what,
      to ? utc(to) : { text: state.text, paint: (text) => inTone(state.tone, text) },
    ]);
  const lines = [
    ...runs.map((run) => {
      const { id, startedAt, operator, host, ticket, reason } = run;
      const why = [ticket && `ticket ${ticket}`, reason].filter(Boolean).join(": ");
      return `${moment(startedAt)}: ${words.commandOf(run)} by ${operator} on ${host}${why && `, ${why}`} (run ${id})`;
    }),
    ...words.factsOf(person).map(([name, value]) => `${name}: ${value}`),
  ];
  return [
    `${colour.bold(plain(person.person))}: ${painted(person.status)}`,
    ...lines.map((line) => `  ${plain(line)}`),
    table(["App", "Account", "Removed", "Closed (UTC)"], rows),
    ...[heldTable(person), manualTable(person)].flatMap(({ title, head, rows }) =>
      rows.length > 0 ? `\n${title} (times in UTC)\n${table(head, rows)}` : [],
    ),
    ...person.accounts.flatMap(({ app, notes }) => notes.map((note) => noteLine(note, app))),
    ...words
      .exposuresOf(person)
      .map(
        (each) =>
          `${colour.bold("Exposure")} ${plain(`${each.id}: ${each.summary}`)}\n  ${plain(words.exposureState(each))}`,
      ),
  ]
    .filter(Boolean)
    .join("\n");
}
