import { createReadStream } from "node:fs";
import Papa from "papaparse";
import { Refusal } from "../../model/errors.ts";
import { causeOf } from "../../stores/files.ts";

const MOST_MIB = 10;
const MOST_LINES = 100_000;
const SEPARATORS = [",", ";", "\t", "|"];
/** Marks that come with text pasted from a mail or a chat. */
const INVISIBLE = /[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]/g;

export interface SheetRow {
  /** As a spreadsheet numbers it. */
  readonly row: number;
  readonly cells: readonly string[];
}

/** The file's rows under one separator, without empty rows and comments. */
export interface Sheet {
  readonly rows: readonly SheetRow[];
  /** The first row with a quote that is never closed. */
  readonly brokenRow?: number;
}

export async function readSheetText(path: string, name: string): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;
  try {
    for await (const piece of path === "-" ? process.stdin : createReadStream(path)) {
      size += piece.length;
      if (size > MOST_MIB * 1024 * 1024) throw new Refusal(`${name} is larger than the limit of ${MOST_MIB} MiB`);
      pieces.push(piece);
    }
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(`cannot read ${name}: ${causeOf(error)}`);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(pieces));
  } catch {
    throw new Refusal(`${name} is not UTF-8 text. Save it as "CSV UTF-8"`);
  }
}

/** One for each separator. A title above the header would mislead a guess, so the caller picks by the header. */
export function* sheetsOf(text: string, name: string): Generator<Sheet> {
  const lines = text.replace(/\r\n?/g, "\n");
  for (const delimiter of SEPARATORS.filter((each, index) => index === 0 || lines.includes(each))) {
    // The parser takes a quote only right after the separator.
    const tight = lines.replaceAll(new RegExp(`(?<=^|[${delimiter}]) +"`, "gm"), '"');
    const { data, errors } = Papa.parse<string[]>(tight, { delimiter, newline: "\n", preview: MOST_LINES + 2 });
    if (data.length > MOST_LINES + 1) throw new Refusal(`${name} has more than the limit of ${MOST_LINES} rows`);
    const rows = data.map((cells, index) => ({
      row: index + 1,
      cells: cells.map((cell) => cell.replace(INVISIBLE, "").trim()),
    }));
    const broken = errors.find(({ type }) => type === "Quotes")?.row;
    yield {
      rows: rows.filter(({ cells }) => cells.some(Boolean) && !cells[0]?.startsWith("# ")),
      brokenRow: broken === undefined ? undefined : broken + 1,
    };
  }
}
