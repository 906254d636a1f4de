// The probe's checks of session ids.
import { randomInt } from "node:crypto";
import { unescape as percentDecode } from "node:querystring";
import { inflateSync } from "node:zlib";
import { judge, type Outcome, type Outcomes } from "./checks.ts";

const DIGITS = "0123456789";
const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const ALPHABETS = [`${DIGITS}abcdef`, DIGITS + LETTERS].flatMap((lower) => [lower, lower.toUpperCase()]);
const BASE62 = DIGITS + LETTERS + LETTERS.toUpperCase();

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const UUID_RANDOM_BITS = 122;

/** Random ids share a shorter start by chance. */
const FIXED_PREFIX = 4;

/** Judges the ids of several logins of one account. */
export function checkIds(sent: readonly string[], user: string): Outcomes {
  const ids = sent.map((id) => percentDecode(id));
  const bits = capacity(ids);
  return {
    opaque: checkOpaque(ids, user),
    "id-64-bits": judge(bits >= 64, `room for ${bits} bits`),
    "id-128-bits": judge(bits >= 128, `room for ${bits} bits`),
  };
}

/** An id of the same length and alphabet, so that the app cannot refuse it for its shape alone. */
export function inventId(like: string): string {
  const alphabet = alphabetOf(percentDecode(like)) ?? BASE62;
  return like.replace(
    /(%[\da-f]{2})|[a-z\d]/gi,
    (_, kept?: string) => kept ?? alphabet.charAt(randomInt(alphabet.length)),
  );
}

/** An upper bound: a few samples show how much room an id has, not how random it is. */
function capacity(ids: readonly string[]): number {
  const [first = ""] = ids;
  if (ids.every((id) => UUID.test(id))) return UUID_RANDOM_BITS;
  let shared = 0;
  while (shared < first.length && ids.every((id) => id[shared] === first[shared])) shared++;
  const varying = ids.map((id) => id.slice(shared < FIXED_PREFIX ? 0 : shared));
  const alphabet = alphabetOf(varying.join(""));
  const symbols = varying.map((id) => id.replace(alphabet ? /[^a-z\d]/gi : /[^\w+/-]/g, "").length);
  return Math.floor(Math.min(...symbols) * Math.log2(alphabet?.length ?? 64));
}

/** The smallest usual alphabet that has all the text's letters and digits. Undefined when both cases occur. */
function alphabetOf(text: string): string | undefined {
  const symbols = text.match(/[a-z\d]/gi) ?? [];
  return [DIGITS, ...ALPHABETS].find((alphabet) => symbols.every((symbol) => alphabet.includes(symbol)));
}

/** Only what shows in every id counts, since one random id can spell anything. */
function checkOpaque(ids: readonly string[], user: string): Outcome {
  const texts = ids.map(readings);
  const inEvery = (test: (text: string) => boolean): boolean => texts.every((some) => some.some(test));
  if (user.length >= 3 && inEvery((text) => text.toLowerCase().includes(user.toLowerCase()))) {
    return judge(false, "it spells out the account's name");
  }
  // "iv" and "enc" mark the envelope of an encrypted value.
  const readable = inEvery((text) => /^\{\s*"[^"]+"\s*:/.test(text) && !/"(iv|enc)"\s*:/.test(text));
  return judge(!readable, "nothing readable in it", "it carries readable JSON");
}

function readings(id: string): string[] {
  const parts = id.split(/[.:|]/).flatMap((part) => [Buffer.from(part, "base64"), Buffer.from(part, "hex")]);
  return [id, ...parts.map((bytes) => inflated(bytes).toString())];
}

/** Django and Flask compress the data in a signed cookie. */
function inflated(bytes: Buffer): Buffer {
  try {
    return inflateSync(bytes);
  } catch {
    return bytes;
  }
}
