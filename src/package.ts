// Where the package's own files are. This module is one folder down, both in src/ and in dist/.
import { resolve } from "node:path";

export function packagePath(path: string): string {
  return resolve(import.meta.dirname, "..", path);
}

/** For running another sessctl command, which needs a process of its own. */
export const sessctlScript = packagePath("bin/sessctl.js");
