// Lists, reads and deletes the files under a folder, without following links.
import {
  type Dir,
  type Dirent,
  lstatSync,
  opendirSync,
  readdirSync,
  realpathSync,
  type Stats,
  unlinkSync,
} from "node:fs";
import { dirname } from "node:path";
import { limits } from "../../codecs/value.ts";
import { codeOf, StoreError } from "../../model/errors.ts";
import { causeOf, type FileContent, readRegularFile } from "../../stores/files.ts";
import { nameOfBytes, rawName } from "../../stores/names.ts";

/** A file or folder under the root. With `failure`, it is a folder that could not be listed. */
export interface Item {
  readonly path: string;
  readonly name: string;
  readonly failure?: string;
}

const DEEPEST = 8;
const GARBLED = "\ufffd";

export function list(folder: string, flat = false): Iterable<Item> {
  try {
    const root = realpathSync(folder);
    return walk(root, openFolder(root), 1, flat);
  } catch (error) {
    throw new StoreError(`cannot list ${folder}: ${causeOf(error)}`);
  }
}

function openFolder(path: string): Dir {
  return opendirSync(rawName(path), { bufferSize: 256 });
}

/** Node garbles a name that is not UTF-8. Only a folder that has one pays for a second listing, as bytes. */
function* entriesOf(parent: string, folder: Dir): Generator<{ name: string; entry: Pick<Dirent, "isDirectory"> }> {
  let hasGarbled = false;
  for (let entry = folder.readSync(); entry; entry = folder.readSync()) {
    if (entry.name.includes(GARBLED)) hasGarbled = true;
    else yield { name: entry.name, entry };
  }
  for (const entry of hasGarbled ? readdirSync(rawName(parent), { encoding: "buffer", withFileTypes: true }) : []) {
    if (entry.name.toString().includes(GARBLED)) yield { name: nameOfBytes(entry.name), entry };
  }
}

function* walk(parent: string, folder: Dir, depth: number, flat = false): Generator<Item> {
  try {
    for (const { name, entry } of entriesOf(parent, folder)) {
      const path = `${parent}/${name}`;
      if (name.startsWith(".") || name === "lost+found") continue;
      if (!entry.isDirectory()) yield { path, name };
      else if (flat) continue;
      else if (depth === DEEPEST) yield { path, name, failure: `folders are nested more than ${DEEPEST} deep` };
      else {
        try {
          yield* walk(path, openFolder(path), depth + 1);
        } catch (error) {
          if (codeOf(error) !== "ENOENT") yield { path, name, failure: `a folder cannot be listed: ${causeOf(error)}` };
        }
      }
    }
  } finally {
    folder.closeSync();
  }
}

/** Undefined if the file has gone meanwhile. */
export function contentOf(path: string): (FileContent & { readonly failure?: string }) | undefined {
  try {
    return readRegularFile(rawName(path), limits.entryBytes);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    try {
      const stats = lstatSync(rawName(path), { throwIfNoEntry: false });
      return stats && { stats, failure: causeOf(error) };
    } catch (second) {
      throw new StoreError(`cannot read the files in a session folder: ${causeOf(second)}`);
    }
  }
}

/** False if it was already gone. */
export function removeFile(root: string, path: string): boolean {
  try {
    const folder = dirname(path);
    // Somebody may have put a link in the place of a folder since the scan.
    const raw = rawName(folder);
    if (folder !== root && !realpathSync.native(raw, "buffer").equals(Buffer.from(raw))) return false;
    unlinkSync(rawName(path));
    return true;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return false;
    throw new StoreError(`cannot delete a file in ${root}: ${causeOf(error)}`);
  }
}

/** Undefined for anything but a regular file. */
export function regularFile(path: string): Stats | undefined {
  try {
    const stats = lstatSync(rawName(path), { throwIfNoEntry: false });
    return stats?.isFile() ? stats : undefined;
  } catch (error) {
    throw new StoreError(`cannot read the files in a session folder: ${causeOf(error)}`);
  }
}
