// Reads a text file of limited size.
import { readFileSync, statSync } from "node:fs";
import { codeOf, Refusal } from "../model/errors.ts";
import { causeOf } from "./files.ts";

export const MOST_TEXT_BYTES = 1024 * 1024;

/** A config, a file that it refers to, or an app's settings. Every line ends in a plain line feed. */
export function readText(path: string): string {
  try {
    const stats = statSync(path);
    if (stats.size > MOST_TEXT_BYTES || stats.isCharacterDevice())
      throw new Refusal(`${path} is larger than the limit of 1 MiB`);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)).replace(/\r\n?/g, "\n");
  } catch (error) {
    if (codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA") throw new Refusal(`${path} is not UTF-8 text`);
    throw new Refusal(`cannot read ${path}: ${causeOf(error)}`);
  }
}
