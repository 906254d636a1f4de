// The decoder for each `format` of a mapping.
import { decodeDjango } from "./django.ts";
import { decodeGob } from "./gob.ts";
import { decodeJson } from "./json.ts";
import { decodeLaravel } from "./laravel.ts";
import { decodeMsgpack } from "./msgpack.ts";
import { decodePhpBinarySession, decodePhpSession, decodePhpValue } from "./php.ts";
import { decodePickle } from "./pickle.ts";
import { checkSize, type Value } from "./value.ts";

export const formats = [
  "json",
  "php",
  "php-binary",
  "php-serialize",
  "django",
  "pickle",
  "gob",
  "laravel",
  "msgpack",
] as const;
export type Format = (typeof formats)[number];

/** Throws DecodeError and nothing else. A string stands for its UTF-8 bytes. */
export type Decoder = (bytes: Buffer | string) => Value;

export interface DecoderOptions {
  /** For `laravel`: the raw bytes of APP_KEY, and of earlier keys that sessions may still use. */
  keys?: readonly Buffer[];
}

export function decoder(format: Format, { keys = [] }: DecoderOptions = {}): Decoder {
  switch (format) {
    case "json":
      return ofText(decodeJson);
    case "php":
      return ofBytes(decodePhpSession);
    case "php-binary":
      return ofBytes(decodePhpBinarySession);
    case "php-serialize":
      return ofBytes(decodePhpValue);
    case "django":
      return ofText(decodeDjango);
    case "pickle":
      return ofBytes(decodePickle);
    case "gob":
      return ofBytes(decodeGob);
    case "msgpack":
      return ofBytes(decodeMsgpack);
    case "laravel":
      return ofBytes((bytes) => decodeLaravel(bytes, keys));
  }
}

function ofText(decode: (text: string) => Value): Decoder {
  return (bytes) => {
    checkSize(bytes.length);
    return decode(bytes.toString());
  };
}

function ofBytes(decode: (bytes: Buffer) => Value): Decoder {
  return (input) => {
    const bytes = typeof input === "string" ? Buffer.from(input) : input;
    checkSize(bytes.length);
    return decode(bytes);
  };
}
