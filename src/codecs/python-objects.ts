// Turns unpickled Python objects into plain values.
import { checkDepth, checkExpanded, checkInflatedSize, isMap, setEntry, type Value, type ValueMap } from "./value.ts";

/** What a pickle builds. Unlike a Value it may contain itself. Lists, tuples and sets are arrays. */
export type Python = null | boolean | number | bigint | string | Python[] | PythonObject;

/** A dict, or the record of a call that Python would have made and of what it would have done with the result. */
export interface PythonObject {
  /** `module.name` */
  callee?: Python;
  args?: Python;
  state?: Python;
  /** Keys and values in turn. */
  pairs?: Python[];
  items?: Python[];
}

/** Classes whose only argument is their value. Protocol 2 uses Python 2's module names. */
const WRAPPERS = new Set<Python | undefined>([
  "decimal.Decimal",
  "django.utils.safestring.SafeString",
  "builtins.set",
  "builtins.frozenset",
  "__builtin__.set",
  "__builtin__.frozenset",
]);

/**
 * A UUID or Decimal becomes its text, and any other object a map of its entries and attributes (empty for a datetime).
 * A reference to a value that encloses it becomes null.
 */
export function fromPython(root: Python): Value {
  const converted = new Map<Python, Value>();
  let characters = 0;
  /** Many references to one long value each make a new text from it. */
  const counted = (text: string): string => {
    characters += text.length;
    checkInflatedSize(characters);
    return text;
  };

  const convert = (node: Python, depth: number): Value => {
    if (typeof node !== "object" || node === null) return node;
    const known = converted.get(node);
    if (known !== undefined) return known;
    checkDepth(depth);
    converted.set(node, null);
    const value = Array.isArray(node) ? node.map((item) => convert(item, depth + 1)) : convertObject(node, depth);
    converted.set(node, value);
    return value;
  };

  const convertObject = ({ callee, args, state, pairs = [], items }: PythonObject, depth: number): Value => {
    const argument = (Array.isArray(args) && args[0]) || "";
    if (WRAPPERS.has(callee)) return convert(argument, depth + 1);
    // Protocol 2 has no bytes type. It writes them as Latin-1 text to be encoded, or as bytes() when empty.
    if (callee === "__builtin__.bytes") return "";
    if (callee === "_codecs.encode" && typeof argument === "string")
      return Buffer.from(counted(argument), "latin1").toString();
    if (items) return convert(items, depth);

    const attributes = state === undefined ? null : convert(state, depth + 1);
    if (callee === "uuid.UUID" && isMap(attributes)) return uuid(attributes.int);
    if (isMap(attributes) && pairs.length === 0) return attributes;
    const map: ValueMap = {};
    for (let index = 0; index < pairs.length; index += 2) {
      const key = convert(pairs[index] as Python, depth + 1);
      // No path can name a tuple or an object, so entries under such keys are left out.
      if (typeof key !== "object") setEntry(map, counted(String(key)), convert(pairs[index + 1] as Python, depth + 1));
    }
    return map;
  };

  const value = convert(root, 1);
  checkExpanded(value);
  return value;
}

function uuid(integer: Value | undefined): Value {
  if (typeof integer !== "number" && typeof integer !== "bigint") return null;
  if (integer < 0 || integer >= 2n ** 128n) return null;
  const hex = integer.toString(16).padStart(32, "0");
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
