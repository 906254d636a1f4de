import type { AcceptanceResult } from "../model/acceptance.ts";
import { unique, uniqueBy } from "../model/lists.ts";
import type { AccessResult, AppResult, ExposureResult, UnreadableResult } from "../model/result.ts";
import { colour } from "./colour.ts";
import { count, moment, plain, relative } from "./text.ts";

const MOST_UNREADABLE = 5;

/** All that a table of counts does not say: failures, refusals, exposures and notes. */
export function remarkLines(apps: readonly AppResult[], now: number): string[] {
  const exposures = apps.flatMap(({ targets, untouched }) =>
    [...targets, ...untouched].flatMap((each) => each.exposures),
  );
  return [
    ...apps.flatMap(({ app, errors }) =>
      errors.map((error) => `${colour.magenta.bold("Failed")} ${app}: ${plain(error)}`),
    ),
    ...apps.flatMap(pendingLines),
    ...apps.flatMap(({ app, untouched }) =>
      unique(untouched.flatMap(({ why, message }) => (why === "refused" && message) || [])).map(
        (message) => `${colour.red.bold("Refused")} ${app}: ${plain(message)}`,
      ),
    ),
    ...apps.flatMap(({ app, unreadable }) => unreadable.flatMap((each) => unreadableLines(app, each))),
    ...uniqueBy(exposures, ({ id }) => id).flatMap((exposure) => exposureLines(exposure, now)),
    ...apps.flatMap(({ app, notes, targets }) =>
      unique([...notes, ...targets.flatMap((target) => target.notes)]).map(
        (note) => `${colour.bold("Note")} ${app}: ${plain(note)}`,
      ),
    ),
    ...apps.flatMap(returnedLines),
  ];
}

/** Those that are also exposures are printed as such. */
export function skippedLines({ passedOver = [], apps }: Pick<AccessResult, "passedOver" | "apps">): string[] {
  const exposed = new Set(
    apps.flatMap(({ untouched }) => untouched.flatMap(({ exposures }) => exposures.map(({ id }) => id))),
  );
  return passedOver
    .filter(({ id }) => !exposed.has(id))
    .flatMap(({ id, summary, remedy, accepted }) => [
      `${colour.yellow.bold("Skipped")} ${plain(id)}: ${plain(summary)}`,
      accepted ? acceptedLine(accepted) : `  Remedy: ${plain(remedy)}`,
    ]);
}

function pendingLines({ app, untouched }: AppResult): string[] {
  const people = untouched.flatMap(({ person, why }) => (why === "pending" ? plain(person) : []));
  return people.length > 0
    ? [
        `  ${app} could not be asked about ${people.length > 3 ? count(people.length, "person", "people") : people.join(", ")}.`,
      ]
    : [];
}

function exposureLines({ id, summary, remedy, endsAt, accepted }: ExposureResult, now: number): string[] {
  if (accepted) return [`${colour.bold("Accepted")} ${plain(id)}: ${plain(summary)}`, acceptedLine(accepted)];
  const title = endsAt ? colour.yellow.bold("Closing") : colour.red.bold("Exposure");
  return [
    `${title} ${plain(id)}: ${plain(summary)}`,
    ...(endsAt ? [`  Ends by itself at ${moment(endsAt)} (${relative(endsAt, now)}).`] : []),
    `  Remedy: ${plain(remedy)}`,
  ];
}

export function acceptedLine({ operator, at, until, reason }: AcceptanceResult): string {
  return `  By ${plain(operator)} at ${moment(at)}${until ? `, until ${moment(until)}` : ""}: ${plain(reason)}`;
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
    `  Remedy: correct the mapping or remove the entries; or sessctl accept ${total > 1 ? `each id, or all with ${id}` : "the id"}.`,
  ];
}

function returnedLines({ app, targets }: AppResult): string[] {
  return targets.flatMap(({ steps }) =>
    steps
      .filter(({ returned }) => returned > 0)
      .map(
        ({ source, returned }) =>
          `${colour.bold("Note")} ${app}: ${count(returned, "entry", "entries")} appeared in ${source} after the first sweep.`,
      ),
  );
}
