// Reads the constants, variables and return value of a PHP settings file.
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readText } from "../../stores/text.ts";
import { isFile } from "./files.ts";
import { evaluatePhp, type PhpScope, phpTruth } from "./php-expression.ts";
import type { Environment } from "./runtime.ts";
import { Budget, entriesOf, spell, type Token, type Tokens, tokenize } from "./tokens.ts";
import { hostAndPort } from "./urls.ts";
import { COMPUTED, isMap, textOf, type Value } from "./values.ts";

const TOKEN = new RegExp(
  [
    String.raw`(?:^|(?<=\?>)).*?(?:<\?php|$)|\s+|\/\*.*?(?:\*\/|$)|(?:\/\/|#(?!\[))(?:(?!\?>)[^\n])*`,
    String.raw`(?<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|<<<[ \t]*["']?(?<tag>\w+).*?(?:\n[ \t]*\k<tag>\b|$))`,
    String.raw`(?<number>\d[\d_]*(?:\.\d+)?)`,
    String.raw`(?<word>[$\\]?[a-z_][\w\\]*)`,
    String.raw`(?<mark>\?>|=>|->|::|\.\.\.|\?\?=?|&&|\|\||[=!]==?|[-+*.<>]=|.)`,
  ].join("|"),
  "gisy",
);

const KEYWORDS = new Map<string, Value>(Object.entries({ true: true, false: false, null: null, empty: "" }));

export interface PhpOptions {
  readonly functions?: Readonly<Record<string, (...args: Value[]) => Value>>;
  readonly environment?: Environment;
  /** The file's text, where it is not on this host. */
  readonly source?: string;
  /** Those that PHP itself defines. */
  readonly constants?: Readonly<Record<string, Value>>;
  /** Whether an included file is settings too, as opposed to the app's code. */
  readonly follows?: (file: string) => boolean;
}

export interface PhpResult {
  /** Constants, and variables with their `$`. */
  readonly names: ReadonlyMap<string, Value>;
  readonly returned: Value | undefined;
}

/** Follows a file's definitions, assignments, conditions and includes. No PHP is run. */
export function readPhp(file: string, options: PhpOptions = {}): PhpResult {
  const reader = new PhpReader(options);
  const returned = reader.read(file, true, options.source);
  return { names: reader.names, returned };
}

/** What is set where `sure` is false, under a condition that only PHP could decide, becomes COMPUTED. */
class PhpReader {
  readonly names: Map<string, Value>;
  readonly #options: PhpOptions;
  readonly #budget = new Budget();
  readonly #seen = new Set<string>();
  /** A file that could not be followed may have defined anything. */
  #blind = false;

  constructor(options: PhpOptions) {
    this.#options = options;
    this.names = new Map(Object.entries(options.constants ?? {}));
  }

