// Splits a settings file into tokens, for the readers of PHP, Python and JavaScript.
import { Refusal } from "../../model/errors.ts";

/** Brackets are already matched: a group's text is its opening bracket, and `items` is what it encloses. */
export interface Token {
  readonly kind: "word" | "number" | "string" | "mark" | "line" | "group";
  readonly text: string;
  readonly items: Tokens;
}
export type Tokens = readonly Token[];

const KINDS = ["word", "number", "string", "mark", "line"] as const;
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };
const MAX_DEPTH = 64;

/**
 * The pattern is sticky and has a named group for each kind. What it matches outside them is skipped.
 * Line breaks count only outside brackets.
 */
export function tokenize(source: string, pattern: RegExp, file: string): Tokens {
  const top: Token[] = [];
  const open: { closer: string; items: Token[]; at: number }[] = [];
  const fail = (at: number, problem: string): Refusal =>
    new Refusal(`${file}, line ${source.slice(0, at).split("\n").length}: ${problem}`);

  for (const match of source.matchAll(pattern)) {
    const kind = KINDS.find((name) => match.groups?.[name] !== undefined);
    if (kind === undefined || (kind === "line" && open.length > 0)) continue;
    const [text] = match;
    const items = open.at(-1)?.items ?? top;
    const closer = kind === "mark" ? CLOSERS[text] : undefined;
    if (closer) {
      if (open.length === MAX_DEPTH) throw fail(match.index, `brackets are nested more than ${MAX_DEPTH} deep`);
      const group = { closer, items: [], at: match.index };
      items.push({ kind: "group", text, items: group.items });
      open.push(group);
    } else if (kind === "mark" && /^[)\]}]$/.test(text)) {
      if (open.pop()?.closer !== text) throw fail(match.index, `"${text}" closes nothing`);
    } else if (kind === "mark" && /^["']$/.test(text)) {
      throw fail(match.index, "a quotation is never closed");
    } else {
      items.push({ kind, text, items: [] });
    }
  }
  const unclosed = open.pop();
  if (unclosed) throw fail(unclosed.at, "a bracket is never closed");
  return top;
}

/** The parts between the tokens with this text. Strings keep their quotes, so they never match. */
export function split(tokens: Tokens, separator: string): Tokens[] {
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (token.text === separator) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

/** What stands between the commas of a group. */
export function entriesOf(group: Token): Tokens[] {
  return split(group.items, ",").filter((entry) => entry.length > 0);
}

export function spell(tokens: Tokens): string {
  return tokens.map(({ text }) => text).join("");
}

/** Bounds the work on one app's files, which may include each other and double a value on every line. */
export class Budget {
  #left = 2_000_000;
  #depth = 0;

  spend<T>(file: string, steps: number, work: () => T): T {
    this.#left -= steps + 1;
    if (this.#left < 0 || this.#depth > 200) {
      throw new Refusal(`${file} is too intricate to read without running it; pass --database instead of the folder`);
    }
    this.#depth++;
    const result = work();
    this.#depth--;
    return result;
  }
}
