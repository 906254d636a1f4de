// The command line of `audit`.
import { type Command, Option } from "commander";
import { audit } from "../commands/audit/audit.ts";
import { policyOf } from "../commands/audit/policy.ts";
import type { AuditResult } from "../commands/audit/result.ts";
import { fails, SEVERITIES } from "../commands/audit/severity.ts";
import { localDate } from "../commands/roster/dates.ts";
import { currentStaff, namesOf } from "../commands/roster/employment.ts";
import { type RosterOptions, readRoster } from "../commands/roster/read.ts";
import { auditCsv, auditDocument } from "../output/audit/document.ts";
import { auditText, verdictLine } from "../output/audit/text.ts";
import { html } from "../output/document/html.ts";
import { markdown } from "../output/document/markdown.ts";
import { auditGauges } from "../output/metrics.ts";
import type { Context } from "./context.ts";
import { withHelp } from "./flags.ts";
import { checkOutput, DOCUMENT_FORMATS, deliver, type FormatFlags, withFormatFlags } from "./formats.ts";
import { type Measured, type MetricsFlags, metricsOption, withMetrics } from "./metrics.ts";
import { withRosterFlags } from "./roster.ts";
import { action, CHECK_STATUS } from "./run.ts";

interface AuditFlags extends FormatFlags, MetricsFlags, RosterOptions, Pick<AuditResult, "failOn"> {
  readonly roster?: string;
}

export function register(program: Command): void {
  const command = program
    .command("audit")
    .description("find the doors left open, across all accounts; it changes nothing")
    .addOption(
      new Option("--fail-on <severity>", "exit 1 for a finding this bad or worse")
        .choices([...SEVERITIES, "none"])
        .default("high"),
    )
    .option("--roster <file>", "HR's list of current staff: names, CSV or TSV; - reads standard input")
    .addOption(metricsOption());
  withFormatFlags(withRosterFlags(command), DOCUMENT_FORMATS).action(
    action<AuditFlags>((context, flags) => withMetrics(context, "audit", flags, () => runAudit(context, flags))),
  );
  withHelp(command, ["sessctl audit", "sessctl audit --roster staff.csv --fail-on medium --output audit.html"], {
    0: "no finding at or above --fail-on, apart from accepted ones",
    1: "a finding",
    3: "a store could not be reached, or an entry could not be read",
  });
}

async function runAudit(context: Context, flags: AuditFlags): Promise<Measured> {
  const { roster, failOn } = flags;
  checkOutput(context, flags, roster);
  const apps = await context.apps();
  const staff = roster === undefined ? undefined : await staffNames(roster, flags, localDate(context.now()));
  const policy = policyOf(context.config.policy);
  const result = await audit(await context.env("read"), apps, { policy, staff, failOn });
  context.terminal.clearProgress();
  const status = CHECK_STATUS[result.verdict];
  const outcome = await deliver(
    "audit",
    flags,
    { result, status, summary: verdictLine(result) },
    {
      table: (cut) => auditText(result, cut),
      csv: () => auditCsv(result),
      markdown: () => markdown(auditDocument(result)),
      html: () => html(auditDocument(result)),
    },
  );
  const failing = result.findings.filter((finding) => fails(finding, failOn));
  return {
    ...outcome,
    gauges: () => auditGauges(result),
    trouble: failing.map(({ id, summary }) => `${id}: ${summary}`),
  };
}

/** Somebody who has clearly left is no longer staff, as for `offboard --from`. */
async function staffNames(path: string, options: RosterOptions, today: string): Promise<Set<string>> {
  return new Set(currentStaff(await readRoster(path, options), today).flatMap(namesOf));
}