  read(file: string, sure: boolean, source = readText(file)): Value | undefined {
    this.#seen.add(file);
    return this.#block(tokenize(source, TOKEN, file), sure, {
      file,
      budget: this.#budget,
      lookUp: (name) => (this.names.has(name) ? (this.names.get(name) ?? null) : COMPUTED),
      call: (name, args) => this.#call(name, args),
      // A request adds entries of its own to $_SERVER.
      variable: (name, array) => this.#variable(name) ?? (array === "$_ENV" ? null : COMPUTED),
    });
  }

  /** Gives what a `return` among the tokens returns. */
  #block(tokens: Tokens, sure: boolean, scope: PhpScope): Value | undefined {
    return this.#budget.spend(scope.file, tokens.length, () => {
      // Whether an earlier branch of the current `if` was taken; undefined if that is not known.
      let taken: boolean | undefined;
      // How many blocks in the `if (…): … endif;` style are open.
      let colons = 0;
      for (const statement of statements(tokens)) {
        const keyword = /^(?:else ?if|if|else|end(?:if|switch|foreach|for|while))\b/.exec(opening(statement))?.[0];
        let returned: Value | undefined;
        if (keyword === undefined) {
          if (opening(statement).startsWith("switch") && statement[2]?.text === ":") colons++;
          returned = this.#statement(statement, sure && colons === 0, scope);
        } else if (keyword.startsWith("end")) {
          colons = Math.max(0, colons - 1);
        } else {
          const start = keyword === "else" ? 0 : statement.findIndex(({ text }) => text === "(");
          const holds = keyword === "else" || this.#holds(statement[start]?.items ?? [], sure, scope);
          const body = statement.slice(Math.max(start, 0) + 1);
          if (keyword === "if") taken = false;
          if (body[0]?.text === ":") {
            if (keyword === "if") colons++;
            returned = this.#block(body.slice(1), false, scope);
          } else if (taken !== true && holds !== false) {
            const certain = sure && colons === 0 && taken === false && holds === true;
            returned = this.#block(body[0]?.text === "{" ? body[0].items : body, certain, scope);
            taken = holds;
          }
        }
        if (returned === COMPUTED && keyword !== undefined) sure = false;
        else if (returned !== undefined) return sure ? returned : COMPUTED;
      }
      return undefined;
    });
  }

  /** A condition may assign to a variable. */
  #holds(condition: Tokens, sure: boolean, scope: PhpScope): boolean | undefined {
    if (condition[1]?.text !== "=") return phpTruth(evaluatePhp(condition, scope));
    this.#statement(condition, sure, scope);
    return phpTruth(evaluatePhp(condition.slice(0, 1), scope));
  }

  #variable(name: string): Value | undefined {
    return this.#options.environment ? this.#options.environment(name) : COMPUTED;
  }

  #statement(tokens: Tokens, sure: boolean, scope: PhpScope): Value | undefined {
    const [first, second, ...rest] = tokens[0]?.text === "@" ? tokens.slice(1) : tokens;
    if (!first || !second) return undefined;
    const evaluate = (part: Tokens): Value => (sure ? evaluatePhp(part, scope) : COMPUTED);
    const keyword = first.text.toLowerCase().replace(/^\\/, "");
    const or = tokens.findIndex(({ text }) => /^(?:\|\||or)$/i.test(text));

    if (keyword === "return") return evaluate([second, ...rest]);
    if (keyword === "define") {
      const [name = [], value = []] = entriesOf(second);
      this.#define(textOf(evaluatePhp(name, scope)), evaluate(value));
    } else if (/(?:^|\\)Config::define\($/.test(spell(tokens))) {
      // Bedrock collects its constants first, so that the last value wins.
      const [name = [], value = []] = rest[1] ? entriesOf(rest[1]) : [];
      this.names.set(textOf(evaluatePhp(name, scope)) ?? "", evaluate(value));
    } else if (keyword === "eval") {
      const code = textOf(evaluatePhp([second], scope));
      if (code === undefined) this.#blind = true;
      else this.read(scope.file, sure, `<?php ${code}`);
    } else if (keyword === "const") {
      this.#define(second.text, evaluate(rest.slice(1)));
    } else if (/^(?:require|include)(?:_once)?$/.test(keyword)) {
      this.#include(textOf(evaluatePhp([second, ...rest], scope)), sure, scope);
    } else if (keyword.startsWith("$") && tokens.some(({ text }) => /^(?:[-+*.]|\?\?)?=$/.test(text))) {
      const key = second.text === "[" && rest[0]?.text === "=" ? textOf(evaluatePhp(second.items, scope)) : undefined;
      const array = this.names.get(first.text) ?? (this.#blind ? COMPUTED : new Map());
      if (key !== undefined && isMap(array))
        this.names.set(first.text, new Map(array).set(key, evaluate(rest.slice(1))));
      else this.names.set(first.text, second.text === "=" ? evaluate(rest) : COMPUTED);
    } else if (or > 0) {
      const holds = phpTruth(evaluatePhp(tokens.slice(0, or), scope));
      if (holds !== true) this.#block(tokens.slice(or + 1), sure && holds === false, scope);
    } else if (/^(?:case|default)$/.test(keyword) || (keyword === "switch" && rest[0]?.text === ":")) {
      this.#block(tokens.slice(tokens.findIndex(({ text }) => text === ":") + 1 || tokens.length), false, scope);
    } else if (/^(?:switch|foreach|for|while|try|catch)$/.test(keyword)) {
      this.#block(tokens.at(-1)?.items ?? [], sure && keyword === "try", scope);
    }
    return undefined;
  }

  /** The first definition of a constant wins. */
  #define(name: string | undefined, value: Value): void {
    if (name !== undefined && !this.names.has(name)) this.names.set(name, value);
  }

  #include(path: string | undefined, sure: boolean, scope: PhpScope): void {
    if (path === undefined) {
      this.#blind = true;
      return;
    }
    const file = resolve(dirname(scope.file), path);
    if (this.#options.follows?.(file) && !this.#seen.has(file) && isFile(file)) this.read(file, sure);
  }

  #call(name: string, args: readonly Value[]): Value {
    const { functions = {} } = this.#options;
    if (Object.hasOwn(functions, name)) return functions[name]?.(...args) ?? null;
    const [first = COMPUTED, levels = 1] = args;
    if (name === "array_filter" && isMap(first) && args.length === 1) {
      return new Map([...first].filter(([, value]) => phpTruth(value) !== false));
    }
    if (name === "isset" && first !== COMPUTED) return first !== null;
    if (typeof first !== "string") return COMPUTED;
    if (name === "getenv") return this.#variable(first) ?? false;
    if (name === "config::get") return this.names.has(first) ? (this.names.get(first) ?? null) : COMPUTED;
    if (name === "parse_url" && args.length === 1) return urlParts(first);
    if (name === "substr" && args.length === 2 && typeof levels === "number") return first.slice(levels);
    if (name === "defined") return this.names.has(first) || (this.#blind ? COMPUTED : false);
    if (name === "dirname" && typeof levels === "number" && levels < 64) return resolve(first, "../".repeat(levels));
    if (/^(?:file_exists|is_file|is_readable)$/.test(name) && first.startsWith("/")) return existsSync(first);
    return name === "realpath" && first.startsWith("/") ? resolve(first) : COMPUTED;
  }
}

