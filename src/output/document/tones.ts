// The terminal's colour for each tone of a document.
import { colour } from "../colour.ts";
import type { Tone } from "./model.ts";

/** A tone on a terminal. */
export function inTone(tone: Tone, text: string): string {
  const { green, yellow, red, magenta, cyan, dim } = colour;
  const paints = {
    good: green,
    waiting: yellow,
    bad: red,
    worst: red.inverse,
    unknown: magenta,
    mild: cyan,
    quiet: dim,
  };
  return paints[tone].bold(text);
}
