// Colour, where the stream takes it.
import chalk, { Chalk, type ChalkInstance } from "chalk";
import type { Verdict } from "../model/result.ts";

/** chalk looks at the terminal and at FORCE_COLOR, but not at NO_COLOR. */
export const colour: ChalkInstance = process.env.NO_COLOR ? new Chalk({ level: 0 }) : chalk;

export function inColourOf(verdict: Verdict, text: string): string {
  return { closed: colour.green, closing: colour.yellow, open: colour.red, unknown: colour.magenta }[verdict].bold(
    text,
  );
}
