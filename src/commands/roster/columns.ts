// Finds a list's header, and what each of its columns holds.
import { Refusal } from "../../model/errors.ts";
import type { Sheet, SheetRow } from "./sheet.ts";
import * as words from "./words.ts";

export interface ColumnOptions {
  /** A heading, or a number from 1. */
  readonly column?: string;
  /** The same, or "none". */
  readonly dateColumn?: string;
  /** The same, or "none". */
  readonly statusColumn?: string;
}

/** Where things are in a sheet. Columns count from 0. */
export interface Layout {
  readonly sheet: Sheet;
  readonly header?: SheetRow;
  /** The address first, then the login name. */
  readonly names: readonly number[];
  readonly date?: number;
  /** Hiring dates. */
  readonly starts: readonly number[];
  readonly statuses: readonly number[];
  readonly ticket?: number;
  /** Such as a department or a staff number. */
  readonly neutral: readonly number[];
  /** The columns whose meaning is not known. */
  readonly others: readonly number[];
}

/** A title takes a few rows, not more. */
const LAST_HEADER_ROW = 30;
const { keyOf } = words;

export function layoutOf(name: string, sheets: readonly Sheet[], options: ColumnOptions): Layout {
  const wanted = options.column === undefined || /^\d+$/.test(options.column) ? undefined : options.column;
  const isHeading = (cell: string): boolean =>
    wanted === undefined
      ? !cell.includes("@") && (words.isAddressHeading(cell) || words.isLoginHeading(cell))
      : keyOf(cell) === keyOf(wanted);
  const widthOf = (row: SheetRow | undefined): number => row?.cells.filter(Boolean).length ?? 0;
  const isList = sheets.every(({ rows }) => rows.every((row) => widthOf(row) === 1));
  const [best] = sheets
    .map((sheet) => {
      // Further down a plain list, "mail" or "user" is somebody's login.
      const top = sheet.rows.slice(
        0,
        isList
          ? sheet.rows.findIndex(({ cells }) => !/\s/.test(cells.join("")) || cells.some(isHeading)) + 1
          : LAST_HEADER_ROW,
      );
      const candidates = top.filter(({ cells }) => cells.some(isHeading));
      const header =
        candidates.find((row) => widthOf(row) > 1 && sheet.rows.indexOf(row) === 0) ??
        candidates.toSorted((a, b) => widthOf(b) - widthOf(a))[0];
      return { sheet, header, width: widthOf(header ?? sheet.rows.at(-1)) };
    })
    .sort((a, b) => Number(!a.header) - Number(!b.header) || b.width - a.width);
  if (!best) throw new Refusal(`${name} is empty`);
  const { sheet, header } = best;
  const headings = header?.cells ?? [];
  const listed = `Its first row is: ${(header ?? sheet.rows.find((row) => widthOf(row) === best.width))?.cells.filter(Boolean).join(", ")}`;

  type Fits = (heading: string, column: number) => boolean;
  const all = (fits: Fits): number[] => headings.flatMap((cell, index) => (fits(cell, index) ? index : []));
  const chosen = (flag: string, value: string): number => {
    const index = /^\d+$/.test(value)
      ? Number(value) - 1
      : headings.findIndex((cell) => cell.toLowerCase() === value.toLowerCase());
    const found = index < 0 ? only(flag, (cell) => keyOf(cell) === keyOf(value)) : index;
    if (found === undefined || sheet.rows.every(({ cells }) => found >= cells.length))
      throw new Refusal(`${name} has no column "${value}". ${listed}`);
    return found;
  };
  const only = (flag: string, fits: Fits): number | undefined => {
    const found = all(fits);
    if (found.length < 2) return found[0];
    throw new Refusal(
      `${name} has the columns ${found.map((index) => `"${headings[index]}"`).join(" and ")}. Choose one with ${flag}`,
    );
  };

  let names =
    options.column === undefined
      ? [words.isAddressHeading, words.isLoginHeading].flatMap((fits) => only("--column", fits) ?? [])
      : [chosen("--column", options.column)];
  if (names.length === 0 && isList) names = [Math.max(0, sheet.rows.at(-1)?.cells.findIndex(Boolean) ?? 0)];
  if (names.length === 0)
    throw new Refusal(`${name} has no column headed email, username or login. Name one with --column. ${listed}`);

  const body = sheet.rows.filter(({ row }) => row > (header?.row ?? 0));
  const { dateColumn, statusColumn } = options;
  const named = (flag: string, value: string): number[] => (value === "none" ? [] : [chosen(flag, value)]);
  const found = all((heading, column) => !names.includes(column) && holdsStatus(heading, column, body));
  const statuses = statusColumn === undefined ? found : named("--status-column", statusColumn);
  const date =
    dateColumn === undefined
      ? only("--date-column", (heading, column) => words.isLeavingHeading(heading) && !found.includes(column))
      : named("--date-column", dateColumn)[0];
  const starts = all(words.isStartHeading);
  const [ticket] = all(words.isTicketHeading);
  const neutral = all(words.isNeutralHeading).filter((column) => !names.includes(column));
  const known = new Set([...names, ...found, ...statuses, ...starts, ...neutral, date, ticket]);
  const width = sheet.rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  const others = Array.from({ length: width }, (_, column) => column).filter((column) => !known.has(column));
  return { sheet, header, names, date, starts, statuses, ticket, neutral, others };
}

/** By its heading or, under any heading, by its words. */
function holdsStatus(heading: string, column: number, body: readonly SheetRow[]): boolean {
  if (words.isStatusHeading(heading) || words.isEmployedHeading(heading)) return true;
  const texts = [...new Set(body.map(({ cells }) => cells[column] ?? ""))].filter((text) => text && text !== heading);
  if (texts.length === 0) return false;
  // "Terminated" heads a date in one system, and a yes or no in another.
  if (words.isGoneHeading(heading) && texts.every((text) => words.isYes(text) || words.isNo(text))) return true;
  const known = texts.filter((text) => words.saysEmployed(text) || words.saysLeft(text));
  return known.some(words.saysEmployed) && known.length * 2 >= texts.length;
}
