// Creates the journal's files and folders so that only their owner can read them.
import { statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, Refusal } from "../model/errors.ts";
import type { Secret } from "../model/secret.ts";
import { createPrivateFolder } from "../stores/files.ts";
import { createKey, newKey, readKey } from "./key.ts";

/** A first run that was killed may leave an empty file. */
export function hasContent(path: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > 0;
}

/** Never opens a file that exists: closing it would drop the locks that SQLite holds on it in this process. */
export function createPrivateFile(path: string): void {
  createPrivateFolder(dirname(path));
  try {
    writeFileSync(path, "", { mode: 0o600, flag: "wx" });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

export function keyPathOf(journal: string): string {
  return join(dirname(journal), "key");
}

/** The key in the file beside the journal, made if both are new. */
export function keyBeside(journal: string, mode: "read" | "write"): Secret {
  const path = keyPathOf(journal);
  // In this order, because a first run in another process makes the key before the journal.
  const inUse = hasContent(journal);
  const key = readKey(path);
  if (key) return key;
  if (inUse) {
    throw new Refusal(
      `the journal ${journal} exists, but its key ${path} is missing. Put the key back: ` +
        "under a new one, no revoked credential would be recognised and the audit log could not be verified",
    );
  }
  try {
    createPrivateFolder(dirname(path));
    return createKey(path);
  } catch (error) {
    if (mode === "write") throw error;
    return newKey();
  }
}