/** As parse_url gives them, with their escapes left in. */
function urlParts(url: string): Value {
  const [, scheme, user, pass, server, path] =
    /^(\w+):\/\/(?:([^:/?]*)(?::([^/?]*))?@)?([^/?]*)([^?]*)/.exec(url) ?? [];
  const { host, port } = hostAndPort(server);
  const parts = Object.entries({ scheme, user, pass, host, port, path });
  return scheme ? new Map(parts.flatMap(([key, value]) => (value ? [[key, value]] : []))) : COMPUTED;
}

/** The `env()` of Laravel and Bedrock, which reads some words as values. */
export function envFunction(environment: Environment): (name?: Value, fallback?: Value) => Value {
  return (name = null, fallback = null) => {
    const value = typeof name === "string" ? environment(name) : COMPUTED;
    if (value === undefined) return fallback;
    const keyword = KEYWORDS.get((textOf(value) ?? "").toLowerCase().replace(/^\((.*)\)$/, "$1"));
    return keyword === undefined ? value : keyword;
  };
}

function opening(statement: Tokens): string {
  return `${statement[0]?.text} ${statement[1]?.text}`.toLowerCase();
}

function* statements(tokens: Tokens): Generator<Tokens> {
  let current: Token[] = [];
  for (const token of tokens) {
    const ends = token.text === ";" || token.text === "?>";
    if (!ends) current.push(token);
    if (!ends && token.text !== "{") continue;
    if (current.length > 0) yield current;
    current = [];
  }
  if (current.length > 0) yield current;
}
