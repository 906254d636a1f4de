// The result of `doctor` as text.
import type { AppHealth, DoctorResult, Finding } from "../commands/doctor/result.ts";
import { colour } from "./colour.ts";
import { acceptedLines, noteLine, remedyLines } from "./remarks.ts";
import { type Cell, table } from "./table.ts";
import { blocks, count, plain, plainLines } from "./text.ts";

export function doctorText(result: DoctorResult, open: readonly Finding[], verbose = false): string {
  const findings = [result, ...result.apps].flatMap((each) => each.findings);
  return blocks(
    [`Config:  ${plain(result.config)}`, `Journal: ${plain(result.journal)}`],
    ...result.apps.map((app) => appText(app, verbose)),
    findings.flatMap((finding) => (finding.accepted ? acceptedLines(finding, finding.accepted) : [])),
    open.length > 0 ? colour.red.bold(`${count(open.length, "finding")}.`) : colour.green.bold("No findings."),
    open.flatMap(({ id, summary, remedy }) => [
      `${colour.red(plain(id))}: ${plainLines(summary)}`,
      ...remedyLines(remedy, id),
    ]),
  );
}

function appText({ app, profile, stores, sources, notes }: AppHealth, verbose: boolean): string[] {
  // How many sessions have an owner is what shows that the mapping is right.
  const shown = sources.filter(
    ({ kind, counts, writable }) =>
      verbose || kind === "session" || !counts || counts.unreadable > 0 || writable === false,
  );
  const rows = shown.map(({ source, counts, writable }): Cell[] => [
    source,
    ...(counts ? [counts.entries, counts.attributed, counts.anonymous, counts.unreadable] : ["?", "?", "?", "?"]),
    writable === false ? { text: "no", paint: colour.red } : writable ? "yes" : "not tried",
  ]);
  const rest = sources.length - shown.length;
  return [
    colour.bold(plain(`${app} (${profile})`)),
    ...stores.map(
      ({ store, reachable }) => `${plain(store)}: ${reachable ? "connected" : colour.red("no connection")}`,
    ),
    table(["Source", "Entries", "Attributed", "Anonymous", "Unreadable", "Writable"], rows),
    rest > 0 ? colour.dim(`${count(rest, "other source was", "other sources were")} read; --verbose lists them.`) : "",
    ...notes.map((note) => noteLine(note)),
  ].filter(Boolean);
}
