// Writes a small .xlsx workbook.
import { crc32, deflateRawSync } from "node:zlib";

/** A sheet is its rows, or the XML of them. A Date becomes a date cell. */
export function workbook(sheets: Record<string, unknown[][] | string>, { statedSize = undefined } = {}): Buffer {
  const names = Object.keys(sheets);
  const relation = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const cell = (value, place) => {
    if (value instanceof Date) return `<c r="${place}" s="1"><v>${value.getTime() / 86_400_000 + 25_569}</v></c>`;
    return value === "" ? "" : `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
  };
  const row = (cells, at) =>
    `<row r="${at + 1}">${cells.map((value, column) => cell(value, `${"ABCDEF"[column]}${at + 1}`)).join("")}</row>`;
  const parts = {
    "xl/workbook.xml": `<workbook xmlns:r="${relation}"><sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${names.map((_, at) => `<Relationship Id="r${at}" Type="${relation}/worksheet" Target="s${at}.xml"/>`).join("")}<Relationship Id="s" Type="${relation}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
  };
  for (const [at, rows] of Object.values(sheets).entries()) {
    const xml = typeof rows === "string" ? rows : rows.map(row).join("");
    parts[`xl/s${at}.xml`] = `<worksheet><sheetData>${xml}</sheetData></worksheet>`;
  }
  return zip(parts, statedSize);
}

function zip(parts: Record<string, string>, statedSize?: number): Buffer {
  const words = (...values) => Buffer.from(Uint16Array.from(values).buffer);
  const longs = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const [files, directory] = [[], []];
  for (const [name, text] of Object.entries(parts)) {
    const packed = deflateRawSync(text, { level: 1 });
    const sizes = longs(crc32(text), packed.length, statedSize ?? Buffer.byteLength(text));
    const header = [words(20, 0, 8, 0, 33), sizes, words(name.length, 0)];
    const offset = Buffer.concat(files).length;
    directory.push(longs(0x02014b50), words(20), ...header, words(0, 0, 0), longs(0, offset), Buffer.from(name));
    files.push(longs(0x04034b50), ...header, Buffer.from(name), packed);
  }
  const [body, index, count] = [Buffer.concat(files), Buffer.concat(directory), Object.keys(parts).length];
  return Buffer.concat([
    body,
    index,
    longs(0x06054b50),
    words(0, 0, count, count),
    longs(index.length, body.length),
    words(0),
  ]);
}
