// Edits a serialized PHP array, keeping the other entries byte for byte.
import { PhpReader } from "./php-reader.ts";
import { checkSize, DecodeError, type Value } from "./value.ts";

export interface PhpEntry {
  key: string;
  value: Value;
  /** The serialized key and value, exactly as stored. */
  raw: Buffer;
}

/** Splits a serialized array, so that it can be written back with entries dropped or added and the rest unchanged. */
export function phpEntries(bytes: Buffer): PhpEntry[] {
  checkSize(bytes.length);
  const reader = new PhpReader(bytes);
  const count = reader.openArray();
  const entries: PhpEntry[] = [];
  while (entries.length < count) {
    const start = reader.at;
    entries.push({ key: reader.key(), value: reader.value(1), raw: bytes.subarray(start, reader.at) });
    // References count values from the start, so dropping one entry would silently change another.
    if (reader.hasReferences) throw new DecodeError("the PHP array holds references, so it cannot be edited by entry");
  }
  reader.expect("}");
  reader.expectEnd();
  return entries;
}

export function phpArray(entries: readonly { raw: Buffer }[]): Buffer {
  return Buffer.concat([Buffer.from(`a:${entries.length}:{`), ...entries.map(({ raw }) => raw), Buffer.from("}")]);
}

/** PHP's `$list[] = $text`: the new key is one past the highest integer key. */
export function withPhpString(entries: readonly PhpEntry[], text: string): PhpEntry[] {
  let next = 0n;
  for (const { key } of entries) if (/^(0|[1-9]\d{0,17})$/.test(key) && BigInt(key) >= next) next = BigInt(key) + 1n;
  const raw = Buffer.from(`i:${next};s:${Buffer.byteLength(text)}:"${text}";`);
  return [...entries, { key: String(next), value: text, raw }];
}
