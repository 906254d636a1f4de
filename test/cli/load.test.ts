import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { bin } from "../support/cli.ts";
import { tempFolder } from "../support/process.ts";

function installed() {
  const root = tempFolder("installed");
  for (const part of ["bin", "dist"]) cpSync(join(dirname(bin), "..", part), join(root, part), { recursive: true });
  const cache = readdirSync(join(root, "dist")).find((name) => name.endsWith(".cache"));
  const run = (args, nodeOptions = []) => execaNode(join(root, "bin/sessctl.js"), args, { nodeOptions, reject: false });
  return { root, cache: join(root, "dist", cache), run };
}

test("V8 accepts the code that the build has compiled", async () => {
  const { root, run } = installed();
  const spy = `const vm = require("node:vm");
    vm.Script = class extends vm.Script {
      constructor(...args) { super(...args); console.error("rejected:", this.cachedDataRejected); }
    };`;
  writeFileSync(join(root, "spy.cjs"), spy);
  expect((await run(["--help"], ["--require", join(root, "spy.cjs")])).stderr).toBe("rejected: false");
});

test("the program runs the same with that code cut short or missing, and writes none of its own", async () => {
  const { root, cache, run } = installed();
  const { stdout } = await run(["offboard", "--help"]);
  expect(stdout).toContain("close every way in");
  writeFileSync(cache, "cut");
  expect(await run(["offboard", "--help"])).toMatchObject({ exitCode: 0, stdout });
  rmSync(cache);
  const files = readdirSync(join(root, "dist"));
  expect(await run(["offboard", "--help"])).toMatchObject({ exitCode: 0, stdout });
  expect(readdirSync(join(root, "dist"))).toEqual(files);
});

test("work that never ends and waits for nothing exits 3, and not 0", async () => {
  const { root, cache, run } = installed();
  rmSync(cache);
  writeFileSync(join(root, "dist/program.cjs"), "module.exports.parseAndRun = () => new Promise(() => {});");
  expect((await run(["offboard", "alice"])).exitCode).toBe(3);
});
