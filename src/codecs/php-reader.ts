// The reader of PHP's serialize() syntax.
import { Cursor } from "./cursor.ts";
import {
  checkDepth,
  checkExpanded,
  checkNodes,
  DecodeError,
  parseInteger,
  setEntry,
  type Value,
  type ValueMap,
} from "./value.ts";

const INTEGER = /^[+-]?\d+$/;
const FLOAT = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const SPECIAL_FLOATS = new Map([
  ["INF", Infinity],
  ["-INF", -Infinity],
  ["NAN", NaN],
]);
const SERIALIZED_START = /^(a:\d+:\{|[Os]:\d+:"|i:-?\d+;)/;

/** igbinary begins with its version, 1 or 2, in four bytes. */
export function refuseIgbinary(bytes: Buffer): void {
  if (bytes.length >= 4 && [1, 2].includes(bytes.readUInt32BE(0))) {
    throw new DecodeError("the entry was written by igbinary, which sessctl cannot read");
  }
}

/**
 * Reads the output of PHP's serialize(). Arrays keyed 0, 1, 2… become lists; other arrays and objects become maps;
 * an enum becomes "Class:Case". A reference to a value that encloses it becomes null.
 */
export class PhpReader extends Cursor {
  /** PHP numbers values as they begin, and references use those numbers. A slot holds null until its value ends. */
  readonly #slots: Value[] = [];
  /** How many slots have a number that is certain. */
  #certainSlots = Infinity;
  #hasReferences = false;
  #nodes = 0;

  constructor(bytes: Buffer) {
    super(bytes, "PHP serialized data");
    refuseIgbinary(bytes);
  }

  /** Whether anything read so far refers to another value by its position. */
  get hasReferences(): boolean {
    return this.#hasReferences;
  }

  /** Call once, with all that was read. */
  finish<T extends Value>(result: T): T {
    this.expectEnd();
    if (this.#hasReferences) checkExpanded(result);
    return result;
  }

  value(depth = 0): Value {
    checkNodes(++this.#nodes);
    const type = String.fromCharCode(this.byte());
    this.expect(type === "N" ? ";" : ":");
    if (type === "R") return this.#reference();
    const slot = this.#slots.push(null) - 1;
    const value = this.#content(type, depth);
    this.#slots[slot] = value;
    return value;
  }

  key(): string {
    const type = String.fromCharCode(this.byte());
    this.expect(":");
    if (type === "i") return String(this.#integer());
    if (type === "s") return this.#quoted(";");
    throw this.error("a key is neither an integer nor a string");
  }

  /** Enters an array whose keys and values the caller reads. Returns how many there are. */
  openArray(): number {
    this.expect("a:");
    this.#slots.push(null);
    const count = this.count();
    this.expect("{");
    return count;
  }

  /** A length or a count, and the delimiter after it. */
  count(delimiter = ":"): number {
    const digits = this.until(delimiter);
    if (!/^\+?\d{1,10}$/.test(digits)) throw this.error("expected a length");
    return Number(digits);
  }

  #content(type: string, depth: number): Value {
    switch (type) {
      case "N":
        return null;
      case "b":
        return this.#integer() !== 0;
      case "i":
        return this.#integer();
      case "d":
        return this.#float();
      case "s":
      case "E":
        return this.#quoted(";");
      case "r":
        return this.#reference();
      case "a":
        return this.#array(depth + 1);
      case "O":
        return this.#object(depth + 1);
      case "C":
        return this.#custom(depth + 1);
      default:
        throw this.error("unknown type");
    }
  }

  #integer(): number | bigint {
    const digits = this.until(";");
    if (!INTEGER.test(digits)) throw this.error("expected an integer");
    return parseInteger(digits);
  }

  #float(): number {
    const text = this.until(";");
    const float = FLOAT.test(text) ? Number(text) : SPECIAL_FLOATS.get(text);
    if (float === undefined) throw this.error("expected a number");
    return float;
  }

  #quoted(delimiter: string): string {
    const length = this.count();
    this.expect('"');
    const text = this.text(length);
    this.expect(`"${delimiter}`);
    return text;
  }

  #reference(): Value {
    const number = this.count(";");
    if (number > this.#certainSlots) throw this.error("a reference follows an object with a format of its own");
    const target = this.#slots[number - 1];
    if (target === undefined) throw this.error("a reference points at nothing");
    this.#hasReferences = true;
    return target;
  }

  #array(depth: number): Value {
    checkDepth(depth);
    const count = this.count();
    this.expect("{");
    const map: ValueMap = {};
    let isList = true;
    for (let index = 0; index < count; index++) {
      const key = this.key();
      isList &&= key === String(index);
      setEntry(map, key, this.value(depth));
    }
    this.expect("}");
    return isList ? Object.values(map) : map;
  }

  #object(depth: number): Value {
    checkDepth(depth);
    const className = this.#quoted(":");
    const count = this.count();
    this.expect("{");
    const map: ValueMap = {};
    for (let index = 0; index < count; index++) {
      const key = this.key();
      const value = this.value(depth);
      // "\0Class\0name" is private and "\0*\0name" is protected.
      const scopeEnd = key.startsWith("\0") ? key.indexOf("\0", 1) : -1;
      const name = key.slice(scopeEnd + 1);
      const isParents = scopeEnd > 0 && !["*", className].includes(key.slice(1, scopeEnd));
      if (!(isParents && Object.hasOwn(map, name))) setEntry(map, name, value);
    }
    this.expect("}");
    return map;
  }

  /**
   * A Serializable object writes whatever it likes. Most write one serialize() value, which is read as such;
   * anything else is kept as text. Values inside take slot numbers, so unread ones make later numbers uncertain.
   */
  #custom(depth: number): Value {
    checkDepth(depth);
    this.#quoted(":");
    const length = this.count();
    this.expect("{");
    const start = this.at;
    const payload = this.take(length);
    const end = this.at;
    this.at = start;
    let value = SERIALIZED_START.test(payload.toString("latin1", 0, 24)) ? this.value(depth) : "";
    if (this.at > end) throw this.error("a value overruns its object");
    if (this.at < end) {
      const rest = this.take(end - this.at);
      if (rest.includes(";") || rest.includes("{"))
        this.#certainSlots = Math.min(this.#certainSlots, this.#slots.length);
      if (rest.length === length) value = rest.toString();
    }
    this.expect("}");
    return value;
  }
}
