// An audit as a document, and as CSV.
import type { AppAudit, AuditResult, Concerned, Finding } from "../../commands/audit/result.ts";
import { csv } from "../document/csv.ts";
import type { Block, Cell, Document } from "../document/model.ts";
import { acceptanceText } from "../remarks.ts";
import { count, moment } from "../text.ts";
import { barsOf, holdingsText, policySentence, TONES, verdictSentence } from "./words.ts";

export function auditDocument(result: AuditResult): Document {
  return { title: "Access audit", subtitle: `Made by sessctl at ${moment(result.at)}`, blocks: blocksOf(result) };
}

function* blocksOf(result: AuditResult): Generator<Block> {
  const { verdict, apps, findings, notes } = result;
  yield { verdict: verdict.toUpperCase(), tone: TONES[verdict], text: verdictSentence(result) };
  yield { heading: "Findings by app", level: 2 };
  yield { bars: barsOf(result) };
  const sum = (key: "accounts" | "entries"): number => apps.reduce((total, app) => total + app[key], 0);
  yield {
    facts: [
      ["Read", `${count(sum("accounts"), "account")} and ${count(sum("entries"), "entry", "entries")}`],
      ["Policy", policySentence(result.policy)],
      ...apps.flatMap((app) => gapsOf(app).map((gap) => ["Not read", `${app.app}: ${gap}`] as const)),
      ...apps.flatMap((app) => app.notes.map((note) => ["Note", `${app.app}: ${note}`] as const)),
      ...notes.map((note) => ["Note", note] as const),
    ],
  };
  if (findings.length > 0) yield { heading: "Findings", level: 2 };
  for (const finding of findings) yield* findingBlocks(finding);
}

function* findingBlocks(finding: Finding): Generator<Block> {
  const { id, app, severity, summary, remedy, fix, accepted, accounts } = finding;
  const badge = accepted
    ? ({ text: `${severity}, accepted`, tone: "good" } as const)
    : { text: severity, tone: TONES[severity] };
  yield { heading: `${app}: ${summary}`, level: 3, badge };
  yield {
    facts: [
      ["Id", { text: id, code: true }],
      ["Remedy", remedy],
      ["Command", fix && { text: fix, code: true }],
      ["Accepted", accepted && accounts.length === 0 ? acceptanceText(accepted) : undefined],
    ],
  };
  if (accounts.length === 0) return;
  const columns = [{ title: "Account", width: 27 }, { title: "Holds", width: 25 }, { title: "Command" }];
  yield { columns, rows: accountRows(accounts) };
}

function* accountRows(accounts: Iterable<Concerned>): Generator<Cell[]> {
  for (const account of accounts) {
    const { id, name, fix, accepted } = account;
    yield [
      { text: name, below: id },
      holdingsText(account),
      accepted ? { text: "accepted", tone: "good", below: acceptanceText(accepted) } : { text: fix, code: true },
    ];
  }
}

function gapsOf({ errors, unreadable }: AppAudit): string[] {
  return [
    ...errors,
    ...unreadable.map(
      ({ id, source, count: total, accepted }) =>
        `${count(total, "entry", "entries")} in ${source} cannot be read, of which ${accepted} accepted (${id})`,
    ),
  ];
}

/** One row for each account of each finding. What could not be read gets a row too, so that it is not taken for clean. */
export function auditCsv({ apps, findings }: AuditResult): Iterable<string> {
  function* rows(): Generator<(string | number | null | undefined)[]> {
    for (const app of apps) {
      for (const gap of gapsOf(app)) yield ["unknown", app.app, "not-read", "", gap, "", "", "", "", ""];
    }
    for (const { id, app, code, severity, summary, fix, accepted, accounts } of findings) {
      const general = [severity, app, code];
      if (accounts.length === 0) yield [...general, id, summary, "", "", "", fix, accepted && acceptanceText(accepted)];
      for (const each of accounts) {
        const acceptance = each.accepted && acceptanceText(each.accepted);
        yield [...general, each.id, summary, each.accountId, each.name, holdingsText(each), each.fix, acceptance];
      }
    }
  }
  return csv(["severity", "app", "code", "id", "summary", "account_id", "account", "holds", "fix", "accepted"], rows());
}
