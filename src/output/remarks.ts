// What a table of accounts does not say: notes, and what needs a person.

import { groupBy, unique, uniqueBy } from "../model/lists.ts";
import type { AcceptanceResult, AccessResult, AppResult, ExposureResult, UnreadableResult } from "../model/result.ts";
import { colour } from "./colour.ts";
import { CODE, splitCommand } from "./fit.ts";
import { count, moment, plain, relative, shellWord } from "./text.ts";

const MOST_UNREADABLE = 5;

export function noteLines(apps: readonly AppResult[]): string[] {
  const notes = apps.flatMap(({ app, notes, targets }) => {
    const returned = targets.flatMap(({ steps }) => steps.filter((step) => step.returned > 0));
    return unique([
      ...notes,
      ...targets.flatMap((target) => target.notes),
      ...returned.map(
        (step) => `${count(step.returned, "entry", "entries")} appeared in ${step.source} after the first sweep.`,
      ),
    ]).map((note) => ({ app, note }));
  });
  return [
    ...[...groupBy(notes, ({ note }) => note)].map(([note, same]) =>
      noteLine(note, same.map(({ app }) => app).join(", ")),
    ),
    ...exposuresOf(apps).flatMap((exposure) => (exposure.accepted ? acceptedLines(exposure, exposure.accepted) : [])),
  ];
}

export function noteLine(note: string, app?: string): string {
  return `${colour.bold("Note")} ${plain(app ? `${app}: ${note}` : note)}`;
}

export function failedLine(app: string, error: string): string {
  return `${colour.magenta.bold("Failed")} ${app}: ${plain(error)}`;
}

/** Failures, refusals, exposures and skipped names. `retry` is the remedy for an app that did not answer. */
export function openLines(
  { apps, passedOver = [] }: Pick<AccessResult, "apps" | "passedOver">,
  now: number,
  retry?: string,
): string[] {
  const exposures = exposuresOf(apps);
  const exposed = new Set(exposures.map(({ id }) => id));
  return [
    ...apps.flatMap(({ app, errors, untouched, unreadable }) => [
      ...errors.map((error) => failedLine(app, error)),
      ...(retry && untouched.some(({ why }) => why === "pending") ? remedyLines(retry) : []),
      ...unique(untouched.flatMap(({ why, message }) => (why === "refused" && message) || [])).map(
        (message) => `${colour.red.bold("Refused")} ${app}: ${plain(message)}`,
      ),
      ...unreadable.flatMap((each) => unreadableLines(app, each)),
    ]),
    ...exposures.flatMap((exposure) => (exposure.accepted ? [] : exposureLines(exposure, now))),
    ...passedOver
      .filter(({ id }) => !exposed.has(id))
      .flatMap(({ id, summary, remedy, accepted }) => [
        `${colour.yellow.bold("Skipped")} ${plain(`${id}: ${summary}`)}`,
        ...(accepted ? [`  Accepted ${plain(acceptanceText(accepted))}`] : remedyLines(remedy, id)),
      ]),
  ];
}

function exposuresOf(apps: readonly AppResult[]): ExposureResult[] {
  const all = apps.flatMap(({ targets, untouched }) => [...targets, ...untouched].flatMap((each) => each.exposures));
  return uniqueBy(all, ({ id }) => id);
}

function exposureLines({ id, summary, remedy, endsAt }: ExposureResult, now: number): string[] {
  const title = endsAt ? colour.yellow.bold("Closing") : colour.red.bold("Exposure");
  return [
    `${title} ${plain(`${id}: ${summary}`)}`,
    ...(endsAt ? [`  Ends by itself at ${moment(endsAt)} (${relative(endsAt, now)}).`] : []),
    ...remedyLines(remedy, id),
  ];
}

/** The command gets a line of its own: the one that the remedy ends with, or else the `accept` that it speaks of. */
export function remedyLines(remedy: string, id?: string): string[] {
  const accept =
    id !== undefined && /\baccept\b/i.test(remedy) ? `sessctl accept ${shellWord(id)} --reason TEXT` : undefined;
  const { words, command = accept } = splitCommand(plain(remedy));
  return [`  Remedy: ${words}`, ...(command ? [CODE + command] : [])];
}

export function acceptedLines({ id, summary }: { id: string; summary: string }, accepted: AcceptanceResult): string[] {
  return [`${colour.bold("Accepted")} ${plain(`${id}: ${summary}`)}`, `  Accepted ${plain(acceptanceText(accepted))}`];
}

export function acceptanceText({ operator, at, until, reason }: AcceptanceResult): string {
  return `by ${operator} at ${moment(at)}${until ? `, until ${moment(until)}` : ""}: ${reason}`;
}

export function unreadableLines(
  app: string,
  { id, source, count: total, accepted, entries }: UnreadableResult,
): string[] {
  const what = `${app}: ${count(total, "entry", "entries")} in ${source}`;
  if (total === accepted) return [`${colour.bold("Accepted")} ${what} cannot be read.`];
  const open = entries.filter((entry) => !entry.accepted).slice(0, MOST_UNREADABLE);
  return [
    `${colour.magenta.bold("Unreadable")} ${what} could be anybody's.`,
    ...open.map((entry) => `  ${entry.id}: ${plain(entry.cause)}`),
    ...remedyLines(
      `Correct the mapping, remove the entries, or accept ${total > 1 ? "them all" : "it"}.`,
      total > 1 ? id : open[0]?.id,
    ),
  ];
}
