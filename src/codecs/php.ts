// Decodes PHP's serialized values and native sessions.
import { PhpReader } from "./php-reader.ts";
import { setEntry, type Value, type ValueMap } from "./value.ts";

/** One serialize() value. No bytes at all are a session that has not been written yet. */
export function decodePhpValue(bytes: Buffer): Value {
  if (bytes.length === 0) return {};
  const reader = new PhpReader(bytes);
  return reader.finish(reader.value());
}

/** A native session under serialize_handler=php (`name|value`, repeated) or php_serialize (one array). */
export function decodePhpSession(bytes: Buffer): Value {
  if (/^a:\d+:\{/.test(bytes.toString("latin1", 0, 16))) return { ...(decodePhpValue(bytes) as ValueMap) };
  return variables(bytes, (reader) => reader.until("|"));
}

/** A native session under serialize_handler=php_binary: a length byte, the name and the value, repeated. */
export function decodePhpBinarySession(bytes: Buffer): Value {
  // PHP ignores the top bit, which once marked an undefined variable.
  return variables(bytes, (reader) => reader.text(reader.byte() & 0x7f));
}

function variables(bytes: Buffer, readName: (reader: PhpReader) => string): Value {
  const reader = new PhpReader(bytes);
  const session: ValueMap = {};
  while (reader.left > 0) setEntry(session, readName(reader), reader.value(1));
  return reader.finish(session);
}
