// Small helpers for text: escaping, counting and joining.
import { quoted } from "../model/shell.ts";
import { formatDuration } from "../model/time.ts";

/** Control characters, and those that reorder or break a line. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069]/gu;

const UNSAFE_IN_LINES = new RegExp(`(?!\\n)${UNSAFE.source}`, "gu");

/** Text from an app, a file or a user, made safe for a terminal. */
export function plain(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** As `plain`, for a message of sessctl's own that may have several lines. */
export function plainLines(text: string): string {
  return text.replace(UNSAFE_IN_LINES, plain);
}

/** One word of a command that is shown for pasting into a shell. */
export function shellWord(word: string): string {
  return plain(quoted(word));
}

/** JSON that is also safe to look at in a terminal. */
export function json(value: unknown, indent?: number): string {
  return plainLines(JSON.stringify(value, undefined, indent));
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString("en-US")} ${amount === 1 ? noun : plural}`;
}

/** As in "a, b, c and 4 more". */
export function firstOf(names: readonly string[], most: number): string {
  const shown = names.length > most + 1 ? names.slice(0, most) : names;
  return `${shown.join(", ")}${shown === names ? "" : ` and ${(names.length - most).toLocaleString("en-US")} more`}`;
}

/** An ISO time, to the second. */
export function moment(time: string): string {
  return `${time.replace("T", " ").replace(/\.\d+Z$/, "")} UTC`;
}

/** For a column whose zone is stated elsewhere. */
export function utc(time: string | undefined): string {
  return time ? moment(time).replace(" UTC", "") : "";
}

/** "in 29d 23h" or "5m ago". */
export function relative(time: string, now: number): string {
  const ahead = Date.parse(time) - now;
  if (Math.abs(ahead) < 1000) return "now";
  return ahead > 0 ? `in ${formatDuration(ahead)}` : `${formatDuration(ahead)} ago`;
}

/** Joins the blocks that are not empty, with a blank line between two. */
export function blocks(...parts: readonly (string | readonly string[] | undefined)[]): string {
  return parts
    .map((part) => (typeof part === "object" ? part.join("\n") : part))
    .filter(Boolean)
    .join("\n\n");
}
