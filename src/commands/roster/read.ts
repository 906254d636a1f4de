import { fold } from "../../model/account.ts";
import { Refusal } from "../../model/errors.ts";
import type { Person } from "../../model/journal.ts";
import { groupBy } from "../../model/lists.ts";
import { type ColumnOptions, type Layout, layoutOf } from "./columns.ts";
import { type DateOrder, readDates, readingsOf } from "./dates.ts";
import { readSheetText, type SheetRow, sheetsOf } from "./sheet.ts";

export interface RosterOptions extends ColumnOptions {
  readonly dateOrder?: DateOrder;
}

export interface RosterRow extends Person {
  readonly row: number;
  /** YYYY-MM-DD. */
  readonly leavesOn?: string;
}

export interface Roster {
  /** For messages. */
  readonly name: string;
  readonly rows: readonly RosterRow[];
  readonly hasDates: boolean;
  /** The latest date in a column that was not taken as the leaving date. */
  readonly otherDate?: { readonly row: number; readonly heading: string; readonly date: string };
}

/** Reads a list of people as HR saves it. "-" is standard input. */
export async function readRoster(path: string, options: RosterOptions): Promise<Roster> {
  const name = path === "-" ? "the list on standard input" : path;
  const layout = layoutOf(name, [...sheetsOf(await readSheetText(path, name), name)], options);
  const { sheet, header, names, date } = layout;
  if (sheet.brokenRow !== undefined)
    throw new Refusal(`${name}, row ${sheet.brokenRow}: a quotation mark is not closed where it should be`);
  const body = sheet.rows.filter((row) => row.row > (header?.row ?? 0) && !isDecoration(row, layout));
  if (body.length === 0) throw new Refusal(`${name} names nobody`);

  const dates =
    date === undefined
      ? []
      : readDates(
          name,
          body.map(({ row, cells }) => ({ row, text: cells[date] ?? "" })),
          options.dateOrder,
        );
  const rows = body.map(({ row, cells }, index): RosterRow => {
    if (header && cells.slice(header.cells.length).some(Boolean)) {
      throw new Refusal(
        `${name}, row ${row}: it has more cells than the header. Put a value that contains the separator in quotes`,
      );
    }
    const [first, ...otherNames] = names.flatMap((column) => bareName(cells[column] ?? "") || []);
    if (first === undefined)
      throw new Refusal(
        `${name}, row ${row}: "${cells.filter(Boolean).join(" ")}" has no name or address. Fill it in, or remove the row`,
      );
    return { row, name: first, otherNames, leavesOn: dates[index] };
  });
  const otherDate = date === undefined && options.dateColumn === undefined ? latestDate(body, layout) : undefined;
  return { name, rows, hasDates: date !== undefined, otherDate };
}

/** Splits a list of leavers by today's date. Whatever could close an account too early is refused. */
export function dueAndLater(
  { name, rows, hasDates, otherDate }: Roster,
  today: string,
): { due: RosterRow[]; later: RosterRow[] } {
  if (otherDate && otherDate.date > today) {
    const { row, heading, date } = otherDate;
    throw new Refusal(
      `${name}, row ${row}: column ${heading} has a date in the future, ${date}. If it is the leaving date, add --date-column ${heading}; if not, --date-column none`,
    );
  }
  const undated = hasDates ? rows.find(({ leavesOn }) => leavesOn === undefined) : undefined;
  if (undated) {
    throw new Refusal(
      `${name}, row ${undated.row}: ${undated.name} has no leaving date, which could mean "now" or "not leaving". Fill it in, or add --date-column none to take every row`,
    );
  }
  // Of two rows for one person, the later date counts.
  const people = [...groupBy(rows, (row) => fold(row.name)).values()].flatMap((same) =>
    same.toSorted((a, b) => (b.leavesOn ?? "").localeCompare(a.leavesOn ?? "")).slice(0, 1),
  );
  const isLater = ({ leavesOn = "" }: RosterRow): boolean => leavesOn > today;
  return { due: people.filter((row) => !isLater(row)), later: people.filter(isLater) };
}

/** The header again after a page break, or a line of totals. */
function isDecoration({ cells }: SheetRow, { header, names }: Layout): boolean {
  if (!header) return false;
  const isTotal =
    /^(grand )?total\b(?![.@-])/i.test(cells.find(Boolean) ?? "") && cells.length > 1 && !cells.join().includes("@");
  return (
    (isTotal && names.every((column) => /^(total\b.*|[\d.,]*)$/i.test(cells[column] ?? ""))) ||
    cells.join() === header.cells.join()
  );
}

/** Mail programs copy an address as `Name <address>` or `mailto:address`. */
function bareName(cell: string): string {
  return (/^[^<>@]*<([^<>\s]+@[^<>\s]+)>$/.exec(cell)?.[1] ?? cell).replace(/^mailto:/i, "");
}

function latestDate(body: readonly SheetRow[], { header, names }: Layout): Roster["otherDate"] {
  let latest: Roster["otherDate"];
  for (const { row, cells } of body) {
    for (const [column, cell] of cells.entries()) {
      // A bare number is more likely a staff number than a spreadsheet's date.
      if (names.includes(column) || /^[\d]*$/.test(cell) || cell.length > 40) continue;
      for (const date of Object.values(readingsOf(cell))) {
        if (date && date > (latest?.date ?? ""))
          latest = { row, date, heading: JSON.stringify(header?.cells[column] || column + 1) };
      }
    }
  }
  return latest;
}
