import { realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { quoted } from "../../model/shell.ts";
import type { Census } from "./census.ts";
import type { Draft } from "./result.ts";

/** Sessions in files that every local user has the right to read: a folder's, one JSON file or an SQLite database. */
export function permissionDrafts({ source, entries, readable }: Census): Draft[] {
  const { kind, name, store } = source;
  if (kind !== "session" || entries === 0 || !("path" in store) || typeof store.path !== "string") return [];
  const path = realpathSync(store.path);
  const stats = statSync(path);
  const isFolder = stats.isDirectory();
  const count = isFolder ? readable : stats.mode & 0o004 ? entries : 0;
  if (count === 0) return [];
  const barrier = barrierTo(isFolder ? path : dirname(path));
  const what = `${count.toLocaleString("en-US")} ${count === 1 ? "session" : "sessions"} in ${path}`;
  return [
    {
      code: "world-readable",
      about: name,
      severity: barrier ? "low" : "high",
      summary: barrier
        ? `Only the mode of ${barrier} keeps local users from reading ${what}.`
        : `Any local user can read ${what}.`,
      remedy: "Check that the app runs as the owner or the group, take away the right of others, and set its umask.",
      fix: isFolder ? `find ${quoted(path)} -type f -exec chmod o-rwx {} +` : `chmod o-rwx ${quoted(path)}`,
      count,
    },
  ];
}

/** The nearest folder on the way that others may not enter. */
function barrierTo(folder: string): string | undefined {
  if ((statSync(folder).mode & 0o001) === 0) return folder;
  return dirname(folder) === folder ? undefined : barrierTo(dirname(folder));
}
