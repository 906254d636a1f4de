// Lists and removes the members of a JSON map or list, keeping every other byte.
import { parseJson, visitJson } from "./json.ts";
import { checkDepth, checkSize, DecodeError, type Value } from "./value.ts";

export interface JsonEntry {
  /** Undefined in a list. */
  key: string | undefined;
  value: Value;
}

/** An entry runs from `start` (its key, if it has one) to `end`. */
interface Span {
  key: string | undefined;
  start: number;
  valueStart: number;
  end: number;
}

/**
 * The entries of the map or list at `path`. `null` there holds none, being how Go writes an empty one.
 * A path that leads nowhere is an error: a mistyped one must not read as "no sessions".
 */
export function jsonEntries(text: string, path: readonly string[]): JsonEntry[] {
  return locate(text, path).map((span) => entryAt(text, span));
}

/** Cuts entries out of the text. What remains is never serialized again, so it keeps its bytes. */
export function withoutJsonEntries(
  text: string,
  path: readonly string[],
  drop: (entry: JsonEntry) => boolean,
): { text: string; removed: number } {
  const spans = locate(text, path);
  const pieces: string[] = [];
  let separator = "";
  for (const [index, span] of spans.entries()) {
    if (drop(entryAt(text, span))) continue;
    pieces.push(separator + text.slice(span.start, span.end));
    separator = text.slice(span.end, spans[index + 1]?.start ?? span.end);
  }
  const removed = spans.length - pieces.length;
  if (removed === 0) return { text, removed };
  const before = text.slice(0, spans[0]?.start);
  const after = text.slice(spans.at(-1)?.end);
  return { text: pieces.length > 0 ? before + pieces.join("") + after : before.trimEnd() + after.trimStart(), removed };
}

function entryAt(text: string, { key, valueStart, end }: Span): JsonEntry {
  checkSize(end - valueStart);
  return { key, value: parseJson(text.slice(valueStart, end)) };
}

function locate(text: string, path: readonly string[]): Span[] {
  const place = path.length > 0 ? `"${path.join(".")}"` : "the top level";
  const spans: Span[] = [];
  /** The containers that are open, outermost first. */
  const open: { onPath: boolean; children: number; span?: Span }[] = [];
  let property: { key: string; start: number } | undefined;
  let found = 0;

  const begin = (offset: number): void => {
    const depth = open.length;
    const parent = open.at(-1);
    const onPath = !parent || (parent.onPath && (property?.key ?? String(parent.children)) === path[depth - 1]);
    if (parent) parent.children++;
    if (onPath && depth === path.length) {
      if (++found > 1) throw new DecodeError(`${place} occurs more than once`);
      if (!/[[{n]/.test(text.charAt(offset))) throw new DecodeError(`${place} is neither a map nor a list`);
    }
    const isEntry = parent?.onPath && depth === path.length + 1;
    const span = isEntry
      ? { key: property?.key, start: property?.start ?? offset, valueStart: offset, end: 0 }
      : undefined;
    if (span) spans.push(span);
    open.push({ onPath, children: 0, span });
    checkDepth(depth);
    property = undefined;
  };
  const end = (offset: number, length: number): void => {
    const span = open.pop()?.span;
    if (span) span.end = offset + length;
  };

  // A space in place of a byte order mark keeps the offsets.
  visitJson(text.replace(/^\uFEFF/, " "), {
    onObjectProperty: (key, start) => {
      property = { key, start };
    },
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onLiteralValue: (_value, offset, length) => {
      begin(offset);
      end(offset, length);
    },
  });
  if (found === 0) throw new DecodeError(`the JSON has nothing at ${place}`);
  return spans;
}
