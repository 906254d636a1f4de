import { Refusal } from "../../model/errors.ts";
import { DAY } from "../../model/time.ts";

export type DateOrder = "dmy" | "mdy";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const CLOCK = /[T ,]+\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([ap]m)?\s*(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)?$/i;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]*\s+/i;
/** Day 0 of a spreadsheet's date numbers. */
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

/** What a cell can mean, as YYYY-MM-DD. Only numbers with the year last depend on the order. */
export function readingsOf(cell: string): { readonly sure?: string } & Readonly<Partial<Record<DateOrder, string>>> {
  const text = cell
    .replace(CLOCK, "")
    .replace(WEEKDAY, "")
    .replace(/(\d)(st|nd|rd|th)\b/i, "$1");
  if (/^[3-6]\d{4}([.,]\d+)?$/.test(text)) {
    return { sure: new Date(SPREADSHEET_EPOCH + Number.parseInt(text, 10) * DAY).toISOString().slice(0, 10) };
  }
  const parts = /^(\d{4})(\d\d)(\d\d)$/.exec(text)?.slice(1) ?? text.split(/[\s,./-]+/).filter(Boolean);
  const [a = "", b = "", c = ""] = parts;
  if (parts.length !== 3) return {};
  if (/^\d{4}$/.test(a)) return { sure: dateOf(a, b, c) };
  if (!/^\d+$/.test(a)) return { sure: dateOf(c, a, b) };
  // Nobody writes the month first with dots.
  if (!/^\d+$/.test(b) || text.includes(".")) return { sure: dateOf(c, b, a) };
  return { dmy: dateOf(c, b, a), mdy: dateOf(c, a, b) };
}

function dateOf(year: string, month: string, day: string): string | undefined {
  if (!/^(\d\d){1,2}$/.test(year) || !/^\d\d?$/.test(day)) return undefined;
  const index = /^\d+$/.test(month)
    ? Number(month) - 1
    : MONTHS.findIndex((name) => month.length > 2 && name.startsWith(month.toLowerCase()));
  const date = new Date(Date.UTC(Number(year.padStart(4, "20")), index, Number(day)));
  return date.getUTCMonth() === index && date.getUTCDate() === Number(day)
    ? date.toISOString().slice(0, 10)
    : undefined;
}

/** Reads a column of dates. The order of day and month is taken from the rows that allow only one, if they agree. */
export function readDates(
  file: string,
  cells: readonly { readonly row: number; readonly text: string }[],
  given: DateOrder | undefined,
): (string | undefined)[] {
  const readings = cells.map(({ text }) => readingsOf(text));
  const shown = new Set(readings.flatMap(({ dmy, mdy }): DateOrder[] => (!dmy === !mdy ? [] : [dmy ? "dmy" : "mdy"])));
  const order = given ?? (shown.size === 1 ? [...shown][0] : undefined);
  return cells.map(({ row, text }, index) => {
    const { sure, dmy, mdy } = readings[index] ?? {};
    if (text === "" || sure) return sure;
    if (!order && dmy && mdy && dmy !== mdy) {
      throw new Refusal(
        `${file}, row ${row}: "${text}" is ambiguous: it can be ${dmy} or ${mdy}. Add --date-order dmy or --date-order mdy`,
      );
    }
    const date = order ? { dmy, mdy }[order] : (dmy ?? mdy);
    if (!date)
      throw new Refusal(
        `${file}, row ${row}: "${text}" is not a date${given ? ` in the order ${given}` : ""}. Write it as 2026-12-31`,
      );
    return date;
  });
}

/** Today on this host, as YYYY-MM-DD. */
export function localDate(now: number): string {
  return new Date(now - new Date(now).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
