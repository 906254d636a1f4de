import { Refusal } from "../../model/errors.ts";
import type { Sheet, SheetRow } from "./sheet.ts";

export interface ColumnOptions {
  /** A heading, or a number from 1. */
  readonly column?: string;
  /** The same, or "none". */
  readonly dateColumn?: string;
}

/** Where things are in a sheet. Columns count from 0. */
export interface Layout {
  readonly sheet: Sheet;
  readonly header?: SheetRow;
  /** The address first, then the login name. */
  readonly names: readonly number[];
  readonly date?: number;
}

const ADDRESS =
  /^((work|business|company|corporate|primary|employee|user)?e?mail(add?ress?e?)?(work)?|upn|userprincipalname)e?s?$/;
const LOGIN = /^(user(name|login)?|log[io]n(name)?|account(name)?|samaccountname)s?$/;
const LEAVING =
  /^(dateof)?(leav(e|es|ing)|left|last(working)?day(ofwork|worked)?|(contract|employment)?end|term(ination|inated)?|exit|departure|separation|offboard(ing)?)(date|on|at)?$/;
/** A title takes a few rows, not more. */
const LAST_HEADER_ROW = 30;

function keyOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/\(.*\)/, "")
    .replace(/[^\p{L}\d]/gu, "");
}

export function layoutOf(name: string, sheets: readonly Sheet[], options: ColumnOptions): Layout {
  const wanted = options.column === undefined || /^\d+$/.test(options.column) ? undefined : options.column;
  const isHeading = (cell: string): boolean =>
    wanted === undefined
      ? !cell.includes("@") && (ADDRESS.test(keyOf(cell)) || LOGIN.test(keyOf(cell)))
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

  const chosen = (flag: string, value: string): number => {
    const index = /^\d+$/.test(value)
      ? Number(value) - 1
      : headings.findIndex((cell) => cell.toLowerCase() === value.toLowerCase());
    const found = index < 0 ? only(flag, (key) => key === keyOf(value)) : index;
    if (found === undefined || sheet.rows.every(({ cells }) => found >= cells.length))
      throw new Refusal(`${name} has no column "${value}". ${listed}`);
    return found;
  };
  const only = (flag: string, fits: (key: string) => boolean): number | undefined => {
    const found = headings.flatMap((cell, index) => (fits(keyOf(cell)) ? index : []));
    if (found.length < 2) return found[0];
    throw new Refusal(
      `${name} has the columns ${found.map((index) => `"${headings[index]}"`).join(" and ")}. Choose one with ${flag}`,
    );
  };

  let names =
    options.column === undefined
      ? [ADDRESS, LOGIN].flatMap((kind) => only("--column", (key) => kind.test(key)) ?? [])
      : [chosen("--column", options.column)];
  if (names.length === 0 && isList) names = [Math.max(0, sheet.rows.at(-1)?.cells.findIndex(Boolean) ?? 0)];
  if (names.length === 0)
    throw new Refusal(`${name} has no column headed email, username or login. Name one with --column. ${listed}`);
  const { dateColumn } = options;
  if (dateColumn === "none") return { sheet, header, names };
  const date =
    dateColumn === undefined ? only("--date-column", (key) => LEAVING.test(key)) : chosen("--date-column", dateColumn);
  return { sheet, header, names, date };
}
