// The logins with which the config's apps and the journal reach their servers. Closing one would take that app down.
import { unescape as unescapeUrl } from "node:querystring";
import * as z from "zod";
import type { LoginInUse } from "../sources/site.ts";
import type { Config } from "./config.ts";
import { expand } from "./expand.ts";

const SCHEME = /^\s*([a-z]+)[a-z+]*:\/\//i;
const USER = /^[^/]*\/\/([^:/?#@]+)[^/?#]*@|[?&]user=([^&#]+)/;

/** Every app counts, whether or not this command opens it. */
export function loginsInUse({ file, journal }: Config): LoginInUse[] {
  const apps = Object.entries(file.read(["apps"], z.record(z.string(), z.unknown()), "all"));
  const places = [
    ...apps.map(([name, entry]) => [`the app ${name}`, entry] as const),
    ["the journal", journal] as const,
  ];
  return places.flatMap(([by, entry]) =>
    textsIn(entry).flatMap((text) => {
      const url = expandedIfPossible(text, file.folder);
      const scheme = SCHEME.exec(url)?.[1]?.toLowerCase();
      const [, before, option] = USER.exec(url) ?? [];
      const user = before ?? option;
      return scheme && user ? { scheme, user: unescapeUrl(user), by } : [];
    }),
  );
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** A URL whose password is not at hand still shows its user. */
function expandedIfPossible(text: string, folder: string): string {
  try {
    return String(expand(text, [], folder));
  } catch {
    return text;
  }
}
