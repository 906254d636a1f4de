// Tables and paragraphs that wrap to the width of the terminal, and lose no text.
import Table from "cli-table3";
import { colour } from "./colour.ts";
import { plain } from "./text.ts";

/** Each cell is a list of lines. A row of one cell is a heading across the table. */
type Row = readonly (readonly string[])[];

/** cli-table3 takes time that grows with the square of the rows. */
const ROWS_AT_ONCE = 25;
/** These may take two columns. Counting one too many only wraps a line early. */
const WIDE = /[\u1100-\u11ff\u2300-\u2bff\u2e80-\uffff\u{10000}-\u{10ffff}]/gu;

/** `rows` is called twice: to measure, and to draw. Nothing is drawn without rows. */
export function* fittedTable(head: readonly string[], rows: () => Iterable<Row>): Generator<string> {
  const widths = head.map(widthOf);
  let left = 0;
  for (const row of rows()) {
    left++;
    for (const [index, lines] of row.length > 1 ? row.entries() : []) {
      for (const line of lines) widths[index] = Math.max(widths[index] ?? 0, widthOf(plain(line)));
    }
  }
  const room = Math.max(columns() - 3 * head.length - 1, 2 * head.length);
  while (widths.reduce((sum, width) => sum + width) > room) {
    const widest = Math.max(...widths);
    widths[widths.indexOf(widest)] = widest - 1;
  }

  const style = { head: [], border: [], compact: true };
  const colWidths = widths.map((width) => width + 2);
  const across = colWidths.reduce((sum, width) => sum + width + 1, -3);
  const textOf = (lines: readonly string[], width = 0): string[] => lines.flatMap((line) => wrap(plain(line), width));
  const cellsOf = (row: Row): Table.Cell[] =>
    row.map((lines, index) =>
      row.length > 1
        ? textOf(lines, widths[index]).join("\n")
        : {
            colSpan: head.length,
            content: textOf(lines, across)
              .map((line) => colour.bold(line))
              .join("\n"),
          },
    );
  let drawn = new Table({ head: head.map((title) => colour.bold(title)), style, colWidths });
  for (const row of rows()) {
    drawn.push(cellsOf(row));
    // A heading alone would be drawn as one column.
    if (--left > 0 && (drawn.length < ROWS_AT_ONCE || row.length === 1)) continue;
    const lines = drawn.toString().split("\n");
    yield `${lines.slice(drawn.options.head.length > 0 ? 0 : 1, left > 0 ? -1 : undefined).join("\n")}\n`;
    drawn = new Table({ style, colWidths });
  }
}

export function wrapped(text: string, margin = ""): string {
  return wrap(plain(text), columns() - margin.length)
    .map((line) => margin + line)
    .join("\n");
}

function columns(): number {
  return process.stdout.columns || Number(process.env.COLUMNS) || 120;
}

function widthOf(text: string): number {
  return text.replace(WIDE, "..").length;
}

/** Breaks after a space or before an @ where it can, and anywhere where it must. */
function wrap(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  const lines = [""];
  for (const word of text.split(/(?<= )/)) {
    const parts = widthOf(word.trimEnd()) <= width ? [word] : word.split(/(?=@)|(?<=[/-])/);
    for (const piece of parts.flatMap((part) => (widthOf(part.trimEnd()) <= width ? part : [...part]))) {
      if (widthOf(`${lines.at(-1)}${piece}`.trimEnd()) > width) lines.push(piece);
      else lines[lines.length - 1] += piece;
    }
  }
  return lines.map((line) => line.trimEnd());
}
