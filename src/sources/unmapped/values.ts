// What a stored value looks like, whatever it is called. A value may be a secret, so it is only ever looked at.
import { decoder } from "../../codecs/formats.ts";
import type { Value } from "../../codecs/value.ts";
import { type Field, textOf } from "../fields.ts";
import { leniently } from "../times.ts";

const CREDENTIAL_SHAPES = [
  /^(\{\w+\})?(\$wp)?\$(2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|[156PHSy])\$\S{16,}$/,
  /^(pbkdf2|argon2|bcrypt|scrypt)\w*[$:]\S{16,}$/,
  /^(Bearer )?eyJ[\w-]{8,}\.[\w-]{3,}\.[\w-]*$/,
  /^(ssh-(rsa|dss|ed25519)|ecdsa-sha2-\w+|sk-[\w@.-]+) AAAA/,
  /^(sk|pat|tok|key|api|gh[pousr]|glpat|xox[abp])[_-](?=.*\d)[\w-]{16,}$/,
];
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const ULID = /^[0-7][\dA-HJKMNP-TV-Z]{25}$/;
const ENCODINGS = [
  [/^\s*[[{]/, decoder("json")],
  [/^[aO]:\d+:/, decoder("php-serialize")],
  [/^\w+\|[abdisNO][:;]/, decoder("php")],
] as const;

/** A password hash, a JWT, an SSH key, or a token with a well-known prefix. */
export function hasCredentialShape(text: string): boolean {
  return CREDENTIAL_SHAPES.some((shape) => shape.test(text));
}

/** Long enough to be a secret, and no word, number or usual kind of id. */
export function looksRandom(text: string): boolean {
  if (!/^[\w+/=.|:-]{20,512}$/.test(text) || UUID.test(text) || ULID.test(text)) return false;
  if (/^(0x)?[\da-f]{32,}$/i.test(text)) return /[a-f]/i.test(text);
  const changes = text.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g) ?? [];
  return changes.length >= Math.max(4, text.length / 6);
}

/** A key may itself be a secret. This gives a name that is safe to print, and that `ignore` takes. */
export function masked(key: string): string {
  const isSecret = (text: string): boolean => looksRandom(text) || UUID.test(text) || hasCredentialShape(text);
  const shown = key.replace(/[\da-f]{8}-[\da-f-]{27}|[a-z\d+/=]{20,}/gi, (part) => (isSecret(part) ? "*" : part));
  return isSecret(shown) ? "*" : shown;
}

export function isYes(text: string): boolean {
  return /^(1|t|true|y|yes|on)$/i.test(text);
}

export function isNo(text: string): boolean {
  return /^(|0|f|false|n|no|off|none|null|0000-00-00.*)$/i.test(text);
}

/** A cell, with JSON or serialized PHP opened. */
export function opened(cell: Field): Field {
  if (typeof cell !== "string" && !Buffer.isBuffer(cell)) return cell;
  const text = textOf(cell) ?? "";
  const decode = ENCODINGS.find(([start]) => start.test(text))?.[1];
  return (decode && leniently(() => decode(text))) ?? cell;
}

/** Each plain value inside a cell, with the keys that lead to it. Positions in lists are left out. */
export function* leavesOf(cell: Field, path: readonly string[] = []): Generator<[readonly string[], string]> {
  const value = opened(cell);
  if (typeof value !== "object" || value === null || Buffer.isBuffer(value)) yield [path, textOf(value) ?? ""];
  else {
    for (const [key, child] of Object.entries<Value>(value)) {
      yield* leavesOf(child, /^\d+$/.test(key) ? path : [...path, key]);
    }
  }
}
