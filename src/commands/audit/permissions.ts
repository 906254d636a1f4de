// The finding about sessions that every local user has the right to read.
import type { Census } from "./census.ts";
import type { Draft } from "./result.ts";

export function permissionDrafts({ source, entries, readable }: Census): Draft[] {
  const open = source.kind === "session" && entries > 0 ? source.store.openToOthers?.(entries, readable) : undefined;
  if (!open?.count) return [];
  const { count, place, barrier, fix } = open;
  const what = `${count.toLocaleString("en-US")} ${count === 1 ? "session" : "sessions"} in ${place}`;
  return [
    {
      code: "world-readable",
      about: source.name,
      severity: barrier ? "low" : "high",
      summary: barrier
        ? `Only the mode of ${barrier} keeps local users from reading ${what}.`
        : `Any local user can read ${what}.`,
      remedy: "Check that the app runs as the owner or the group, take away the right of others, and set its umask.",
      fix,
      count,
    },
  ];
}
