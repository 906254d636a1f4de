// What a run did that people who were not watching should hear of, in a few sentences.
import type { AccessResult, StepResult, TargetResult } from "../model/result.ts";
import { plain } from "./text.ts";

const MOST_NAMED = 20;

/** Empty unless it closed somebody, or something had come back. */
export function accessNews(result: AccessResult): string[] {
  const closes = ({ kind, removed, cameBack }: StepResult): boolean =>
    removed > 0 && !cameBack && kind !== "token" && kind !== "session";
  return [
    ...naming(result, "Access removed", ({ steps }) => steps.some(closes)),
    ...naming(result, "Came back, and was removed again", ({ steps }) => steps.some(({ cameBack }) => cameBack)),
  ];
}

/** Who is not closed, and what could not be read. */
export function accessTrouble(result: AccessResult): string[] {
  return [
    ...naming(result, "Still open", ({ verdict }) => verdict === "open"),
    ...result.apps.flatMap(({ app, errors }) => errors.map((error) => plain(`${app}: ${error}`))),
  ];
}

function naming({ apps }: AccessResult, heading: string, test: (target: TargetResult) => boolean): string[] {
  const names = apps.flatMap(({ app, targets }) => targets.filter(test).map(({ person }) => `${person} in ${app}`));
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return names.length > 0 ? [plain(`${heading}: ${names.slice(0, MOST_NAMED).join(", ")}${more}.`)] : [];
}
