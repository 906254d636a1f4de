// What the commands that read a list from HR share.
import { type Command, Option } from "commander";
import type { Contradicted } from "../commands/roster/employment.ts";
import { plain } from "../output/text.ts";

/** How to read a list from HR, where its headings and dates leave doubt. */
export function withRosterFlags(command: Command): Command {
  return command
    .option("--column <heading>", "the list's column of names, by heading or number")
    .option("--date-column <heading>", 'the list\'s column of leaving dates, or "none"')
    .option("--status-column <heading>", 'the list\'s column that says who is still employed, or "none"')
    .option("--sheet <name>", "the sheet to read, in a workbook with several")
    .option("--encoding <name>", "the list's encoding, such as windows-1252, if names in it are not UTF-8")
    .addOption(
      new Option("--date-order <order>", "how the list means a date such as 03/04/2026").choices(["dmy", "mdy"]),
    );
}

export function contradictedLine({ name, row, reason }: Contradicted): string {
  return plain(`Skipped ${name}: row ${row} says that they left, but ${reason}.`);
}
