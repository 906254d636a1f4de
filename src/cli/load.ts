// Loads the built program. Compiling it is a third of the time until an account is locked, so the build keeps V8's code.
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";
import { packagePath } from "../package.ts";

type Program = typeof import("./parse.ts");

const FILE = packagePath("dist/program.cjs");
/** Compiled code is safe only in the Node that made it, which V8 does not fully check. */
const CACHE = packagePath(`dist/program-${process.version}-${process.arch}-${statSync(process.execPath).size}.cache`);
const requireBeside = createRequire(FILE);

/** `saveCache` keeps the code of every function that has run by then. Only the build calls it. */
export function loadProgram(): Program & { saveCache(): void } {
  const script = new Script(`(function (module, require, __dirname, __filename) {${readFileSync(FILE, "utf8")}\n})`, {
    filename: FILE,
    cachedData: existsSync(CACHE) ? readFileSync(CACHE) : undefined,
  });
  const loaded = { exports: {} as Program };
  script.runInThisContext()(loaded, requireBeside, dirname(FILE), FILE);
  return { ...loaded.exports, saveCache: () => writeFileSync(CACHE, script.createCachedData()) };
}

/** Slower, but stack traces name the lines of the source. */
export function loadProgramToDebug(): Program {
  process.setSourceMapsEnabled(true);
  return requireBeside(FILE);
}
