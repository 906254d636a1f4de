// Converts rows to and from the JSON that the journal keeps as undo data.
import type { Json } from "../../model/holding.ts";
import type { Cell, Row } from "../../stores/sql/database.ts";

/** Some cells of a row, in a form that survives the journal exactly. */
export function packRow(row: Row, names: readonly string[]): Json {
  return Object.fromEntries(names.map((name) => [name, pack(row[name] ?? null)]));
}

export function unpackRow(packed: Json | undefined): Row {
  return Object.fromEntries(Object.entries(packed ?? {}).map(([name, cell]) => [name, unpack(cell)]));
}

/** A part of an undo value that is a map. */
export function partOf(undo: Json, name: string): Json | undefined {
  return (undo as Readonly<Record<string, Json>>)[name];
}

function pack(cell: Cell): Json {
  if (typeof cell === "bigint") return { integer: String(cell) };
  return Buffer.isBuffer(cell) ? { bytes: cell.toString("base64") } : cell;
}

function unpack(packed: Json): Cell {
  if (packed === null || typeof packed !== "object") return packed as Cell;
  const integer = partOf(packed, "integer");
  return integer === undefined ? Buffer.from(String(partOf(packed, "bytes")), "base64") : BigInt(String(integer));
}
