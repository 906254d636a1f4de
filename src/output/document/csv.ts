// Writes CSV.
import Papa from "papaparse";
import { plain } from "../text.ts";

/** RFC 4180. A cell that a spreadsheet would take for a formula gets an apostrophe in front. */
export function* csv(
  head: readonly string[],
  rows: Iterable<readonly (string | number | null | undefined)[]>,
): Generator<string> {
  yield `${head.join(",")}\r\n`;
  for (const row of rows) {
    const cells = row.map((cell) => (typeof cell === "string" ? plain(cell) : cell));
    // Where the list separator is a semicolon, a spreadsheet begins a new cell after one, quoted or not.
    const line = Papa.unparse([cells], { escapeFormulae: /^\s*[=+@-]/ }).replace(/;(?=["\s]*[=+@-])/g, ";'");
    yield `${line}\r\n`;
  }
}
