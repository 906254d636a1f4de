// Results in Prometheus text format. Names of apps and sources hold nothing that a label would need escaped.
import type { AuditResult } from "../commands/audit/result.ts";
import { SEVERITIES } from "../commands/audit/severity.ts";
import type { PurgeResult, SourcePurge } from "../commands/purge/result.ts";
import type { AccessResult } from "../model/result.ts";

type Sample = readonly [labels: Readonly<Record<string, string>>, value: number];

export interface Gauge {
  readonly name: string;
  readonly help: string;
  readonly samples: readonly Sample[];
}

const VERDICTS = ["closed", "closing", "open", "unknown"] as const;

export function metricsText(command: string, gauges: readonly Gauge[]): string {
  const lines = gauges.flatMap(({ name, help, samples }) => {
    const metric = `sessctl_${command}_${name}`;
    const values = samples.map(([labels, value]) => {
      const pairs = Object.entries(labels).map(([label, text]) => `${label}="${text}"`);
      return `${metric}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${value}`;
    });
    return [`# HELP ${metric} ${help}`, `# TYPE ${metric} gauge`, ...values];
  });
  return `${lines.join("\n")}\n`;
}

export function timeGauges(startedAt: number, endedAt: number): Gauge[] {
  return [
    { name: "duration_seconds", help: "How long the last run took.", samples: [[{}, (endedAt - startedAt) / 1000]] },
    { name: "last_run_timestamp_seconds", help: "When the last run ended.", samples: [[{}, endedAt / 1000]] },
  ];
}

export function purgeGauges({ apps, errors }: PurgeResult): Gauge[] {
  const perSource = (read: (source: SourcePurge) => number | null): Sample[] =>
    apps.flatMap(({ app, sources }) =>
      sources.map((each): Sample => [{ app, source: each.source }, read(each) ?? NaN]),
    );
  return [
    {
      name: "removed_entries",
      help: "Entries that the last run removed.",
      samples: perSource(({ removed }) => removed),
    },
    {
      name: "left_entries",
      help: "Expired entries that the last run left, at least.",
      samples: perSource(({ left }) => left),
    },
    {
      name: "success",
      help: "0 if the app was refused, or a store or the journal failed.",
      samples: apps.map((each) => [{ app: each.app }, Number(each.errors.length + errors.length === 0)]),
    },
  ];
}

export function verifyGauges({ apps }: AccessResult): Gauge[] {
  const perVerdict = (read: (app: (typeof apps)[number], verdict: string) => number): Sample[] =>
    apps.flatMap((app) => VERDICTS.map((verdict): Sample => [{ app: app.app, verdict }, read(app, verdict)]));
  return [
    {
      name: "verdict",
      help: "1 for the app's verdict, and 0 for the others.",
      samples: perVerdict((app, verdict) => Number(app.verdict === verdict)),
    },
    {
      name: "accounts",
      help: "Accounts that must stay closed, by verdict.",
      samples: perVerdict(
        ({ targets }, verdict) => targets.filter((each) => each.account && each.verdict === verdict).length,
      ),
    },
    {
      name: "removed_entries",
      help: "Entries that --fix removed in the last run.",
      samples: apps.map(({ app, targets }) => [
        { app },
        targets.flatMap(({ steps }) => steps).reduce((sum, { removed }) => sum + removed, 0),
      ]),
    },
  ];
}

export function auditGauges({ apps, findings }: AuditResult): Gauge[] {
  const open = findings.filter(({ accepted }) => !accepted);
  const names = new Set([...apps, ...open].map(({ app }) => app));
  const count = (app: string, severity: string): number =>
    open.filter((finding) => finding.app === app && finding.severity === severity).length;
  return [
    {
      name: "findings",
      help: "Findings that are not accepted.",
      samples: [...names].flatMap((app) =>
        SEVERITIES.map((severity): Sample => [{ app, severity }, count(app, severity)]),
      ),
    },
    {
      name: "errors",
      help: "Stores that failed, and entries that are unreadable and not accepted.",
      samples: apps.map(({ app, errors, unreadable }) => [
        { app },
        unreadable.reduce((sum, { count, accepted }) => sum + count - accepted, errors.length),
      ]),
    },
  ];
}
