// Reads a list of people as HR saves it: who each row names, and what it says about their leaving.
import { Refusal } from "../../model/errors.ts";
import type { Person } from "../../model/journal.ts";
import { type ColumnOptions, type Layout, layoutOf } from "./columns.ts";
import { type DateOrder, latestReading, looksLikeDate, orderOf, readDate } from "./dates.ts";
import { type FileOptions, readSheets, type SheetRow } from "./sheet.ts";
import * as words from "./words.ts";

export interface RosterOptions extends ColumnOptions, FileOptions {
  readonly dateOrder?: DateOrder;
}

/** Dates are YYYY-MM-DD. */
export interface RosterRow extends Person {
  readonly row: number;
  readonly leavesOn?: string;
  /** The latest hiring date. */
  readonly startsOn?: string;
  /** In the columns whose meaning is not known. */
  readonly latestOtherDate?: string;
  readonly status?: Status;
}

interface Status {
  readonly says: "left" | "employed" | "unknown";
  readonly text: string;
}

export interface Roster {
  /** For messages. */
  readonly name: string;
  readonly rows: readonly RosterRow[];
  readonly hasDates: boolean;
  /** It has neither leaving dates nor a status. */
  readonly isPlain: boolean;
  /** Why a plain list may be more than a list of leavers. */
  readonly doubt?: (today: string) => string;
}

const MOST_STATUSES = 8;

/** "-" is standard input. */
export async function readRoster(path: string, options: RosterOptions): Promise<Roster> {
  const name = path === "-" ? "the list on standard input" : path;
  const layout = layoutOf(name, await readSheets(path, name, options), options);
  const { sheet, header, names, date, starts, statuses, ticket } = layout;
  if (sheet.brokenRow !== undefined)
    throw new Refusal(`${name}, row ${sheet.brokenRow}: a quotation mark is not closed where it should be`);
  const body = sheet.rows.filter((row) => row.row > (header?.row ?? 0) && !isDecoration(row, layout));
  if (body.length === 0) throw new Refusal(`${name} names nobody`);

  const textsIn = (columns: readonly number[], { cells }: SheetRow): string[] => columns.map((at) => cells[at] ?? "");
  const dates = date === undefined ? [] : [date];
  const order = options.dateOrder ?? orderOf(body.flatMap((row) => textsIn([...dates, ...starts], row)));
  const others = date === undefined && options.dateColumn === undefined ? layout.others : [];
  const rows = body.map((line): RosterRow => {
    const { row, cells } = line;
    const place = `${name}, row ${row}`;
    if (header && cells.slice(header.cells.length).some(Boolean))
      throw new Refusal(
        `${place}: it has more cells than the header. Put a value that contains the separator in quotes`,
      );
    const given = textsIn(names, line).map(bareName).filter(Boolean);
    const [first, ...otherNames] = given;
    if (first === undefined)
      throw new Refusal(
        `${place}: "${cells.filter(Boolean).join(" ")}" has no name or address. Fill it in, or remove the row`,
      );
    if (given.some((each) => each.includes("\ufffd")))
      throw new Refusal(`${place}: the name is not UTF-8 text. Add --encoding windows-1252, or save it as "CSV UTF-8"`);
    return {
      row,
      name: first,
      otherNames,
      leavesOn: date === undefined ? undefined : readDate(place, cells[date] ?? "", order),
      startsOn: latestReading(textsIn(starts, line), order),
      latestOtherDate: latestReading(textsIn(others, line), order),
      status: statusOf(line, layout),
      ticket: (ticket !== undefined && cells[ticket]) || undefined,
    };
  });
  const isPlain = date === undefined && statuses.length === 0;
  const doubt = isPlain && options.dateColumn === undefined ? doubtAbout(name, body, layout) : undefined;
  return { name, rows, hasDates: date !== undefined, isPlain, doubt };
}

/** Where status columns disagree, the one that keeps the account open counts. */
function statusOf({ cells }: SheetRow, { header, statuses }: Layout): Status | undefined {
  const all = statuses.flatMap((column): Status[] => {
    const [heading, text] = [header?.cells[column] ?? "", cells[column] ?? ""];
    const isGone = words.isGoneHeading(heading);
    if ((isGone || words.isEmployedHeading(heading)) && (words.isYes(text) || words.isNo(text)))
      return [{ says: words.isYes(text) === isGone ? "left" : "employed", text: `${heading}: ${text}` }];
    if (words.saysLeft(text)) return [{ says: "left", text }];
    if (words.saysEmployed(text)) return [{ says: "employed", text }];
    return words.isContractKind(text) ? [] : [{ says: "unknown", text }];
  });
  return ["employed", "left", "unknown"].flatMap((wanted) => all.filter(({ says }) => says === wanted))[0];
}

/** A list with no leaving date and no status closes every row, so no column may look as if it told the rows apart. */
function doubtAbout(name: string, body: readonly SheetRow[], layout: Layout): Roster["doubt"] {
  const { sheet, header, others, starts, neutral } = layout;
  const remedy = 'Head the column of leaving dates "Leaving date", or give a list with only the leavers\' names';
  if (sheet.hasHiddenRows) return () => `${name} has hidden rows, and nothing says who has left. ${remedy}`;
  for (const column of [...others, ...starts, ...neutral]) {
    const texts = body.map(({ cells }) => cells[column] ?? "");
    const heading = header?.cells[column];
    const isMark = (text: string): boolean => text === "" || words.isYes(text) || words.isNo(text);
    const at = texts.findIndex((text) =>
      neutral.includes(column)
        ? /\d\d?[./]\d\d?[./]\d{4}|\d{4}-\d\d-\d\d\b/.test(text)
        : looksLikeDate(text) || (heading && isMark(text)),
    );
    if (at < 0 && !(others.includes(column) && looksLikeStatus(texts))) continue;
    return (today) => {
      const label = JSON.stringify(heading || column + 1);
      const dates = texts.map((text) => latestReading([text], undefined));
      // The flag is offered only where it would leave somebody open.
      const isSelective = dates.some(Boolean) && dates.some((date) => date === undefined || date > today);
      const hint =
        isSelective && !starts.includes(column) ? `If it is the leaving date, add --date-column ${label}` : remedy;
      return `${name}, row ${body[Math.max(at, 0)]?.row}: it is not clear from column ${label} who has left. ${hint}`;
    };
  }
  return undefined;
}

/** In any language, a status is one of a few values, which repeat or are single words. */
function looksLikeStatus(texts: readonly string[]): boolean {
  const { size } = new Set(texts);
  return (
    size > 1 && size <= MOST_STATUSES && (size < texts.length || texts.every((text) => /^[\p{L}\p{M}]+$/u.test(text)))
  );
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
