import type { PersonEvidence, ReportResult, RunEvidence, Status } from "../../commands/evidence/result.ts";
import { chunks } from "../../model/lists.ts";
import { colour } from "../colour.ts";
import { inTone } from "../document/tones.ts";
import { type Cell, table } from "../table.ts";
import { blocks, count, moment, plain } from "../text.ts";
import { heldTable, manualTable } from "./incident.ts";
import * as words from "./words.ts";

/** With more people than this, a terminal gets one row for each. */
const MOST_APART = 5;
const MOST_ROWS = 100;

export function* reportText(result: ReportResult, cut: boolean): Generator<string> {
  const { people, log, controls } = result;
  yield `${verdictLine(result)}\n${colour.dim(plain(`For ${words.subjectOf(result)}, at ${moment(result.at)}.`))}\n\n`;
  const isCut = cut && people.length > MOST_APART;
  for (const page of people.length > 1 ? chunks(isCut ? people.slice(0, MOST_ROWS) : people, MOST_ROWS) : []) {
    const rows = page.map((person): Cell[] => [
      person.person,
      { text: words.STATUS[person.status].text, paint: (text) => inTone(words.STATUS[person.status].tone, text) },
      person.leavesOn ?? "",
      person.closedAt ? moment(person.closedAt) : "",
      words.delayOf(person) ?? "",
    ]);
    yield `${table(["Person", "Status", "Leaving date", "Closed", "Leaving to closure"], rows)}\n\n`;
  }
  if (isCut) yield `--output FILE has each step for all ${count(people.length, "person", "people")}.\n\n`;
  const runs = new Map(result.runs.map((run) => [run.id, run]));
  for (const person of isCut ? [] : people) yield `${personText(person, words.runsOf(person, runs))}\n\n`;
  yield `Audit log: ${plain(words.logSentence(log))}.${log.head ? ` Head: ${log.head}` : ""}\n`;
  yield `Controls: ${controls.map(({ id }) => id).join("; ")}.\n${words.NO_CLAIM}\n`;
}

export function verdictLine(result: ReportResult): string {
  return `${painted(result.verdict, result.verdict.toUpperCase())}: ${plain(words.verdictSentence(result))}`;
}

function painted(status: Status, text = words.STATUS[status].text): string {
  return inTone(words.STATUS[status].tone, text);
}

function personText(person: PersonEvidence, runs: readonly RunEvidence[]): string {
  const tables = person.accounts
    .filter(({ steps }) => steps.length > 0)
    .map((account) => {
      const rows = account.steps.map(({ source, found, removed, remaining, closedAt, checkedAt }): Cell[] => [
        source,
        found,
        removed,
        remaining ?? "not read",
        found > 0 ? words.utc(closedAt) : "",
        words.utc(checkedAt),
      ]);
      const head = ["Step", "Found", "Removed", "Remaining", "Closed (UTC)", "Read back (UTC)"];
      return `${plain(words.accountName(account))}\n${table(head, rows)}`;
    });
  const lines = [
    ...runs.map((run) => {
      const { id, startedAt, operator, host, ticket, reason } = run;
      const why = [ticket && `ticket ${ticket}`, reason].filter(Boolean).join(": ");
      return `${moment(startedAt)}: ${words.commandOf(run)} by ${operator} on ${host}${why && `, ${why}`} (run ${id})`;
    }),
    ...words.factsOf(person).map(([name, value]) => `${name}: ${value}`),
  ];
  return blocks([
    `${colour.bold(plain(person.person))}: ${painted(person.status)}`,
    ...lines.map((line) => `  ${plain(line)}`),
    ...tables,
    ...[heldTable(person), manualTable(person)].flatMap(({ title, head, rows }) =>
      rows.length > 0 ? `${title} (times in UTC)\n${table(head, rows)}` : [],
    ),
    ...words
      .exposuresOf(person)
      .map(
        (each) =>
          `${colour.bold("Exposure")} ${plain(`${each.id}: ${each.summary}`)}\n  ${plain(words.exposureState(each))}`,
      ),
    ...person.accounts.flatMap(({ app, notes }) =>
      notes.map((note) => `${colour.bold("Note")} ${plain(`${app}: ${note}`)}`),
    ),
  ]);
}
