// Decodes Python pickles as data. Nothing in one is run.
import { Cursor } from "./cursor.ts";
import { inflate } from "./inflate.ts";
import { fromPython, type Python, type PythonObject } from "./python-objects.ts";
import { checkDigits, checkNodes, DecodeError, narrow, parseInteger, type Value } from "./value.ts";

const ZLIB_HEADER = 0x78;
const STOP = 0x2e;
const LONGEST_NAME = 512;

/** A cache value. Django's Redis cache and django-redis leave integers unpickled, and django-redis can compress. */
export function decodePickle(bytes: Buffer): Value {
  if (isPickle(bytes)) return unpickle(bytes);
  if (bytes[0] === ZLIB_HEADER) return unpickle(inflate(bytes));
  const text = bytes.toString("latin1");
  return /^-?\d+$/.test(text) ? parseInteger(text) : unpickle(bytes);
}

export function isPickle(bytes: Buffer): boolean {
  const protocol = bytes[1] ?? 0;
  return bytes[0] === 0x80 && protocol >= 2 && protocol <= 5;
}

export function unpickle(bytes: Buffer): Value {
  if (!isPickle(bytes)) throw new DecodeError("not a Python pickle of protocol 2 to 5");
  return fromPython(new Machine(bytes, "pickle data").run());
}

/** The stack machine of Python's pickletools module. It records calls and never makes them. */
class Machine extends Cursor {
  readonly #stack: Python[] = [];
  readonly #marks: number[] = [];
  readonly #memo: Python[] = [];
  #nodes = 0;

  run(): Python {
    for (let opcode = this.byte(); opcode !== STOP; opcode = this.byte()) {
      const made = this.#make(opcode);
      if (made === undefined) this.#act(opcode);
      else {
        checkNodes(++this.#nodes);
        this.#stack.push(made);
      }
    }
    return this.#pop();
  }

  /** Opcodes that push a value. */
  // biome-ignore format: one line for each opcode
  #make(opcode: number): Python | undefined {
    switch (opcode) {
      case 0x4e: return null; // NONE
      case 0x88: return true; // NEWTRUE
      case 0x89: return false; // NEWFALSE
      case 0x4b: return this.byte(); // BININT1
      case 0x4d: return this.bytes.readUInt16LE(this.skip(2)); // BININT2
      case 0x4a: return this.bytes.readInt32LE(this.skip(4)); // BININT
      case 0x8a: return this.#long(this.byte()); // LONG1
      case 0x8b: return this.#long(this.#uint32()); // LONG4
      case 0x47: return this.bytes.readDoubleBE(this.skip(8)); // BINFLOAT
      case 0x8c: case 0x43: case 0x55: return this.text(this.byte()); // SHORT_BIN: UNICODE, BYTES, STRING
      case 0x58: case 0x42: case 0x54: return this.text(this.#uint32()); // BIN: UNICODE, BYTES, STRING
      case 0x8d: case 0x8e: case 0x96: return this.text(this.#uint64()); // BINUNICODE8, BINBYTES8, BYTEARRAY8
      case 0x7d: return {}; // EMPTY_DICT
      case 0x5d: case 0x29: case 0x8f: return []; // EMPTY_: LIST, TUPLE, SET
      case 0x85: case 0x86: case 0x87: return this.#popMany(opcode - 0x84); // TUPLE1 to TUPLE3
      case 0x74: case 0x91: return this.#popToMark(); // TUPLE, FROZENSET
      case 0x68: return this.#recall(this.byte()); // BINGET
      case 0x6a: return this.#recall(this.#uint32()); // LONG_BINGET
      case 0x63: return `${this.until("\n")}.${this.until("\n")}`; // GLOBAL
      case 0x93: return this.#global(); // STACK_GLOBAL
      case 0x52: case 0x81: return this.#call(2); // REDUCE, NEWOBJ
      case 0x92: return this.#call(3); // NEWOBJ_EX
      default: return undefined;
    }
  }

  // biome-ignore format: one line for each opcode
  #act(opcode: number): void {
    switch (opcode) {
      case 0x80: this.skip(1); break; // PROTO
      case 0x95: this.skip(8); break; // FRAME
      case 0x28: checkNodes(this.#marks.push(this.#stack.length)); break; // MARK
      case 0x30: this.#pop(); break; // POP
      case 0x31: this.#popToMark(); break; // POP_MARK
      case 0x94: this.#remember(this.#memo.length); break; // MEMOIZE
      case 0x71: this.#remember(this.byte()); break; // BINPUT
      case 0x72: this.#remember(this.#uint32()); break; // LONG_BINPUT
      case 0x61: this.#append(this.#popMany(1)); break; // APPEND
      case 0x65: case 0x90: this.#append(this.#popToMark()); break; // APPENDS, ADDITEMS
      case 0x73: this.#setItems(this.#popMany(2)); break; // SETITEM
      case 0x75: this.#setItems(this.#popToMark()); break; // SETITEMS
      case 0x62: this.#build(this.#pop()); break; // BUILD
      default: throw this.error("unknown opcode");
    }
  }

  #uint32(): number {
    return this.bytes.readUInt32LE(this.skip(4));
  }

  #uint64(): number {
    return Number(this.bytes.readBigUInt64LE(this.skip(8)));
  }

  /** Little-endian two's complement. */
  #long(length: number): number | bigint {
    checkDigits(length * Math.log10(256));
    const hex = Buffer.from(this.take(length)).reverse().toString("hex");
    return narrow(BigInt.asIntN(length * 8, BigInt(`0x0${hex}`)));
  }

  #popMany(count: number): Python[] {
    if (count < 0 || count > this.#stack.length) throw this.error("a value is missing");
    return this.#stack.splice(this.#stack.length - count);
  }

  #pop(): Python {
    return this.#popMany(1)[0] as Python;
  }

  #popToMark(): Python[] {
    return this.#popMany(this.#stack.length - (this.#marks.pop() ?? Infinity));
  }

  #remember(index: number): void {
    checkNodes(index);
    const top = this.#stack.at(-1);
    if (top === undefined) throw this.error("a value is missing");
    this.#memo[index] = top;
  }

  #recall(index: number): Python {
    const value = this.#memo[index];
    if (value === undefined) throw this.error("a reference points at nothing");
    return value;
  }

  #global(): string {
    const [module, name] = this.#popMany(2);
    if (typeof module !== "string" || typeof name !== "string") throw this.error("a class name is not text");
    // Names can be recalled and joined again, doubling each time.
    if (module.length + name.length > LONGEST_NAME) throw this.error("a class name is too long");
    return `${module}.${name}`;
  }

  #call(operands: number): PythonObject {
    const [callee, args] = this.#popMany(operands);
    return { callee, args };
  }

  #topObject(): PythonObject {
    const top = this.#stack.at(-1);
    if (typeof top !== "object" || top === null || Array.isArray(top)) throw this.error("expected a dict or an object");
    return top;
  }

  #append(items: Python[]): void {
    let list = this.#stack.at(-1);
    if (!Array.isArray(list)) {
      const object = this.#topObject();
      list = object.items ??= [];
    }
    for (const item of items) list.push(item);
  }

  #setItems(pairs: Python[]): void {
    if (pairs.length % 2 !== 0) throw this.error("a key has no value");
    const object = this.#topObject();
    object.pairs ??= [];
    for (const item of pairs) object.pairs.push(item);
  }

  #build(state: Python): void {
    this.#topObject().state = state;
  }
}
