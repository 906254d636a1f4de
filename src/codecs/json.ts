// Decodes JSON within the limits on input, with exact integers.
import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";
import { checkDepth, checkNodes, DecodeError, isMap, parseInteger, setEntry, type Value } from "./value.ts";

/** JSON.parse cannot be stopped at a limit, so it only gets texts too short to exhaust memory. */
const NATIVE_LENGTH = 256 * 1024;

/** A session stored as JSON. */
export function decodeJson(text: string): Value {
  // With a `secret`, session-file-store writes its cipher text in an envelope; older versions wrote bare hex.
  if (/^[0-9a-f]{32}/.test(text) && !/[^0-9a-f]/.test(text)) throw looksEncrypted();
  const value = parseJson(text);
  if (isMap(value) && typeof value.hmac === "string" && "ct" in value && "iv" in value) throw looksEncrypted();
  return value;
}

function looksEncrypted(): DecodeError {
  return new DecodeError("the entry looks encrypted, so its owner cannot be read");
}

export function parseJson(text: string): Value {
  if (text.length > NATIVE_LENGTH) return parseExactly(text);
  let value: Value;
  try {
    value = JSON.parse(text);
  } catch {
    // JSON.parse's message quotes the text. The other parser names the cause without it.
    return parseExactly(text);
  }
  return mayBeRounded(value, 1) ? parseExactly(text) : value;
}

function mayBeRounded(value: Value, depth: number): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || value === null) return false;
  checkDepth(depth);
  return Object.values(value).some((child) => typeof child !== "string" && mayBeRounded(child, depth + 1));
}

function parseExactly(text: string): Value {
  const top: Value[] = [];
  const open: Value[] = [top];
  let key = "";
  let nodes = 0;
  const add = (value: Value): void => {
    checkNodes(++nodes);
    const parent = open.at(-1);
    if (isMap(parent)) setEntry(parent, key, value);
    else (parent as Value[]).push(value);
  };
  const begin = (container: Value): void => {
    checkDepth(open.length);
    add(container);
    open.push(container);
  };
  visitJson(text, {
    onObjectBegin: () => begin({}),
    onArrayBegin: () => begin([]),
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
    onObjectProperty: (name) => {
      key = name;
    },
    onLiteralValue: (value: Value, offset, length) => {
      const source =
        typeof value === "number" && !Number.isSafeInteger(value) ? text.slice(offset, offset + length) : "";
      add(/^-?\d+$/.test(source) ? parseInteger(source) : value);
    },
  });
  return top[0] as Value;
}

/** Walks strict JSON, and stops at the first fault. */
export function visitJson(text: string, visitor: JSONVisitor): void {
  const onError: JSONVisitor["onError"] = (code, offset, _length, line, column) => {
    if (text.trim() === "") throw new DecodeError("not valid JSON: it is empty");
    const words = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
    const cause = offset >= text.length ? "it is cut short" : words.toLowerCase();
    throw new DecodeError(`not valid JSON: ${cause} at line ${line + 1}, column ${column + 1}`);
  };
  visit(text, { ...visitor, onError }, { disallowComments: true });
}
