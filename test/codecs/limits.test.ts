import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { decoder, formats } from "../../src/codecs/formats.ts";
import { inflate } from "../../src/codecs/inflate.ts";
import { DecodeError, limits } from "../../src/codecs/value.ts";
import { django } from "./values.ts";

const bytes = (...parts) => Buffer.from(parts.join(""), "latin1");
const pickle = (...parts) => bytes("\x80\x04", ...parts, ".");
const uint32 = (number) => String.fromCharCode(...Buffer.from(Uint32Array.of(number).buffer));
const bomb = deflateSync(Buffer.alloc(limits.inflatedBytes + 1, " "), { level: 9 });
const many = limits.nodes + 1;

/** Each array holds the one before it twice. */
const phpDoubling = Array.from({ length: 40 }, (_, n) => `v${n}|a:2:{i:0;R:${n + 1};i:1;R:${n + 1};}`).join("");
/** Type 64 is a map from text to type 65, which is a list of itself. */
const gobTypes =
  "\x08\x7f\x04\x02\x0c\x01\xff\x82\0\0" + "\x08\xff\x81\x02\x02\xff\x82\0\0" + "\x01\xff\x80\0\x01\x01k";
const longText = `X${uint32(1e6)}${"a".repeat(1e6)}\x94`;

test.each([
  ["inflation", "django", django(bomb), "expands to more than 16 MiB"],
  ["inflation", "pickle", bomb, "expands to more than 16 MiB"],
  ["nesting", "json", "[".repeat(5000) + "]".repeat(5000), "levels deep"],
  ["unfinished nesting", "json", "[".repeat(1e6), "levels deep"],
  ["nesting", "php", `a|${"a:1:{i:0;".repeat(1e5)}`, "levels deep"],
  ["nested objects", "php", `a|${'O:1:"A":1:{i:0;'.repeat(1e5)}`, "levels deep"],
  ["nesting", "pickle", pickle("N", "\x85".repeat(1e5)), "levels deep"],
  ["nesting", "gob", bytes(gobTypes, "\x01".repeat(1e5)), "levels deep"],
  ["many values", "json", `[${"0,".repeat(many)}0]`, "500000 values"],
  ["many values", "php", "a|N;".repeat(many), "500000 values"],
  ["many values", "pickle", pickle("]".repeat(many)), "500000 values"],
  ["many values", "gob", bytes(gobTypes, "\xfd\x0f\0\0", "\0".repeat(0x0f0000)), "500000 values"],
  ["references that double", "php", `first|N;${phpDoubling}`, "500000 values"],
  ["references that double", "pickle", pickle("N", "q\0h\0\x86".repeat(40)), "500000 values"],
  [
    "references to a long text",
    "php",
    `a|s:1000000:"${"a".repeat(1e6)}";${[..."bcdefghijklmnopqrst"].join("|R:1;")}|N;`,
    "expands",
  ],
  ["a class name that doubles", "pickle", pickle("\x8c\x01a", "q\0h\0\x93".repeat(40)), "name is too long"],
  [
    "a long text encoded many times",
    "pickle",
    pickle(longText, "c_codecs\nencode\n\x94(", "h\x01h\0\x85R".repeat(1e4), "t"),
    "expands",
  ],
  [
    "a long integer as many keys",
    "pickle",
    pickle(`\x8b${uint32(1700)}${"a".repeat(1700)}\x94}(`, "h\0N".repeat(2e5), "u"),
    "expands",
  ],
  ["a long integer", "json", `[${"9".repeat(1e6)}]`, "4300 digits"],
  ["a long integer", "php", `a|i:${"9".repeat(1e6)};`, "4300 digits"],
  ["a long integer", "pickle", pickle(`\x8b${uint32(1e6)}${"a".repeat(1e6)}`), "4300 digits"],
  ["a count with nothing behind it", "php", "a|a:4000000000:{", "cut short"],
  ["a length with nothing behind it", "pickle", pickle("\x8d", "\xff".repeat(8)), "cut short"],
  ["a reference to nothing", "php", "a|R:7;", "points at nothing"],
  ["a reference past data of unknown form", "php", 'a|C:1:"A":6:{x:i:0;}b|i:21;c|R:2;', "format of its own"],
])("%s in %s is refused", (_what, format, input, message) => {
  const decode = () => decoder(format)(input);
  expect(decode).toThrow(DecodeError);
  expect(decode).toThrow(message);
});

test.each(formats)("an oversized %s entry is refused", (format) => {
  expect(() => decoder(format)(Buffer.alloc(limits.entryBytes + 1))).toThrow("larger than 16 MiB");
});

test("nesting up to the limit is read", () => {
  const nested = "[".repeat(limits.depth) + "]".repeat(limits.depth);
  const php = `${"a:1:{i:0;".repeat(limits.depth - 1)}a:0:{}${"}".repeat(limits.depth - 1)}`;
  expect(JSON.stringify(decoder("json")(nested))).toBe(nested);
  expect(JSON.stringify(decoder("php-serialize")(php))).toBe(nested);
});

test("a reference loop does not hide the owner", () => {
  expect(decoder("php")("loop|a:1:{i:0;R:1;}user_id|i:2;")).toEqual({ loop: [null], user_id: 2 });
});

test("damaged compressed entries hold on to little memory while a page of them is read", () => {
  const [decode, cut] = [decoder("django"), django(deflateSync('{"_auth_user_id":"2"}').subarray(0, 12))];
  const before = process.memoryUsage().arrayBuffers;
  for (let n = 0; n < 4096; n++) expect(() => decode(cut)).toThrow("cut short");
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(4096 * 1024);
});

test("the reused inflater keeps inputs apart, after a damaged or a long one too", () => {
  const whole = deflateSync("a session");
  const long = Array.from({ length: 5000 }, (_, n) => n % 97).join("a long session");
  expect(String(inflate(whole))).toBe("a session");
  expect(() => inflate(whole.subarray(0, -3))).toThrow(DecodeError);
  const inputs = [whole, deflateSync(long), whole, deflateSync(long)];
  expect(inputs.map(inflate).map(String)).toEqual(["a session", long, "a session", long]);
});
