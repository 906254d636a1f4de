// Reads and checks a YAML file. Its errors quote no value, since any value may be a password.
import { dirname, resolve } from "node:path";
import { type Document, isMap, isScalar, isSeq, Lexer, LineCounter, type Node, Parser, parseDocument } from "yaml";
import type * as z from "zod";
import { Refusal } from "../model/errors.ts";
import { readText } from "../stores/text.ts";
import { expand, type KeyPath, ReferenceProblem } from "./expand.ts";
import { type Problem, problemsOf, UNKNOWN_KEY, wording } from "./problems.ts";

const DEEPEST = 100;

/** A YAML file whose errors name the file, the line, the key and what was expected. */
export class YamlFile {
  readonly path: string;
  /** What relative paths in it start from. */
  readonly folder: string;
  readonly text: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;
  readonly #data: unknown;

  /** `name` is the path as the operator gave it. */
  constructor(
    readonly name: string,
    text = readText(name),
  ) {
    this.path = resolve(name);
    this.folder = dirname(this.path);
    this.text = text;
    if (isTooDeep(text)) throw new Refusal(`${name} is nested deeper than the limit of ${DEEPEST} levels`);
    // Pretty errors quote the line, which may hold a password.
    this.#document = parseDocument(text, {
      lineCounter: this.#lines,
      prettyErrors: false,
      // So do its warnings.
      logLevel: "error",
      merge: true,
      intAsBigInt: true,
    });
    const [error] = this.#document.errors;
    if (error) {
      const { offset, cause } = pastedIn(text) ?? { offset: error.pos[0], cause: syntaxCause(error.code) };
      throw new Refusal(`${name}:${this.#lines.linePos(offset).line}: not valid YAML (${cause})`);
    }
    try {
      this.#data = this.#document.toJS({ reviver: exactly });
    } catch {
      throw new Refusal(
        `${name}: not valid YAML (an alias cannot be expanded; put a value that begins with * in quotes)`,
      );
    }
  }

  /** Checks the part at a path. References in it are expanded first, except under the keys in `asWritten`. */
  read<T>(path: KeyPath, schema: z.ZodType<T>, asWritten: readonly string[] | "all" = []): T {
    let value = this.#valueAt(path);
    try {
      if (asWritten !== "all") value = expand(value, path, this.folder, asWritten);
    } catch (error) {
      throw error instanceof ReferenceProblem ? this.refusal([error]) : error;
    }
    const result = schema.safeParse(value, { error: wording });
    if (!result.success) throw this.refusal(problemsOf(result.error.issues, path));
    return result.data;
  }

  refusal(problems: readonly Problem[]): Refusal {
    const lines = problems.slice(0, 20).map(({ path, message }) => {
      const keys = path.map((key, depth) => this.#shown(String(key), path.slice(0, depth + 1), message));
      const key = path.length > 0 ? `${keys.join(".")}: ` : "";
      return `${this.name}:${this.#lineOf(path)}: ${key}${message}`;
    });
    return new Refusal(lines.join("\n"));
  }

  #valueAt(path: KeyPath): unknown {
    return path.reduce((parent, key) => (parent as Record<PropertyKey, unknown> | undefined)?.[key], this.#data);
  }

  /** A missing space after a colon, or a comma in a password, turns a value or a piece of one into a key. */
  #shown(key: string, path: KeyPath, message: string): string {
    const isStrayWord = message.startsWith(UNKNOWN_KEY) && this.#valueAt(path) === null;
    if (/^[\p{L}\d_. -]{1,64}$/u.test(key) && !isStrayWord) return key;
    return key.includes(":") ? "(a key with no space after its colon)" : "(a key that is not shown)";
  }

  /** The line of the deepest key on the path that is there. */
  #lineOf(path: KeyPath): number {
    let node: unknown = this.#document.contents;
    let offset = 0;
    for (const key of path) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === String(key))
        : undefined;
      const place = isSeq(node) ? node.items[Number(key)] : pair?.key;
      if (!place) break;
      offset = (place as Node).range?.[0] ?? offset;
      node = pair ? pair.value : place;
    }
    return this.#lines.linePos(offset).line;
  }
}

/** The library builds a document by recursion, and running out of stack there can end the process. */
function isTooDeep(text: string): boolean {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > DEEPEST) return true;
  }
  return false;
}

/** An id past 2^53 would be rounded as a number, so it becomes text. */
function exactly(_key: unknown, value: unknown): unknown {
  if (typeof value !== "bigint") return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

/** What a copy from a web page or a chat brings along. The parser blames something else, often on another line. */
function pastedIn(text: string): { offset: number; cause: string } | undefined {
  const match = /^```|^[ -]*(\w+:)?\u00a0/m.exec(text);
  if (!match) return undefined;
  const cause = match[0] === "```" ? "remove the ``` lines" : "replace the no-break space with a plain one";
  return { offset: match.index, cause };
}

/** The parser's own messages can quote the text. */
function syntaxCause(code: string): string {
  const hint =
    code === "UNEXPECTED_TOKEN" || code === "MISSING_CHAR"
      ? "; inside { } or [ ], put a value with a $ or a : in quotes"
      : "";
  return `${code.toLowerCase().replaceAll("_", " ")}${hint}`;
}
