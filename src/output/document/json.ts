// Writes large JSON in pieces.
import { json } from "../text.ts";

/** Deep enough that each account of a finding is a piece of its own. */
const DEPTH = 4;
const PIECE = 64 * 1024;

/** The text of `json(value, 2)` and a line end, without ever holding all of it. For plain data only. */
export function* jsonPieces(value: object): Generator<string> {
  let held = "";
  for (const part of partsOf(value, 0)) {
    held += part;
    if (held.length < PIECE) continue;
    yield held;
    held = "";
  }
  yield `${held}\n`;
}

function* partsOf(value: unknown, depth: number): Generator<string> {
  const margin = `\n${"  ".repeat(depth)}`;
  const isList = Array.isArray(value);
  const isSplit = depth < DEPTH && typeof value === "object" && value !== null;
  let isEmpty = true;
  for (const [key, member] of isSplit ? (isList ? value.entries() : Object.entries(value)) : []) {
    if (member === undefined) continue;
    yield `${isEmpty ? (isList ? "[" : "{") : ","}${margin}  ${isList ? "" : `${json(key)}: `}`;
    yield* partsOf(member, depth + 1);
    isEmpty = false;
  }
  yield isEmpty ? json(value, 2).replaceAll("\n", margin) : `${margin}${isList ? "]" : "}"}`;
}
