// The result of `clock` as text.
import type { ClockReading, ClockResult } from "../commands/clock/result.ts";
import { formatDuration } from "../model/time.ts";
import { colour } from "./colour.ts";
import { type Cell, table } from "./table.ts";
import { blocks, count, moment, plain } from "./text.ts";

const SYMPTOM = [
  "What users see: the password is accepted and the session drops at once, because one clock dates it and another finds it expired. Skew the other way keeps sessions and tokens alive past their end.",
  "Set the wrong clock with NTP. Until then offboarding still works, and purge refuses an app whose clock disagrees.",
];

export function clockText({ maxSkewMs, readings, futureDated, notes, errors }: ClockResult): string {
  const limit = formatDuration(maxSkewMs);
  const skewed = readings.filter((reading) => reading.skewed);
  const findings = [
    ...(skewed.length > 0
      ? [`${count(skewed.length, "clock differs", "clocks differ")} from this host's by more than ${limit}.`]
      : []),
    ...futureDated.map(
      (each) =>
        `${each.app}: ${each.source} has ${count(each.count, "entry", "entries")} dated in the future, up to ${moment(each.latest)}. The app's clock is ahead, or the mapping has the wrong zone or unit.`,
    ),
  ];
  const fine =
    readings.length > 0
      ? `Every clock that was read is within ${limit} of this host's.`
      : "There was no other clock to compare.";
  return blocks(
    table(["App", "Clock", "Ahead of this host", "Uncertainty"], readings.map(rowOf)),
    findings.length > 0 ? [...findings.map((line) => colour.red.bold(plain(line))), ...SYMPTOM] : fine,
    errors.map((error) => colour.magenta(`Could not read: ${plain(error)}`)),
    notes,
  );
}

function rowOf({ app, clock, offsetMs, uncertaintyMs, skewed }: ClockReading): Cell[] {
  const offset = {
    text: `${offsetMs < 0 ? "-" : "+"}${formatDuration(offsetMs)}`,
    paint: skewed ? colour.red.bold : colour.green,
  };
  return [app ?? "", clock, offset, `±${formatDuration(uncertaintyMs)}`];
}
