// Turns a list's file, text or workbook, into rows of cells.
import { createReadStream } from "node:fs";
import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding-lite.js";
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
  readonly hasHiddenRows?: boolean;
}

export interface FileOptions {
  /** The name of a workbook's sheet. */
  readonly sheet?: string;
  /** For text with no byte-order mark. */
  readonly encoding?: string;
}

/** The ways to read the file: a workbook's sheet, or a text under each separator. */
export async function readSheets(path: string, name: string, options: FileOptions): Promise<Sheet[]> {
  const { sheet, encoding = "utf-8" } = options;
  if (!/^(utf|windows|iso|koi8|mac)/.test(normalizeEncoding(encoding)?.replace("iso-2022", "") ?? ""))
    throw new Refusal("--encoding takes a name such as windows-1252 or utf-16le");
  const bytes = await readBytes(path, name);
  if (bytes.toString("latin1", 0, 4) === "PK\x03\x04") {
    const { readWorksheet } = await import("./workbook.ts");
    const { cells, hasHiddenRows } = await readWorksheet(bytes, name, sheet, MOST_LINES);
    return [{ rows: rowsOf(cells), hasHiddenRows }];
  }
  const text = legacyHookDecode(bytes, encoding);
  if (text.includes("\0"))
    throw new Refusal(
      `${name} is neither text nor an .xlsx workbook without a password. Save it as .xlsx or "CSV UTF-8"`,
    );
  return [...sheetsOf(text, name)];
}

async function readBytes(path: string, name: string): Promise<Buffer> {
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
  return Buffer.concat(pieces);
}

/** One for each separator. A title above the header would mislead a guess, so the caller picks by the header. */
function* sheetsOf(text: string, name: string): Generator<Sheet> {
  const lines = text.replace(/\r\n?/g, "\n");
  for (const delimiter of SEPARATORS.filter((each, index) => index === 0 || lines.includes(each))) {
    // The parser takes a quote only right after the separator.
    const tight = lines.replaceAll(new RegExp(`(?<=^|[${delimiter}]) +"`, "gm"), '"');
    const { data, errors } = Papa.parse<string[]>(tight, { delimiter, newline: "\n", preview: MOST_LINES + 2 });
    if (data.length > MOST_LINES + 1) throw new Refusal(`${name} has more than the limit of ${MOST_LINES} rows`);
    const broken = errors.find(({ type }) => type === "Quotes")?.row;
    yield { rows: rowsOf(data), brokenRow: broken === undefined ? undefined : broken + 1 };
  }
}

function rowsOf(data: readonly string[][]): SheetRow[] {
  return data
    .map((cells, index) => ({ row: index + 1, cells: cells.map((cell) => cell.replace(INVISIBLE, "").trim()) }))
    .filter(({ cells }) => cells.some(Boolean) && !cells[0]?.startsWith("# "));
}
