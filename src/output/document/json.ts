// Writes large JSON in pieces.
import { json } from "../text.ts";

/** Deep enough that each account of a finding is a piece of its own. */
const DEPTH = 4;
const PIECE = 64 * 1024;

/** The text of `json(value, 2)` and a line end, without ever holding all of it. For plain data and iterables only. */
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
  const isSplit = depth < DEPTH && typeof value === "object" && value !== null;
  const isList = isSplit && Symbol.iterator in value;
  let isEmpty = true;
  for (const [key, member] of isSplit ? membersOf(value) : []) {
    if (member === undefined) continue;
    yield `${isEmpty ? (isList ? "[" : "{") : ","}${margin}  ${isList ? "" : `${json(key)}: `}`;
    yield* partsOf(member, depth + 1);
    isEmpty = false;
  }
  if (isEmpty) yield isList ? "[]" : json(value, 2).replaceAll("\n", margin);
  else yield `${margin}${isList ? "]" : "}"}`;
}

function* membersOf(value: object): Generator<[key: string, member: unknown]> {
  if (Symbol.iterator in value) for (const member of value as Iterable<unknown>) yield ["", member];
  else yield* Object.entries(value);
}
