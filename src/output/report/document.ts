// A report as a document, for HTML and Markdown.
import type { PersonEvidence, ReportResult, RunEvidence } from "../../commands/evidence/result.ts";
import type { Block, Cell, Document } from "../document/model.ts";
import { moment, utc } from "../text.ts";
import { heldTable, manualTable } from "./incident.ts";
import { waysTable } from "./ways.ts";
import * as words from "./words.ts";

export function reportDocument(result: ReportResult, verbose = false): Document {
  return {
    title: "Access removal evidence",
    subtitle: `For ${words.subjectOf(result)}. Made by sessctl at ${moment(result.at)}. All times are UTC.`,
    blocks: blocksOf(result, verbose),
  };
}

function* blocksOf(result: ReportResult, verbose: boolean): Generator<Block> {
  const { verdict, people, log, controls, at } = result;
  yield { verdict: verdict.toUpperCase(), tone: words.STATUS[verdict].tone, text: words.verdictSentence(result) };
  if (people.length > 1) {
    const titles = ["Person", "Status", "Leaving date", "Closed", "Leaving to closure"];
    const rows = people.map((person): Cell[] => [
      person.person,
      words.STATUS[person.status],
      person.leavesOn ?? "",
      person.closedAt ? moment(person.closedAt) : person.closesAt ? `by ${moment(person.closesAt)}` : "",
      words.delayOf(person) ?? "",
    ]);
    yield { columns: titles.map((title, index) => ({ title, width: [27, 17, 13, 26, 17][index] })), rows };
  }
  const runs = new Map(result.runs.map((run) => [run.id, run]));
  const starts = new Map(result.runs.map(({ id, startedAt }) => [id, startedAt]));
  for (const person of people) {
    if (person.status === "not-due" && people.length > 1) continue;
    yield { heading: person.person, level: 2, badge: words.STATUS[person.status] };
    yield { facts: words.factsOf(person) };
    yield* runTable(words.runsOf(person, runs));
    yield* waysTable(person, starts, at, verbose);
    for (const { title, head, widths, rows } of [heldTable(person), manualTable(person)]) {
      if (rows.length === 0) continue;
      yield { heading: title, level: 3 };
      yield { columns: head.map((title, index) => ({ title, width: widths[index] })), rows };
    }
    yield* remarksOn(person);
  }
  yield { heading: "Basis", level: 2 };
  yield {
    facts: [
      ["Audit log", words.logSentence(log)],
      ["Head hash", log.head && { text: log.head, code: true }],
      ["Controls", { lines: controls.map(({ id, about }) => `${id}: ${about}`) }],
    ],
  };
  yield { paragraph: words.NO_CLAIM };
}

function remarksOn(person: PersonEvidence): Block[] {
  const rows = words
    .exposuresOf(person)
    .map((exposure): Cell[] => [{ text: exposure.id, code: true }, exposure.summary, words.exposureState(exposure)]);
  const notes = person.accounts.flatMap(({ app, notes }) => notes.map((note) => `${app}: ${note}`));
  const columns = [{ title: "Exposure", width: 22 }, { title: "What it is" }, { title: "State" }];
  return [
    ...(rows.length > 0 ? [{ columns, rows }] : []),
    ...(notes.length > 0 ? [{ facts: [["Notes", { lines: notes }] as const] }] : []),
  ];
}

function runTable(runs: readonly RunEvidence[]): Block[] {
  const titles = ["Run", "Started", "By", "Why", "Ticket"];
  const rows = runs.map((run): Cell[] => [
    { text: words.commandOf(run), below: run.id },
    utc(run.startedAt),
    { text: run.operator ?? "", below: run.host },
    run.reason ?? "",
    run.ticket ?? "",
  ]);
  const columns = titles.map((title, index) => ({ title, width: [20, 18, 17.5, 31.5, 13][index] }));
  return rows.length > 0 ? [{ columns, rows }] : [];
}
