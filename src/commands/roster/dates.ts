// Reads dates as people and HR systems write them. Every result is YYYY-MM-DD.
import { Refusal } from "../../model/errors.ts";
import { DAY } from "../../model/time.ts";
import { keyOf, keysOf } from "./words.ts";

export type DateOrder = "dmy" | "mdy";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const LANGUAGES = "de de-AT fr es it pt nl sv da nb fi pl cs tr ru".split(" ");
const CLOCK = /[T ,]+\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([ap]m)?\s*(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)?$/i;
const OFFSET = /(?<=^\d{4}-\d\d-\d\d) ?(Z|[+-]\d\d:?\d\d)$/i;
/** What systems write for "no date". */
const NO_DATE =
  /^([-–—0\s./:T]*|n\/?a|none|null|never|\(null\)|1900-01-00|0?0[./]0?1[./]1900|0?1\/0?0\/1900|2958465)$/i;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]*\s+/i;
/** Day 0 of a spreadsheet's date numbers. */
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

/** What a cell can mean, as YYYY-MM-DD. Only numbers with the year last depend on the order. */
function readingsOf(cell: string): { readonly sure?: string } & Readonly<Partial<Record<DateOrder, string>>> {
  const text = cell
    .replace(CLOCK, "")
    .replace(OFFSET, "")
    .replace(WEEKDAY, "")
    .replace(/ de |[年月日]/g, " ")
    .replace(/(\d)(st|nd|rd|th|er)\b/i, "$1");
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
  const index = /^\d+$/.test(month) ? Number(month) - 1 : monthNamed(month);
  const date = new Date(0);
  date.setUTCFullYear(Number(year.padStart(4, "20")), index, Number(day));
  return date.getUTCMonth() === index && date.getUTCDate() === Number(day)
    ? date.toISOString().slice(0, 10)
    : undefined;
}

let foreignMonths: string[][] | undefined;

/** From 0, or -1. Three letters are enough where they fit only one month. */
function monthNamed(text: string): number {
  const key = keyOf(text);
  if (text.length < 3 || key === "") return -1;
  const english = MONTHS.findIndex((name) => key.length > 2 && name.startsWith(key));
  if (english >= 0) return english;
  foreignMonths ??= monthNames();
  const fitting = foreignMonths.flatMap((names, month) => (names.some((name) => name.startsWith(key)) ? month : []));
  return fitting.length === 1 ? (fitting[0] ?? -1) : -1;
}

function monthNames(): string[][] {
  const formats = LANGUAGES.map((language) => new Intl.DateTimeFormat(language, { day: "numeric", month: "long" }));
  return MONTHS.map((_, month) =>
    formats
      .flatMap((format) => format.formatToParts(new Date(2001, month, 15)))
      .flatMap(({ type, value }) => (type === "month" ? keysOf(value) : [])),
  );
}

/** The order of day and month, from the dates that allow only one, if they agree. */
export function orderOf(texts: readonly string[]): DateOrder | undefined {
  const readings = texts.map(readingsOf);
  const shown = new Set(readings.flatMap(({ dmy, mdy }): DateOrder[] => (!dmy === !mdy ? [] : [dmy ? "dmy" : "mdy"])));
  return shown.size === 1 ? [...shown][0] : undefined;
}

/** Undefined for an empty cell, and for a system's way to say that there is no date. `place` is for messages. */
export function readDate(place: string, text: string, order: DateOrder | undefined): string | undefined {
  if (NO_DATE.test(text.replace(CLOCK, ""))) return undefined;
  const dates = meaningsOf(text, order);
  const [date, other] = dates.filter(isRealDate);
  if (dates.length === 0)
    throw new Refusal(
      `${place}: "${text}" is not a date${order ? ` in the order ${order}` : ""}. Write it as 2026-12-31`,
    );
  if (other !== undefined) {
    throw new Refusal(
      `${place}: "${text}" is ambiguous: it can be ${date} or ${other}. Add --date-order dmy or --date-order mdy`,
    );
  }
  return date;
}

/** The latest date that any of these can mean. */
export function latestReading(texts: readonly string[], order: DateOrder | undefined): string | undefined {
  return texts
    .flatMap((text) => meaningsOf(text, order))
    .filter(isRealDate)
    .sort()
    .at(-1);
}

/** Also true for a year among words or numbers that cannot be read as a date. */
export function looksLikeDate(text: string): boolean {
  return meaningsOf(text, undefined).length > 0 || /(?<![\w-])20\d\d(?![\w@])|\d[./]\d\d?[./]/.test(text);
}

function meaningsOf(text: string, order: DateOrder | undefined): string[] {
  if (text === "" || text.length > 60) return [];
  const readings = readingsOf(text);
  const dates = order ? [readings.sure, readings[order]] : Object.values(readings);
  return [...new Set(dates)].filter((date) => date !== undefined);
}

/** The first and last days that a system can store, such as 1900-01-01 and 9999-12-31, stand for "never". */
function isRealDate(date: string): boolean {
  return date >= "1971" && date < "2999";
}

/** Today on this host, as YYYY-MM-DD. */
export function localDate(now: number): string {
  return new Date(now - new Date(now).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
