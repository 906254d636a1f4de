import { encode } from "@msgpack/msgpack";
import { expect, test } from "vitest";
import { decoder } from "../../src/codecs/formats.ts";
import { DecodeError } from "../../src/codecs/value.ts";

const decode = decoder("msgpack");
const SIZES = [0, 15, 16, 31, 32, 255, 256, 65_535, 65_536];
const packed = (value) => Buffer.from(encode(value, { useBigInt64: true }));

test("every type and width reads as another library wrote it", () => {
  const session = {
    _user_id: "2",
    plain: [null, true, false, 0.5, "Grüße", 2n ** 64n - 1n, -(2n ** 63n)],
    numbers: [...SIZES, 127, 128, 129, 32_769, 2 ** 31].flatMap((size) => [size, -1 - size]),
    texts: SIZES.map((size) => "x".repeat(size)),
    lists: SIZES.map((size) => Array(size).fill(1)),
    maps: SIZES.map((size) => Object.fromEntries(Array.from({ length: size }, (_, key) => [key, 1]))),
  };
  expect(decode(packed(session))).toEqual(session);
  const times = [new Date(0), new Date(1), new Date(-1)];
  expect(decode(packed([Buffer.from("raw"), ...times, 7]))).toEqual(["raw", null, null, null, 7]);
});

test.each([
  ["cut short", packed({ _user_id: "2" }).subarray(0, -1)],
  ["followed by more", Buffer.from("8000", "hex")],
  ["made of lists that claim four billion items", Buffer.from("ddffffffff".repeat(100_000), "hex")],
])("an entry that is %s is refused", (_, bytes) => {
  expect(() => decode(bytes)).toThrow(DecodeError);
});
