import type { AppHealth, DoctorResult, Finding } from "../commands/doctor/result.ts";
import { colour } from "./colour.ts";
import { type Cell, table } from "./table.ts";
import { blocks, count, plain, plainLines } from "./text.ts";

export function doctorText(result: DoctorResult, open: readonly Finding[]): string {
  return blocks(
    [`Config:  ${plain(result.config)}`, `Journal: ${plain(result.journal)}`, ...result.findings.map(findingText)],
    ...result.apps.map(appText),
    open.length > 0 ? colour.red.bold(`${count(open.length, "finding")}.`) : colour.green.bold("No findings."),
  );
}

function appText({ app, profile, stores, sources, findings, notes }: AppHealth): string[] {
  const rows = sources.map(({ source, kind, counts, writable }): Cell[] => [
    source,
    kind,
    ...(counts ? [counts.entries, counts.attributed, counts.anonymous, counts.unreadable] : ["?", "?", "?", "?"]),
    writable === false ? { text: "no", paint: colour.red } : writable ? "yes" : "not tried",
  ]);
  return [
    colour.bold(plain(`${app} (${profile})`)),
    ...stores.map(
      ({ store, reachable }) => `${plain(store)}: ${reachable ? "connected" : colour.red("no connection")}`,
    ),
    ...(rows.length > 0
      ? [table(["Source", "Kind", "Entries", "Attributed", "Anonymous", "Unreadable", "Writable"], rows)]
      : []),
    ...findings.map(findingText),
    ...notes.map((note) => `Note: ${plain(note)}`),
  ];
}

function findingText({ id, summary, remedy, accepted }: Finding): string {
  if (accepted) return colour.dim(plain(`Accepted ${id}: ${accepted.reason}`));
  return `${colour.red(plain(id))}: ${plainLines(summary)}\n  Fix: ${plain(remedy)}`;
}
