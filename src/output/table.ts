// Tables that wrap to the width of the terminal, and lose no text.
import Table from "cli-table3";
import widthOf from "fast-string-width";
import { wrapAnsi } from "fast-wrap-ansi";
import { colour } from "./colour.ts";
import { columnsOf } from "./fit.ts";
import { count, plain } from "./text.ts";

/** Text is made safe here. A number is set to the right, and a list is a cell of several lines. */
export type Cell =
  string | number | readonly string[] | { readonly text: string | number; readonly paint: (text: string) => string };

/** A row of one cell is a heading across the table. */
export type Row = readonly Cell[];

/** Nobody reads more on a terminal. */
const MOST_ROWS = 200;
/** The time that cli-table3 takes grows faster than its rows. */
const PAGE_ROWS = 20;
const GAP = "  ";
const BORDERS = ["top", "bottom"].flatMap((side) => [side, `${side}-mid`, `${side}-left`, `${side}-right`]);
const BORDERLESS = {
  chars: {
    ...Object.fromEntries(
      [...BORDERS, "left", "left-mid", "mid", "mid-mid", "right", "right-mid"].map((name) => [name, ""]),
    ),
    middle: GAP,
  },
  style: { "padding-left": 0, "padding-right": 0, head: [], border: [] },
};

/** Nothing is drawn without rows. */
export function table(head: readonly string[], rows: readonly Row[]): string {
  const left = rows.filter((row) => row.length > 1).slice(MOST_ROWS);
  const shown = left[0] ? rows.slice(0, rows.indexOf(left[0])) : rows;
  const drawn = [...tableLines(head, () => shown)].join("").trimEnd();
  return left.length > 0 ? `${drawn}\n… and ${count(left.length, "more row")}; --json has them all` : drawn;
}

/** For a table of any length. `rows` is called twice: to measure, and to draw. */
export function* tableLines(head: readonly string[], rows: () => Iterable<Row>): Generator<string> {
  const columns = head.map((title) => ({ width: widthOf(title), word: longestWord(title), isNumeric: false }));
  let isEmpty = true;
  for (const row of rows()) {
    isEmpty = false;
    for (const [index, column] of row.length > 1 ? columns.entries() : []) {
      const { lines, isNumeric } = contentOf(row[index] ?? "");
      column.isNumeric ||= isNumeric;
      for (const line of lines) {
        column.width = Math.max(column.width, widthOf(line));
        column.word = Math.max(column.word, longestWord(line));
      }
    }
  }
  if (isEmpty) return;
  const room = columnsOf(process.stdout) ?? columnsOf(process.stderr) ?? 120;
  for (const column of columns) column.width = Math.min(column.width, room);
  const total = (): number => columns.reduce((sum, { width }) => sum + width + GAP.length, -GAP.length);
  while (total() > Math.max(room, 4 * head.length)) {
    // A word is broken only when no column can give way between words.
    const loose = columns.filter(({ width, word }) => width > Math.min(word, room / 3));
    (loose.length > 0 ? loose : columns).reduce((a, b) => (b.width > a.width ? b : a)).width--;
  }

  const rule = columns.map(({ width }) => "─".repeat(width));
  function draw(page: readonly Row[]): string {
    if (page.length === 0) return "";
    const drawn = new Table({
      ...BORDERLESS,
      colAligns: columns.map(({ isNumeric }) => (isNumeric ? "right" : "left")),
    });
    // The rule gives each page the same widths. Given as colWidths, they would cut text that the library measures wider.
    drawn.push(rule, ...page.map((row) => columns.map(({ width }, index) => fitted(row[index] ?? "", width))));
    return `${drawn.toString().replace(/.*\n/, "").replace(/ +$/gm, "")}\n`;
  }
  yield draw([head.map((text) => ({ text, paint: colour.bold }))]);
  yield `${colour.dim(rule.join(GAP))}\n`;
  const page: Row[] = [];
  for (const row of rows()) {
    if (row.length > 1) page.push(row);
    if (row.length === 1 || page.length === PAGE_ROWS) yield draw(page.splice(0));
    if (row.length === 1) yield `${fitted(row[0] ?? "", room)}\n`;
  }
  yield draw(page);
}

function fitted(cell: Cell, width: number): string {
  const { lines, paint } = contentOf(cell);
  return lines
    .flatMap((line) => (widthOf(line) <= width ? line : wrapAnsi(line, width, { hard: true }).split("\n")))
    .map((line) => paint(line))
    .join("\n");
}

function contentOf(cell: Cell): { lines: string[]; paint: (text: string) => string; isNumeric: boolean } {
  const { text, paint } = typeof cell === "object" && "text" in cell ? cell : { text: cell, paint: String };
  const isNumeric = typeof text === "number";
  return { lines: isNumeric ? [text.toLocaleString("en-US")] : [text].flat().map(plain), paint, isNumeric };
}

function longestWord(line: string): number {
  return line.split(" ").reduce((longest, word) => Math.max(longest, widthOf(word)), 0);
}
