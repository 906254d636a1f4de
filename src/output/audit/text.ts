// An audit as text.
import type { AuditResult, Concerned, Finding } from "../../commands/audit/result.ts";
import { SEVERITIES } from "../../commands/audit/severity.ts";
import { colour } from "../colour.ts";
import { inTone } from "../document/tones.ts";
import { CODE } from "../fit.ts";
import { acceptanceText, failedLine, noteLine, unreadableLines } from "../remarks.ts";
import { table } from "../table.ts";
import { blocks, count, plain } from "../text.ts";
import { barsOf, holdingsText, policySentence, TONES, verdictSentence } from "./words.ts";

const MOST_ACCOUNTS = 5;

/** The findings, then their counts and the verdict. With `cut`, each finding lists only its first accounts. */
export function* auditText(result: AuditResult, cut: boolean): Generator<string> {
  for (const finding of result.findings) {
    yield headingOf(finding);
    let shown = 0;
    for (const account of finding.accounts) {
      if (cut && shown === MOST_ACCOUNTS) break;
      yield accountLines(account);
      shown++;
    }
    const rest = finding.accounts.length - shown;
    yield rest > 0 ? `  … and ${count(rest, "more account")}; --output FILE has them all\n\n` : "\n";
  }
  const remarks = result.apps.flatMap(({ app, errors, unreadable, notes }) => [
    ...errors.map((error) => failedLine(app, error)),
    ...unreadable.flatMap((each) => unreadableLines(app, each)),
    ...notes.map((note) => noteLine(note, app)),
  ]);
  const rows = barsOf(result).map(({ label, parts }, index) => [
    label,
    result.apps[index]?.accounts ?? 0,
    ...parts.map(({ tone, value }) => ({
      text: value,
      paint: (text: string) => (value > 0 ? inTone(tone, text) : colour.dim(text)),
    })),
  ]);
  const head = [
    "App",
    "Accounts",
    ...[...SEVERITIES, "accepted"].map((name) => name.replace(/^./, (first) => first.toUpperCase())),
  ];
  yield `${blocks(
    [...remarks, ...result.notes.map((note) => noteLine(note))],
    [table(head, rows), colour.dim(`Policy: ${policySentence(result.policy)}.`)],
    verdictLine(result),
  )}\n`;
}

export function verdictLine(result: AuditResult): string {
  return `${inTone(TONES[result.verdict], result.verdict.toUpperCase())}: ${verdictSentence(result)}`;
}

function headingOf({ id, severity, summary, remedy, fix, accepted, accounts }: Finding): string {
  const label = accepted ? colour.bold(`Accepted (${severity})`) : inTone(TONES[severity], severity.toUpperCase());
  const lines = [`${label} ${colour.bold(plain(id))}: ${plain(summary)}`];
  if (!accepted) lines.push(`  Remedy: ${remedy}`, ...(fix ? [CODE + plain(fix)] : []));
  else if (accounts.length === 0) lines.push(`  Accepted ${plain(acceptanceText(accepted))}`);
  return `${lines.join("\n")}\n`;
}

function accountLines(account: Concerned): string {
  const { id, name, fix, accepted } = account;
  const held = holdingsText(account);
  const next = accepted ? `  Accepted ${plain(acceptanceText(accepted))}` : CODE + plain(fix);
  return `  - ${plain(held ? `${name}: ${held}` : name)}  ${colour.dim(plain(id))}\n${next}\n`;
}
