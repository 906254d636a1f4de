import { expect, test } from "vitest";
import { diskMaps } from "../../src/stores/disk-map.ts";

test("a map that outgrows the cache gives every value once, in the order of the keys", async () => {
  const newMap = await diskMaps();
  const [map, other] = [newMap(), newMap()];
  const keys = Array.from({ length: 3001 }, (_, n) => `${(n * 7) % 3001}\0'; --é`);
  for (const key of keys) map.set(key, { key, filler: "x".repeat(2000) });
  map.set(keys[5], { key: keys[5] });
  other.set(keys[6], "other");

  expect(map.length).toBe(3001);
  expect(Array.from(map, ({ key }) => key)).toEqual(keys.toSorted());
  expect(map.get(keys[5])).toEqual({ key: keys[5] });
  expect(map.get("0")).toBeUndefined();
  expect(JSON.stringify({ other })).toBe('{"other":["other"]}');
});
