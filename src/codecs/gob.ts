// Decodes a Go map in the gob encoding, as Gitea stores a session.
import { Cursor } from "./cursor.ts";
import { checkDepth, checkNodes, isMap, narrow, setEntry, type Value, type ValueMap } from "./value.ts";

type Field = readonly [name: string, type: number];
type Type =
  | { kind: "list"; element: number }
  | { kind: "map"; key: number; element: number }
  | { kind: "struct"; fields: readonly Field[] }
  /** It marshals itself, as time.Time does. */
  | { kind: "opaque" };

const [BOOL, INT, UINT, FLOAT, BYTES, STRING, COMPLEX, INTERFACE] = [1, 2, 3, 4, 5, 6, 7, 8] as const;
const [WIRE, ARRAY, COMMON, SLICE, STRUCT, FIELD, FIELDS, MAP, MARSHALER] = [
  16, 17, 18, 19, 20, 21, 22, 23, 24,
] as const;
const FIRST_USER_TYPE = 64;

const struct = (fields: Record<string, number>): Type => ({ kind: "struct", fields: Object.entries(fields) });

/** A stream describes its types with values of these types. See the documentation of Go's encoding/gob. */
const BUILT_IN = new Map<number, Type>([
  [
    WIRE,
    struct({
      array: ARRAY,
      slice: SLICE,
      struct: STRUCT,
      map: MAP,
      gob: MARSHALER,
      binary: MARSHALER,
      text: MARSHALER,
    }),
  ],
  [ARRAY, struct({ common: COMMON, element: INT, length: INT })],
  [COMMON, struct({ name: STRING, id: INT })],
  [SLICE, struct({ common: COMMON, element: INT })],
  [STRUCT, struct({ common: COMMON, fields: FIELDS })],
  [FIELD, struct({ name: STRING, id: INT })],
  [FIELDS, { kind: "list", element: FIELD }],
  [MAP, struct({ common: COMMON, key: INT, element: INT })],
  [MARSHALER, struct({ common: COMMON })],
]);

/**
 * A Go map in gob encoding, as Gitea stores a session; a new session is empty. Structs become maps without their
 * zero fields, and values that marshal themselves become null.
 */
export function decodeGob(bytes: Buffer): Value {
  return bytes.length === 0 ? {} : new GobReader(bytes, "gob data").session();
}

/**
 * Byte counts cannot be used to skip a value: a type first met inside it is defined on the spot, which ends the counted
 * part early. So every value is read, and the counts are only checked against the end.
 */
class GobReader extends Cursor {
  readonly #types = new Map<number, Type>();
  #nodes = 0;

  session(): Value {
    this.#length();
    const id = this.#typeId();
    if (this.#types.get(id)?.kind !== "map") throw this.error("expected a map");
    return this.#standalone(id, 0);
  }

  #uint(): number | bigint {
    const first = this.byte();
    if (first < 0x80) return first;
    if (256 - first > 8) throw this.error("an integer is too long");
    return narrow(BigInt(`0x${this.take(256 - first).toString("hex")}`));
  }

  /** The lowest bit says whether to complement the others. */
  #int(): number | bigint {
    const bits = BigInt(this.#uint());
    return narrow(bits & 1n ? ~(bits >> 1n) : bits >> 1n);
  }

  #float(): number {
    const bytes = Buffer.alloc(8);
    bytes.writeBigUInt64BE(BigInt(this.#uint()));
    return bytes.readDoubleLE();
  }

  /** A count of bytes, or of things that each take at least one. */
  #length(): number {
    const length = this.#uint();
    if (length > this.left) throw this.error("it is cut short");
    return Number(length);
  }

  /** Reads the id of the next value's type, and the definitions before it. */
  #typeId(): number {
    for (;;) {
      const id = Number(this.#int());
      if (id >= 0) return id;
      if (-id < FIRST_USER_TYPE || this.#types.has(-id)) throw this.error("a type is defined twice");
      this.#types.set(-id, toType(this.#value(WIRE, 0) as ValueMap));
      this.#length();
    }
  }

  /** Outside a struct, a value is sent as the only field of one. */
  #standalone(id: number, depth: number): Value {
    if (this.#types.get(id)?.kind !== "struct" && this.#uint() !== 0) throw this.error("expected a value");
    return this.#value(id, depth);
  }

  #value(id: number, depth: number): Value {
    checkNodes(++this.#nodes);
    switch (id) {
      case BOOL:
        return this.#uint() !== 0;
      case INT:
        return this.#int();
      case UINT:
        return this.#uint();
      case FLOAT:
        return this.#float();
      case BYTES:
      case STRING:
        return this.text(this.#length());
      case COMPLEX:
        return [this.#float(), this.#float()];
      case INTERFACE:
        return this.#interface(depth);
      default:
        return this.#composite(id, depth + 1);
    }
  }

  #interface(depth: number): Value {
    if (this.take(this.#length()).length === 0) return null; // nil has no type name
    const id = this.#typeId();
    if (id === INTERFACE) throw this.error("an interface has no concrete type");
    this.#length();
    return this.#standalone(id, depth);
  }

  #composite(id: number, depth: number): Value {
    checkDepth(depth);
    const type = BUILT_IN.get(id) ?? this.#types.get(id);
    switch (type?.kind) {
      case "list": {
        const list: Value[] = [];
        for (let left = this.#length(); left > 0; left--) list.push(this.#value(type.element, depth));
        return list;
      }
      case "map": {
        const map: ValueMap = {};
        for (let left = this.#length(); left > 0; left--) {
          const key = this.#value(type.key, depth);
          const value = this.#value(type.element, depth);
          if (typeof key !== "object") setEntry(map, String(key), value);
        }
        return map;
      }
      case "struct":
        return this.#struct(type.fields, depth);
      case "opaque":
        this.skip(this.#length());
        return null;
      default:
        throw this.error("a type is not defined");
    }
  }

  #struct(fields: readonly Field[], depth: number): Value {
    const map: ValueMap = {};
    let index = -1;
    for (let step = this.#uint(); step !== 0; step = this.#uint()) {
      index += Number(step);
      const field = fields[index];
      if (!field) throw this.error("a field is not defined");
      setEntry(map, field[0], this.#value(field[1], depth));
    }
    return map;
  }
}

function toType({ array, slice, struct, map }: ValueMap): Type {
  const list = array ?? slice;
  if (isMap(list)) return { kind: "list", element: Number(list.element) };
  if (isMap(map)) return { kind: "map", key: Number(map.key), element: Number(map.element) };
  if (!isMap(struct)) return { kind: "opaque" };
  const fields = (struct.fields ?? []) as ValueMap[];
  return { kind: "struct", fields: fields.map(({ name, id }) => [String(name), Number(id)]) };
}
