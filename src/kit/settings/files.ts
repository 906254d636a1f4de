// Finds the files that an app keeps its settings in.
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { codeOf, Refusal } from "../../model/errors.ts";
import { readText } from "../../stores/text.ts";

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch (error) {
    if (codeOf(error) === "EACCES") throw new Refusal(`cannot read ${path}; run sessctl as root or as the app's user`);
    return false;
  }
}

/** The first of these paths, relative to the folder, that is a file. */
export function firstFile(folder: string, ...paths: string[]): string | undefined {
  return paths.map((path) => resolve(folder, path)).find(isFile);
}

/** A folder itself, or the one that a file is in. */
export function folderOf(place: string): string {
  return isFile(place) ? dirname(place) : place;
}

/**
 * A file that `settingsFile` loads, such as one with a password. Undefined unless the two have one owner, or root wrote
 * the settings: whoever can edit the app must not get sessctl to read another's file for them.
 */
export function readLoaded(path: string, settingsFile: string): string | undefined {
  if (!isFile(path)) return undefined;
  const { uid } = statSync(settingsFile);
  return uid === 0 || uid === statSync(path).uid ? readText(path) : undefined;
}
