// Reads binary formats without running past their end.
import { DecodeError } from "./value.ts";

/** A position in some bytes. Every read is checked against their end. */
export class Cursor {
  readonly bytes: Buffer;
  readonly #format: string;
  at = 0;

  constructor(bytes: Buffer, format: string) {
    this.bytes = bytes;
    this.#format = format;
  }

  get left(): number {
    return this.bytes.length - this.at;
  }

  error(cause: string): DecodeError {
    return new DecodeError(`not valid ${this.#format}: ${cause} at byte ${this.at}`);
  }

  /** Returns the position before the move. */
  skip(length: number): number {
    if (length < 0) throw this.error("a length is negative");
    if (length > this.left) throw this.error("it is cut short");
    this.at += length;
    return this.at - length;
  }

  byte(): number {
    return this.bytes[this.skip(1)] as number;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.at);
  }

  /** Sixteen bytes that are not text may be a UUID. They become 0x and hex, as they do when read from a column. */
  text(length: number): string {
    const text = this.bytes.toString("utf8", this.skip(length), this.at);
    const mayBeUuid = length === 16 && text.includes("\ufffd");
    return mayBeUuid ? `0x${this.bytes.toString("hex", this.at - length, this.at)}` : text;
  }

  /** Reads the text before an ASCII delimiter, and moves past both. */
  until(delimiter: string): string {
    const end = this.bytes.indexOf(delimiter.charCodeAt(0), this.at);
    if (end < 0) throw this.error("it is cut short");
    const text = this.text(end - this.at);
    this.at++;
    return text;
  }

  expect(ascii: string): void {
    for (let i = 0; i < ascii.length; i++) {
      if (this.byte() !== ascii.charCodeAt(i)) throw this.error(`expected '${ascii[i]}'`);
    }
  }

  expectEnd(): void {
    if (this.left > 0) throw this.error("more data follows the value");
  }
}
