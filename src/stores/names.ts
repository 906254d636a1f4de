// File names and Redis keys are bytes. Those that are not UTF-8 travel as text that gives the same bytes back.
import { isUtf8 } from "node:buffer";

/** Each byte past ASCII becomes a lone surrogate, which no UTF-8 decodes to. */
const ESCAPE = 0xdc00;
const ESCAPED = /([\udc80-\udcff])/u;

export function nameOfBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : ESCAPE + byte)).join("");
}

/** What to give the system or the server. An ordinary name stays text. */
export function rawName(name: string): string | Buffer {
  if (!ESCAPED.test(name)) return name;
  const parts = name.split(ESCAPED);
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))));
}
