import { readText } from "../../stores/text.ts";
import { COMPUTED, concat, type Value } from "./values.ts";

const ENTRY = /^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|([^\n]*))/gms;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", f: "\f", v: "\v" };

/**
 * A `.env` file as PHP and Python read it. Node's dotenv cannot stand in: it keeps the backslash of `\"`, and does not
 * tell which values were in single quotes, where a reference to another variable is plain text.
 */
export function readEnv(file: string, comment: RegExp): Map<string, Value> {
  const variables = new Map<string, Value>();
  const expand = (text: string, pattern: RegExp): Value =>
    concat(
      text.split(pattern).map((piece, index) => {
        if (index % 2 === 0) return piece;
        if (piece.startsWith("$")) return variables.get(piece.slice(2, -1)) ?? COMPUTED;
        return ESCAPES[piece.slice(1)] ?? piece.slice(1);
      }),
    );
  for (const [, name = "", single, double, bare = ""] of readText(file).matchAll(ENTRY)) {
    if (single !== undefined) variables.set(name, single);
    else if (double !== undefined) variables.set(name, expand(double, /(\\["\\$nrtfv]|\$\{[\w.]+\})/));
    else variables.set(name, expand(bare.split(comment)[0]?.trim() ?? "", /(\$\{[\w.]+\})/));
  }
  return variables;
}
