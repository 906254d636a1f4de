// The command line of `report`.
import type { Command } from "commander";
import { findRun, needJournal } from "../commands/evidence/events.ts";
import { reportLeavers, reportRun } from "../commands/evidence/report.ts";
import type { ReportResult } from "../commands/evidence/result.ts";
import { localDate } from "../commands/roster/dates.ts";
import { dueAndLater } from "../commands/roster/employment.ts";
import { type RosterOptions, readRoster } from "../commands/roster/read.ts";
import { refuseUnknownApps } from "../config/apps.ts";
import { appsNamed } from "../config/hosts.ts";
import { Refusal } from "../model/errors.ts";
import { html } from "../output/document/html.ts";
import { markdown } from "../output/document/markdown.ts";
import { reportCsv } from "../output/report/csv.ts";
import { reportDocument } from "../output/report/document.ts";
import { reportText, verdictLine } from "../output/report/text.ts";
import type { Context } from "./context.ts";
import { type GlobalFlags, withHelp } from "./flags.ts";
import { checkOutput, DOCUMENT_FORMATS, deliver, type FormatFlags, withFormatFlags } from "./formats.ts";
import { contradictedLine, withRosterFlags } from "./roster.ts";
import { action, type Outcome } from "./run.ts";

interface ReportFlags extends FormatFlags, RosterOptions, GlobalFlags {
  readonly from?: string;
}

export function register(program: Command): void {
  const command = program
    .command("report")
    .description("the evidence for one run, or for a list of leavers, from the audit log")
    .argument("[run]", 'a run\'s id, or "last" for the latest offboard, contain, revoke or restore')
    .option("--from <file>", "a list of leavers from HR: names, CSV or TSV; - reads standard input");
  withFormatFlags(withRosterFlags(command), DOCUMENT_FORMATS).action(action(runReport));
  withHelp(command, ["sessctl report last --output HR-1042.html", "sessctl report --from leavers.csv"], {
    0: "closed, or a run that was undone with restore",
    1: "open, still closing, or somebody on the list is not offboarded",
    3: "unknown: a read-back is missing, or the audit log is missing or broken",
  });
}

async function runReport(context: Context, flags: ReportFlags, run: string | undefined): Promise<Outcome> {
  checkOutput(context, flags, flags.from);
  const result = await gather(context, flags, run);
  const status = ({ closed: 0, restored: 0, closing: 1, open: 1, unknown: 3 } as const)[result.verdict];
  return deliver(
    "report",
    flags,
    { result, status, summary: verdictLine(result) },
    {
      table: (cut) => reportText(result, cut, context.flags.verbose),
      csv: () => reportCsv(result),
      markdown: () => markdown(reportDocument(result, context.flags.verbose)),
      html: () => html(reportDocument(result, context.flags.verbose)),
    },
  );
}

/** It reads the journal alone, so an auditor needs no app's password. */
async function gather(context: Context, flags: ReportFlags, run: string | undefined): Promise<ReportResult> {
  const { from } = flags;
  const only = flags.app && appsNamed(context.config.apps, flags.app);
  if ((run === undefined) === (from === undefined))
    throw new Refusal('name either a run, or "last", or a list with --from');
  refuseUnknownApps(context.config, only ?? []);
  const scope = { configured: Object.keys(context.config.apps), only };
  const env = await context.env("read");
  needJournal(env.journal);
  if (from === undefined) return reportRun(env, await findRun(env.journal, run ?? ""), scope);
  const roster = await readRoster(from, flags);
  const { due, later, contradicted } = dueAndLater(roster, localDate(context.now()));
  for (const row of contradicted) context.terminal.show(contradictedLine(row));
  return reportLeavers(env, { name: roster.name, due, later }, scope);
}
