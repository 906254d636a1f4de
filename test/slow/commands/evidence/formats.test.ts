import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { beforeAll, describe, expect, test } from "vitest";
import { HOSTILE, scene } from "../../../commands/evidence/scene.ts";

let site: Awaited<ReturnType<typeof scene>>;
beforeAll(async () => {
  site = await scene();
  const hostile = [1, 2, 3].map((index) => `user${index}@example.test`);
  await site.change("contain", ...hostile, "user0@example.test", "--app", "portal", "--reason", HOSTILE.escapes);
}, 120_000);

describe.each([["audit"], ["report", "last"]])("%s", (...command) => {
  const printed = async (format: string) => {
    const { stdout } = await site.text(...command, "--format", format);
    expect(stdout.replaceAll(/\r?\n/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
    for (const secret of Object.values(site.apps).flatMap(({ secrets }) => secrets))
      expect(stdout).not.toContain(secret);
    return stdout;
  };

  test("a table shows escapes as text", async () => {
    expect(await printed("table")).toContain("\\u001b[2J");
  });

  test("JSON gives every name back as it is", async () => {
    const texts = new Set();
    JSON.parse(await printed("json"), (_key, value) => texts.add(value) && value);
    expect(Object.values(HOSTILE).filter((name) => !texts.has(name))).toEqual([]);
  });

  test("no CSV cell is a formula, whichever separator the spreadsheet expects", async () => {
    const text = await printed("csv");
    const { data, errors } = Papa.parse(text, { header: true, skipEmptyLines: true });
    expect(errors).toEqual([]);
    expect(data.map(({ account }) => account)).toContain(`'=HYPERLINK("x");'=1+1`);
    expect(text.split(/[,;\n]/).filter((cell) => /^["\s]*[=+@-]/.test(cell))).toEqual([]);
  });

  test("Markdown has no markup of the user's", async () => {
    const text = await printed("markdown");
    expect(text).toContain("a\\|b \\`c\\` \\[d\\](e) \\*f\\*");
    expect(text).not.toContain("<");
  });

  test("HTML has no markup of the user's, and a file's extension chooses it", async () => {
    expect(await printed("html")).not.toMatch(/<img|<script/);
    const { stdout } = await site.run(...command, "--output", "page.html");
    expect(JSON.parse(stdout).command).toBe(command[0]);
    expect(readFileSync(join(site.root, "page.html"), "utf8")).toMatch(/^<!doctype html>/);
    expect((await site.text(...command, "--output", "nowhere/page.html")).status).toBe(2);
  });
});
