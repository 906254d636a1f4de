// What the modes of files and folders allow: to this user, who has to edit them, and to the host's other users.
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { OpenToOthers } from "../model/app.ts";
import { StoreError } from "../model/errors.ts";
import { quoted } from "../model/shell.ts";

const STICKY = 0o1000;
export const OTHERS_MAY_READ = 0o004;

export function mayWrite(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** A file is replaced through its folder, and SQLite keeps its own journal there. */
export function checkFolderOf(path: string): void {
  if (!existsSync(path)) return;
  const folder = statSync(path).isDirectory() ? path : dirname(path);
  if (!mayWrite(folder)) throw new StoreError(`${folder} is read-only for this user`);
}

export function checkReplaceable(path: string): void {
  checkFolderOf(path);
  if (!isOwnerOrRoot(path)) throw new StoreError(`only root or its owner can replace ${path} and keep its owner`);
}

export function mayDeleteAll(files: Iterable<string>): boolean {
  const onlyOwnIn = new Map<string, boolean>();
  for (const file of files) {
    const folder = dirname(file);
    if (!onlyOwnIn.has(folder)) {
      if (!mayWrite(folder)) return false;
      onlyOwnIn.set(folder, (statSync(folder).mode & STICKY) !== 0 && !isOwnerOrRoot(folder));
    }
    if (onlyOwnIn.get(folder) && !isOwnerOrRoot(file)) return false;
  }
  return true;
}

function isOwnerOrRoot(path: string): boolean {
  return [0, statSync(path, { throwIfNoEntry: false })?.uid ?? process.geteuid?.()].includes(process.geteuid?.() ?? 0);
}

/** Of a folder, `readable` entries are open to others. Of a file, all or none are. */
export function openToOthers(link: string, entries: number, readable: number): OpenToOthers {
  const place = realpathSync(link);
  const stats = statSync(place);
  if (stats.isDirectory()) {
    const fix = `find ${quoted(place)} -type f -exec chmod o-rwx {} +`;
    return { place, count: readable, barrier: barrierTo(place), fix };
  }
  const count = stats.mode & OTHERS_MAY_READ ? entries : 0;
  return { place, count, barrier: barrierTo(dirname(place)), fix: `chmod o-rwx ${quoted(place)}` };
}

/** The nearest folder on the way that others may not enter. */
function barrierTo(folder: string): string | undefined {
  if ((statSync(folder).mode & 0o001) === 0) return folder;
  return dirname(folder) === folder ? undefined : barrierTo(dirname(folder));
}
