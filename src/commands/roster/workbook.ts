// Reads an .xlsx workbook, once it is known to be within the limits.
import { inflateRawSync } from "node:zlib";
import readWorkbook from "read-excel-file/universal";
import { codeOf, Refusal } from "../../model/errors.ts";

const MOST_UNPACKED_MIB = 50;
const MOST_CELLS = 5_000_000;
const MOST_PARTS = 2000;
/** The last row that a spreadsheet has. */
const LAST_ROW = 1_048_576;
const PART = Buffer.from("PK\x03\x04");
const ROW = /<(?:\w+:)?row\s[^<>]*>/g;
const FILLED_CELL = /<(?:\w+:)?c\s[^<>]*(?<!\/)>/g;

export interface Worksheet {
  readonly cells: string[][];
  /** Somewhere in the workbook, as a filter leaves them. */
  readonly hasHiddenRows: boolean;
}

/** The sheet that is `wanted`, or else the only one that is not empty. Dates become YYYY-MM-DD. */
export async function readWorksheet(
  bytes: Buffer,
  name: string,
  wanted: string | undefined,
  mostRows: number,
): Promise<Worksheet> {
  let hasHiddenRows = false;
  for (const xml of partsOf(bytes, name)) {
    refuseLargeSheet(xml, name, mostRows);
    hasHiddenRows ||= /<(?:\w+:)?row\s[^<>]*\bhidden=["'](1|true)/.test(xml);
  }
  const all = await readWorkbook(new Blob([new Uint8Array(bytes)])).catch(() => {
    throw new Refusal(`${name} cannot be read as an .xlsx workbook. Save it again as .xlsx or CSV`);
  });
  const filled = all.filter(({ data }) => data.length > 0);
  const chosen = filled.filter(({ sheet }) => wanted === undefined || sheet.toLowerCase() === wanted.toLowerCase());
  if (filled.length > 0 && chosen.length !== 1) {
    const sheets = filled.map(({ sheet }) => `"${sheet}"`).join(", ");
    throw new Refusal(`${name} has the sheets ${sheets}. Choose one with --sheet`);
  }
  return { cells: (chosen[0]?.data ?? []).map((row) => row.map(textOf)), hasHiddenRows };
}

function textOf(cell: unknown): string {
  if (!(cell instanceof Date)) return String(cell ?? "");
  return Number.isNaN(cell.getTime()) ? "#DATE" : cell.toISOString().slice(0, 10);
}

/** The library unpacks without a limit, and the sizes that an archive states may be false. So each part is measured. */
function* partsOf(archive: Buffer, name: string): Generator<string> {
  const tooLarge = new Refusal(`${name} is larger than the limit of ${MOST_UNPACKED_MIB} MiB once it is unpacked`);
  let left = MOST_UNPACKED_MIB * 1024 * 1024;
  let parts = 0;
  for (let at = 0; at >= 0 && at + 30 <= archive.length; at = archive.indexOf(PART, at + 1)) {
    if (++parts > MOST_PARTS) throw new Refusal(`${name} has more than the limit of ${MOST_PARTS} parts`);
    const start = at + 30 + archive.readUInt16LE(at + 26) + archive.readUInt16LE(at + 28);
    const isStored = archive.readUInt16LE(at + 8) === 0;
    let part = archive.subarray(start, archive.indexOf(PART, start) >>> 0);
    try {
      if (!isStored) part = inflateRawSync(archive.subarray(start), { maxOutputLength: left + 1 });
    } catch (error) {
      if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge;
      // Compressed data can hold the mark of a part by chance.
      continue;
    }
    left -= part.length;
    if (left < 0) throw tooLarge;
    yield part.toString("latin1");
  }
}

/** The library fills the whole rectangle up to the farthest cell. */
function refuseLargeSheet(xml: string, name: string, mostRows: number): void {
  const tooLong = new Refusal(`${name} has more than the limit of ${mostRows} rows`);
  let [rows, columns] = [0, 0];
  for (const [tag] of xml.matchAll(ROW)) if (placeOf(tag).row > LAST_ROW) throw tooLong;
  for (const [tag] of xml.matchAll(FILLED_CELL)) {
    const { row, column } = placeOf(tag);
    if (row > mostRows + 1) throw tooLong;
    rows = Math.max(rows, row);
    columns = Math.max(columns, column);
  }
  if (rows * columns > MOST_CELLS) throw new Refusal(`${name} has more than the limit of ${MOST_CELLS} cells`);
}

function placeOf(tag: string): { row: number; column: number } {
  const [, letters = "", digits = "0"] = /\sr\s*=\s*["']([A-Z]*)([^"']*)/.exec(tag) ?? [];
  return { row: Number(digits), column: [...letters].reduce((sum, each) => sum * 26 + each.charCodeAt(0) - 64, 0) };
}
