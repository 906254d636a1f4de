// Replaces the config's references to variables and files.
import { resolve } from "node:path";
import { messageOf } from "../model/errors.ts";
import { readText } from "../stores/text.ts";

export type KeyPath = readonly PropertyKey[];

/** A reference that cannot be followed, at a place in the config. */
export class ReferenceProblem extends Error {
  constructor(
    readonly path: KeyPath,
    message: string,
  ) {
    super(message);
  }
}

const REFERENCE = /\$\{(?:file:([^}]+)|(\w+))\}/g;
/** Arguments can be read by every user of the host, so no secret is put in them. */
const NOT_EXPANDED = new Set<PropertyKey>(["stop", "start"]);

/** Replaces `${VARIABLE}` and `${file:PATH}` in every text under a value. Keys in `skip` are left as they are. */
export function expand(value: unknown, path: KeyPath, folder: string, skip: readonly string[] = []): unknown {
  if (typeof value === "string") return expandText(value, path, folder);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    return NOT_EXPANDED.has(path.at(-1) ?? "") || path.at(-2) === "after"
      ? value
      : value.map((item, index) => expand(item, [...path, index], folder));
  }
  const entries = Object.entries(value);
  return Object.fromEntries(
    entries.map(([key, item]) => [key, skip.includes(key) ? item : expand(item, [...path, key], folder)]),
  );
}

function expandText(text: string, path: KeyPath, folder: string): string {
  return text.replace(REFERENCE, (_whole, file: string | undefined, variable: string, offset: number) => {
    const value = file === undefined ? process.env[variable] : readValue(resolve(folder, file), path);
    if (value === undefined) throw new ReferenceProblem(path, `the environment variable ${variable} is not set`);
    // As a URL's user or password it may hold any character.
    const isUserInfo =
      /^[\w+]+:\/\/[^/@]*$/.test(text.slice(0, offset).replace(REFERENCE, "")) && text.includes("@", offset);
    return isUserInfo ? encodeURIComponent(value) : value;
  });
}

function readValue(file: string, path: KeyPath): string {
  try {
    return readText(file).trim();
  } catch (error) {
    throw new ReferenceProblem(path, messageOf(error));
  }
}
