import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { execa, type Options } from "execa";
import { outputChecker } from "./schema.ts";
import { runWarm } from "./warm.ts";

export const bin = fileURLToPath(new URL("../../bin/sessctl.js", import.meta.url));

let check: ReturnType<typeof outputChecker>;

function valid(output) {
  check ??= outputChecker(JSON.parse(readFileSync(new URL("../../docs/output.schema.json", import.meta.url), "utf8")));
  const problems = check(output);
  if (problems.length > 0) throw new Error(`${output.command} breaks docs/output.schema.json: ${problems.join("; ")}`);
  return output;
}

let alwaysFresh = false;

/** For a file whose commands race each other, and so must take equally long to start. */
export function useFreshProcesses() {
  alwaysFresh = true;
}

function run(args: string[], options: Options) {
  const { cwd = process.cwd(), env = {}, ...rest } = options;
  const needsOwnProcess = alwaysFresh || "NODE_OPTIONS" in env || Object.keys(rest).length > 0;
  if (needsOwnProcess) return execa(process.execPath, [bin, ...args], { reject: false, ...options });
  return runWarm(args, String(cwd), { ...process.env, ...env });
}

/** Runs the built command with no terminal. `json` is its stdout, parsed and checked against the published schema. */
export async function sessctl(args: string[], options: Pick<Options, "cwd" | "env" | "input" | "uid" | "gid"> = {}) {
  const { exitCode, stdout, stderr } = await run(args, options);
  return {
    status: exitCode,
    stdout,
    stderr,
    output: `${stdout}\n${stderr}`,
    get json() {
      return valid(JSON.parse(stdout));
    },
  };
}
