// Reads the fields of a stored entry by path, decoding it where necessary.
import { isUtf8 } from "node:buffer";
import { DecodeError, type Value } from "../codecs/value.ts";
import type { Literal } from "../stores/sql/database.ts";
import type { FieldMapping } from "./mapping.ts";

export type Path = readonly string[];
export type Field = Value | Buffer | undefined;

/** One entry's fields, whatever its store. Decodes on first use, so it may throw DecodeError. */
export type Fields = (path: Path) => Field;

export function pathOf(field: FieldMapping): Path {
  return typeof field === "string" ? field.split(".") : field;
}

/** Undefined where a key is missing. A plain value where the path expects a map is an error, never "nobody". */
export function valueAt(root: Field, path: Path, from = 0): Field {
  let value = root;
  for (let index = from; index < path.length; index++) {
    if (value === undefined || value === null || value === false || value === "") return undefined;
    if (typeof value !== "object" || Buffer.isBuffer(value)) {
      throw new DecodeError(`the entry has a plain value where ${path.join(".")} expects a map`);
    }
    const key = path[index] ?? "";
    value = Object.hasOwn(value, key) ? (value as Record<string, Value>)[key] : undefined;
  }
  return value;
}

/** What a path leads to. One that ends in `*` leads to each item of a list. */
export function eachAt(fields: Fields, path: Path): readonly Field[] {
  if (path.at(-1) !== "*") return [fields(path)];
  const list = fields(path.slice(0, -1));
  return Array.isArray(list) ? list : [list];
}

/** The fields of an encoded entry. `$key` and `$mtime` come from `outside`. */
export function fieldsOf(decode: () => Value, outside: Readonly<Record<string, Field>>): Fields {
  let body: Value | undefined;
  return (path) => {
    if (path.length === 1 && path[0]?.startsWith("$") && path[0] in outside) return outside[path[0]];
    body ??= decode();
    return valueAt(body, path);
  };
}

/** A plain value as exact text; undefined for NULL, a map or a list. Bytes that are not text become 0x and hex. */
export function textOf(value: Field): string | undefined {
  if (typeof value === "string") return value;
  if (Buffer.isBuffer(value)) return isUtf8(value) ? value.toString() : `0x${value.toString("hex")}`;
  if (value === undefined || typeof value === "object") return undefined;
  return String(typeof value === "boolean" ? Number(value) : value);
}

export function isEmpty(value: Field): boolean {
  return value === undefined || value === null || textOf(value) === "";
}

export function isSame(value: Field, literal: Literal): boolean {
  return literal === null ? value === null || value === undefined : textOf(value) === textOf(literal);
}

/** Of tables or columns. */
export function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}
