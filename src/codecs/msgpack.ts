// MessagePack, in which Flask-Session stores a session. Libraries make room for a list before reading it, with no limit on depth.
import { Cursor } from "./cursor.ts";
import { checkDepth, checkNodes, narrow, setEntry, type Value, type ValueMap } from "./value.ts";

/** An extension's value, such as a time, is null. */
export function decodeMsgpack(bytes: Buffer): Value {
  const cursor = new Cursor(bytes, "MessagePack");
  let nodes = 0;
  const unsigned = (size: number): bigint => BigInt(`0x${cursor.take(size).toString("hex")}`);
  const length = (size: number): number => Number(unsigned(size));

  function list(count: number, depth: number): Value[] {
    checkDepth(depth + 1);
    const items: Value[] = [];
    while (items.length < count) items.push(next(depth + 1));
    return items;
  }

  function map(count: number, depth: number): ValueMap {
    checkDepth(depth + 1);
    const entries: ValueMap = {};
    for (let index = 0; index < count; index++) {
      const key = next(depth + 1);
      if (typeof key === "object" && key !== null) throw cursor.error("a key is a list or a map");
      setEntry(entries, String(key), next(depth + 1));
    }
    return entries;
  }

  function extension(size: number): null {
    cursor.skip(1 + size);
    return null;
  }

  function next(depth: number): Value {
    checkNodes(++nodes);
    const type = cursor.byte();
    if (type < 0x80) return type;
    if (type < 0x90) return map(type - 0x80, depth);
    if (type < 0xa0) return list(type - 0x90, depth);
    if (type < 0xc0) return cursor.text(type - 0xa0);
    if (type === 0xc0) return null;
    if (type === 0xc1) throw cursor.error("an unknown type");
    if (type < 0xc4) return type === 0xc3;
    if (type < 0xc7) return cursor.text(length(1 << (type - 0xc4)));
    if (type < 0xca) return extension(length(1 << (type - 0xc7)));
    if (type < 0xcc) return type === 0xca ? cursor.take(4).readFloatBE() : cursor.take(8).readDoubleBE();
    if (type < 0xd0) return narrow(unsigned(1 << (type - 0xcc)));
    if (type < 0xd4) return narrow(BigInt.asIntN(8 << (type - 0xd0), unsigned(1 << (type - 0xd0))));
    if (type < 0xd9) return extension(1 << (type - 0xd4));
    if (type < 0xdc) return cursor.text(length(1 << (type - 0xd9)));
    if (type < 0xde) return list(length(2 << (type - 0xdc)), depth);
    return type < 0xe0 ? map(length(2 << (type - 0xde)), depth) : type - 0x100;
  }

  const value = next(0);
  cursor.expectEnd();
  return value;
}
