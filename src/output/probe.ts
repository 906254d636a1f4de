// The result of `probe` as text.
import type { ProbeFinding, ProbeResult } from "../commands/probe/result.ts";
import { colour } from "./colour.ts";
import { acceptedLines, remedyLines } from "./remarks.ts";
import { type Cell, table } from "./table.ts";
import { blocks, plain } from "./text.ts";

const LOOKS = {
  pass: { word: "passed", paint: colour.green },
  fail: { word: "failed", paint: colour.red.bold },
  accepted: { word: "accepted", paint: colour.yellow },
  unknown: { word: "could not be tried", paint: colour.magenta.bold },
  skip: { word: "skipped", paint: colour.dim },
};

export function probeText({ app, url, user, checks, run }: ProbeResult): string {
  const rows = checks.map((check): Cell[] => {
    const state = stateOf(check);
    return [check.title, check.asvs, { text: state, paint: LOOKS[state].paint }, check.detail];
  });
  const totals = Object.entries(LOOKS).flatMap(([state, { word, paint }]) => {
    const { length } = checks.filter((check) => stateOf(check) === state);
    return length > 0 ? paint(`${length} ${word}`) : [];
  });
  return blocks(
    `${colour.bold(app)}: signed in to ${plain(url)} as ${plain(user)}`,
    table(["Check", "ASVS 5.0", "Result", "Seen"], rows),
    [`${totals.join(", ")}.`, ...checks.flatMap(findingLines)],
    run && colour.dim(`Run ${run}`),
  );
}

function stateOf({ status, accepted }: ProbeFinding): keyof typeof LOOKS {
  return accepted ? "accepted" : status;
}

function findingLines({ id, status, detail, remedy, accepted }: ProbeFinding): string[] {
  const what = `${id}: ${plain(detail)}`;
  if (accepted) return acceptedLines({ id, summary: detail }, accepted);
  if (status === "fail") return [`${colour.red.bold("Finding")} ${what}`, ...remedyLines(remedy ?? "")];
  return status === "unknown" ? [`${colour.magenta.bold("Unknown")} ${what}`] : [];
}
