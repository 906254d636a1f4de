// The command line of `review`.

import type { Command } from "commander";
import { review } from "../commands/review/review.ts";
import { localDate } from "../commands/roster/dates.ts";
import { currentStaff, namesOf } from "../commands/roster/employment.ts";
import { type RosterOptions, readRoster } from "../commands/roster/read.ts";
import { html } from "../output/document/html.ts";
import { markdown } from "../output/document/markdown.ts";
import { reviewCsv, reviewDocument } from "../output/review/document.ts";
import { reviewSummary, reviewText } from "../output/review/text.ts";
import type { Context } from "./context.ts";
import { withHelp } from "./flags.ts";
import { checkOutput, DOCUMENT_FORMATS, deliver, type FormatFlags, withFormatFlags } from "./formats.ts";
import { keepHeapSmall } from "./heap.ts";
import { withRosterFlags } from "./roster.ts";
import { action, type Outcome } from "./run.ts";

interface ReviewFlags extends FormatFlags, RosterOptions {
  readonly roster?: string;
  readonly all?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command("review")
    .description("who has what in every app; it keeps a snapshot for changes")
    .option("--all", "also the accounts that hold no right")
    .option("--roster <file>", "HR's list of current staff, to mark accounts that belong to nobody");
  withFormatFlags(withRosterFlags(command), DOCUMENT_FORMATS).action(action(runReview));
  withHelp(command, ["sessctl review", "sessctl review --roster staff.csv --output review.html"], {
    0: "every store was read",
    3: "a store could not be reached, or an entry could not be read",
  });
}

async function runReview(context: Context, flags: ReviewFlags): Promise<Outcome> {
  keepHeapSmall();
  const { roster, all } = flags;
  checkOutput(context, flags, roster);
  const apps = await context.apps();
  const today = localDate(context.now());
  const staff = roster === undefined ? undefined : currentStaff(await readRoster(roster, flags), today).map(namesOf);
  const result = await review(await context.env("write"), apps, { all, staff });
  context.terminal.clearProgress();
  const status = result.apps.some(({ errors }) => errors.length > 0) ? 3 : 0;
  return deliver(
    "review",
    flags,
    { result, status, summary: reviewSummary(result) },
    {
      table: (cut) => reviewText(result, cut),
      csv: () => reviewCsv(result),
      markdown: () => markdown(reviewDocument(result)),
      html: () => html(reviewDocument(result)),
    },
  );
}
