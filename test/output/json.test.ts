import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonPieces } from "../../src/output/document/json.ts";
import { json } from "../../src/output/text.ts";

test("JSON in pieces is the same text as JSON in one", () => {
  const values = fc.dictionary(fc.string(), fc.option(fc.jsonValue({ maxDepth: 6 }), { nil: undefined }));
  const long = { list: Array.from({ length: 20_000 }, (_, index) => ({ index })) };
  fc.assert(
    fc.property(values, (value) => {
      expect([...jsonPieces(value)].join("")).toBe(`${json(value, 2)}\n`);
    }),
    { seed: 1, examples: [[long]] },
  );
  expect([...jsonPieces(long)].length).toBeGreaterThan(1);
});

test("a list that is not an array is written as one", () => {
  const text = [...jsonPieces({ some: new Set([{ a: 1 }, 2]), none: new Set() })].join("");
  expect(text).toBe(`${json({ some: [{ a: 1 }, 2], none: [] }, 2)}\n`);
});
