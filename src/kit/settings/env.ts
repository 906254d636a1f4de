// Reads a file of environment variables.
import { readText } from "../../stores/text.ts";
import { COMPUTED, concat, type Value } from "./values.ts";

const ENTRY = /^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|([^\n]*))/gms;
const ESCAPE = /\\(["\\$nrtfv])/g;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", f: "\f", v: "\v" };

/**
 * A `.env` file as PHP and Python read it. Node's dotenv cannot stand in: it keeps the backslash of `\"`, and does not
 * tell which values were in single quotes, where a reference to another variable is plain text. `fill`
 * replaces references by other rules than theirs.
 */
export function readEnv(
  file: string,
  comment: RegExp,
  fill?: (text: string, earlier: ReadonlyMap<string, Value>) => Value,
): Map<string, Value> {
  const variables = new Map<string, Value>();
  const expand = (text: string, pattern: RegExp): Value =>
    concat(
      text.split(pattern).map((piece, index) => {
        if (index % 2 === 0) return piece;
        if (piece.startsWith("$")) return variables.get(piece.slice(2, -1)) ?? COMPUTED;
        return ESCAPES[piece.slice(1)] ?? piece.slice(1);
      }),
    );
  const uncommented = (bare: string): string => bare.split(comment)[0]?.trim() ?? "";
  const unescaped = (_all: string, letter: string): string => (letter === "$" ? "$$" : (ESCAPES[letter] ?? letter));
  for (const [, name = "", single, double, bare = ""] of readText(file).matchAll(ENTRY)) {
    if (single !== undefined) variables.set(name, single);
    else if (fill) variables.set(name, fill(double?.replace(ESCAPE, unescaped) ?? uncommented(bare), variables));
    else if (double !== undefined) variables.set(name, expand(double, /(\\["\\$nrtfv]|\$\{[\w.]+\})/));
    else variables.set(name, expand(uncommented(bare), /(\$\{[\w.]+\})/));
  }
  return variables;
}
