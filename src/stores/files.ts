// Folders and files as stores: reading them safely, replacing one in a single step, and their clock.

import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Reading, Store } from "../model/app.ts";
import { codeOf, StoreError } from "../model/errors.ts";
import { openToOthers } from "./permissions.ts";

/** A folder or a file. */
export interface FileStore extends Store {
  readonly path: string;
}

export function fileStore(path: string): FileStore {
  return {
    name: path,
    path,
    transaction: (work) => work(),
    openToOthers: (...counts) => openToOthers(path, ...counts),
  };
}

/** A folder may be on a file server, which dates its files by its own clock. */
export function folderStore(path: string): FileStore {
  return { ...fileStore(path), readTime: async () => [fileSystemTime(path)] };
}

function fileSystemTime(folder: string): Reading {
  try {
    const time = stampIn(folder);
    // Some file systems keep whole seconds. The others take the time of the kernel's last tick.
    return { time, resolution: time % 1000 === 0 ? 2000 : 10 };
  } catch (error) {
    throw new StoreError(`cannot create a file in ${folder} to read its clock: ${causeOf(error)}`);
  }
}

/** The time that the file system puts on a change made now. */
function stampIn(folder: string): number {
  const path = join(folder, `.sessctl-clock-${randomUUID()}`);
  try {
    const descriptor = fs.openSync(path, "wx", 0o600);
    fs.unlinkSync(path);
    const time = fs.fstatSync(descriptor).mtimeMs;
    fs.closeSync(descriptor);
    return time;
  } catch (error) {
    if (codeOf(error) !== "ENOSPC" && codeOf(error) !== "EDQUOT") throw error;
    // A full disk is when purge is needed most. This changes neither owner nor group, but dates the folder.
    fs.chownSync(folder, -1, -1);
    return fs.statSync(folder).ctimeMs;
  }
}

/** Makes the folder for the journal or a password, closed to other users. sessctl's own is kept out of git too. */
export function createPrivateFolder(path: string): void {
  const isNew = fs.mkdirSync(path, { recursive: true, mode: 0o700 }) !== undefined;
  const ignore = join(path, ".gitignore");
  if ((isNew || basename(path) === ".sessctl") && !fs.existsSync(ignore))
    fs.writeFileSync(ignore, "*\n", { mode: 0o600 });
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "it does not exist",
  EACCES: "permission denied",
  EPERM: "permission denied",
  ENOTDIR: "it is not a folder",
  EISDIR: "it is a folder",
  ELOOP: "it is a symbolic link",
  ENXIO: "it is not a regular file",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
};

/** Node's own message has the path in it, and a session file's name is a secret. */
export function causeOf(error: unknown): string {
  const code = codeOf(error);
  if (code === undefined) throw error;
  return CAUSES[code] ?? code;
}

export interface FileContent {
  readonly stats: fs.Stats;
  /** Missing when it is not a regular file or is larger than the limit. */
  readonly bytes?: Buffer;
}

/** Safe in a folder that anybody can write to: it follows no link and waits on no FIFO. */
export function readRegularFile(path: string | Buffer, mostBytes: number): FileContent {
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    return contentOf(descriptor, mostBytes);
  } finally {
    fs.closeSync(descriptor);
  }
}

function contentOf(descriptor: number, mostBytes: number): FileContent {
  const stats = fs.fstatSync(descriptor);
  if (!stats.isFile() || stats.size > mostBytes) return { stats };
  const bytes = Buffer.allocUnsafe(stats.size);
  return { stats, bytes: bytes.subarray(0, fs.readSync(descriptor, bytes, 0, stats.size, 0)) };
}

/**
 * Replaces a file in one step, with its owner and mode. `edit` gives undefined to leave it as it is.
 * A write by the app meanwhile is never lost: the edit is made again on what the app wrote.
 */
export function replaceFile(link: string, mostBytes: number, edit: (bytes: Buffer) => Buffer | undefined): void {
  const path = fs.realpathSync(link);
  const temporary = join(dirname(path), `.${basename(path)}.sessctl-${process.pid}`);
  removeLeftovers(path);
  const old = fs.openSync(path, "r");
  try {
    let { stats, bytes: before } = contentOf(old, mostBytes);
    let inPlace = before;
    for (let rescue = false; before; rescue = true) {
      const after = edit(before) ?? (rescue ? before : undefined);
      if (!after) return;
      writeLike(temporary, after, stats);
      const now = readRegularFile(path, mostBytes);
      if (!inPlace || !now.bytes?.equals(inPlace)) break;
      fs.renameSync(temporary, path);
      syncFolder(dirname(path));
      // A write that began before the rename went into the old file, which is still open here.
      const late = contentOf(old, mostBytes).bytes;
      if (late?.equals(before)) return;
      before = late;
      inPlace = after;
    }
    throw new StoreError(`${link} was written by the app during the edit`, { transient: true });
  } finally {
    fs.closeSync(old);
    fs.rmSync(temporary, { force: true });
  }
}

function writeLike(path: string, bytes: Buffer, model: fs.Stats): void {
  const descriptor = fs.openSync(path, "wx", 0o600);
  try {
    fs.writeFileSync(descriptor, bytes);
    fs.fchownSync(descriptor, model.uid, model.gid);
    fs.fchmodSync(descriptor, model.mode & 0o7777);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function syncFolder(path: string): void {
  const descriptor = fs.openSync(path, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A killed run leaves its temporary file, with everybody's sessions in it. */
function removeLeftovers(path: string): void {
  const prefix = `.${basename(path)}.sessctl-`;
  for (const name of fs.readdirSync(dirname(path))) {
    const pid = name.startsWith(prefix) ? Number(name.slice(prefix.length)) : 0;
    if (pid > 0 && (pid === process.pid || !isRunning(pid))) fs.rmSync(join(dirname(path), name), { force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
