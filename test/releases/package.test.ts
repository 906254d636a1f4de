import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("users install only the native driver, and get the notice of each bundled library", () => {
  expect(Object.keys(JSON.parse(read("package.json")).dependencies)).toEqual(["better-sqlite3"]);
  const notices = read("dist/THIRD-PARTY-NOTICES.txt").split(`\n${"-".repeat(80)}\n\n`);
  expect(notices.map((notice) => notice.split(" ")[0])).toEqual(
    expect.arrayContaining(["commander", "pg", "minizlib"]),
  );
  expect(notices.filter((notice) => !/copyright|licen[cs]e/i.test(notice.replace(/.*/, "")))).toEqual([]);
});
