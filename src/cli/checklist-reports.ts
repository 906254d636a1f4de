// Writes a checklist's JUnit file and its summary for CI.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { ChecklistResult } from "../commands/checklist/result.ts";
import { Refusal } from "../model/errors.ts";
import { checklistMarkdown } from "../output/checklist.ts";
import { checklistJunit } from "../output/junit.ts";
import { causeOf } from "../stores/files.ts";

/** Finds out before step one, and empties the file, so that a run which is killed leaves no older result behind. */
export function reserveJunit(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, "");
  } catch (error) {
    throw new Refusal(`--junit: cannot write ${path}: ${causeOf(error)}`);
  }
}

/** Gives what went wrong instead of throwing: the steps have run, and their result must still be shown. */
export function writeReports(result: ChecklistResult, junit: string | undefined): string[] {
  const reports = [
    { path: junit, render: checklistJunit },
    { path: process.env.GITHUB_STEP_SUMMARY, render: checklistMarkdown },
  ];
  return reports.flatMap(({ path, render }) => {
    try {
      if (path) appendFileSync(path, render(result));
      return [];
    } catch (error) {
      return `cannot write ${path}: ${causeOf(error)}`;
    }
  });
}
