// Where the package's own files are. This module is one folder down, both in src/ and in dist/.
import { fileURLToPath } from "node:url";

export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

/** For running another sessctl command, which needs a process of its own. */
export const sessctlScript = packagePath("bin/sessctl.js");
