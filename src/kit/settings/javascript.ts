// Reads the options that a JavaScript or TypeScript app passes to a library, without running any of it.
import { dirname, resolve } from "node:path";
import { Refusal } from "../../model/errors.ts";
import { readText } from "../../stores/text.ts";
import { firstFile } from "./files.ts";
import { Budget, entriesOf, spell, split, type Token, type Tokens, tokenize } from "./tokens.ts";
import { COMPUTED, isMap, listOf, product, Settings, type Value } from "./values.ts";

const TOKEN = new RegExp(
  [
    String.raw`[ \t]+|\/\*.*?\*\/|\/\/[^\n]*`,
    String.raw`(?<line>\n)`,
    // A slash that follows one of these marks opens a regular expression.
    String.raw`(?<string>'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|\x60(?:[^\x60\\]|\\.)*\x60|(?<=[(,=:!] ?)\/(?:[^/\\\n]|\\.)+\/)`,
    String.raw`(?<number>\d[\d_]*)`,
    String.raw`(?<word>[a-z_$][\w$]*)`,
    String.raw`(?<mark>\.\.\.|=>|[=!]==?|.)`,
  ].join("|"),
  "gisy",
);
const LITERALS = new Map<string, Value>(Object.entries({ true: true, false: false, null: null, undefined: null }));
const EXTENSIONS = [".ts", ".js", ".mts", ".mjs"];
const USUAL_FILES = ["", "src/"].flatMap((root) =>
  ["auth", "lib/auth", "utils/auth", "server/auth", "server/auth/index", "lib/server/auth", "app/lib/auth"].flatMap(
    (name) => EXTENSIONS.map((extension) => `${root}${name}${extension}`),
  ),
);

/**
 * The first argument of the one call of `callee` in the folder's `auth.ts` or the like. A package's export, called or
 * not, becomes `{ from, name, options }`. Undefined if there is not exactly one such call that can be read.
 */
export function readAuthOptions(folder: string, callee: RegExp): Settings | undefined {
  const budget = new Budget();
  try {
    const files = USUAL_FILES.flatMap((path) => firstFile(folder, path) ?? []);
    const [only, other] = files.flatMap((file) => new Module(file, budget).argumentsOf(callee));
    return isMap(only) && other === undefined ? new Settings(only) : undefined;
  } catch (error) {
    // The reader knows only part of the language. What it cannot read stays undeclared, which is an exposure.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

class Module {
  readonly #tokens: Tokens;
  readonly #statements: Tokens[];

  constructor(
    readonly file: string,
    readonly budget: Budget,
  ) {
    // A line that begins with an operator continues the one before.
    const continues = (next: Token | undefined): boolean => next?.kind === "mark" && next.text !== ";";
    this.#tokens = tokenize(readText(file), TOKEN, file).filter(
      ({ kind }, index, all) => kind !== "line" || !continues(all[index + 1]),
    );
    this.#statements = split(this.#tokens, "\n").flatMap((line) => split(line, ";"));
  }

  argumentsOf(callee: RegExp, tokens: Tokens = this.#tokens): Value[] {
    return tokens.flatMap((token, index) =>
      token.text === "(" && callee.test(tokens[index - 1]?.text ?? "")
        ? [this.#evaluate(entriesOf(token)[0] ?? [])]
        : this.argumentsOf(callee, token.items),
    );
  }

  #evaluate(typed: Tokens): Value {
    return this.budget.spend(this.file, typed.length, () => {
      const [tokens = []] = split(split(typed, "satisfies")[0] ?? [], "as");
      const factors = split(tokens, "*");
      if (factors.length > 1) return product(factors.map((factor) => this.#evaluate(factor)));
      const last = tokens.at(-1);
      if (last === undefined) return COMPUTED;
      if (tokens.length === 1) return this.#single(last);
      const path = tokens.slice(0, -1);
      if (last.text !== "(" || !/^[\w$]+(\.[\w$]+)?$/.test(spell(path))) return COMPUTED;
      const made = this.#lookUp(path[0]?.text ?? "");
      if (!isMap(made) || !made.has("from")) return COMPUTED;
      const [options] = entriesOf(last);
      return new Map(made)
        .set("name", path[2]?.text ?? made.get("name") ?? null)
        .set("options", options ? this.#evaluate(options) : null);
    });
  }

  #single(token: Token): Value {
    const { kind, text } = token;
    if (kind === "number") return Number(text.replaceAll("_", ""));
    if (kind === "string") return /^\/|\\|\$\{/.test(text) ? COMPUTED : text.slice(1, -1);
    if (kind === "word") return LITERALS.has(text) ? (LITERALS.get(text) ?? null) : this.#lookUp(text);
    if (text === "[") return listOf(entriesOf(token).map((entry) => this.#evaluate(entry)));
    return text === "{" ? this.#object(token) : COMPUTED;
  }

  #object(group: Token): Value {
    const map = new Map<string, Value>();
    for (const entry of entriesOf(group)) {
      const [first, second, ...rest] = entry;
      if (first?.text === "...") {
        const spread = this.#evaluate(entry.slice(1));
        if (!isMap(spread) || spread.has("from")) return COMPUTED;
        for (const [key, value] of spread) map.set(key, value);
      } else if (first === undefined || first.kind === "group") return COMPUTED;
      else if (second === undefined) map.set(first.text, this.#lookUp(first.text));
      else map.set(first.text.replace(/^["']|["']$/g, ""), second.text === ":" ? this.#evaluate(rest) : COMPUTED);
    }
    return map;
  }

  #lookUp(name: string): Value {
    // Another statement that begins with the name may change what it holds.
    if (this.#statements.some(([first]) => first?.text === name)) return COMPUTED;
    for (const statement of this.#statements) {
      const [keyword, declared, ...rest] = statement.slice(statement[0]?.text === "export" ? 1 : 0);
      if (keyword?.text === "const" && declared?.text === name) return this.#evaluate(split(rest, "=")[1] ?? []);
      if (keyword?.text === "default" && name === "default") return this.#evaluate(statement.slice(2));
      const original = keyword?.text === "import" ? importedAs(statement, name) : undefined;
      if (original !== undefined) return this.#import(statement.at(-1)?.text.slice(1, -1) ?? "", original);
    }
    return COMPUTED;
  }

  #import(from: string, name: string): Value {
    // These prefixes are aliases for the app's own folders.
    if (/^(?:[@~]\/|[#$])/.test(from)) return COMPUTED;
    if (!from.startsWith(".")) return new Map(Object.entries({ from, name }));
    const stem = resolve(dirname(this.file), from).replace(/\.m?[jt]s$/, "");
    const file = firstFile("/", ...EXTENSIONS.map((extension) => stem + extension));
    return file === undefined ? COMPUTED : new Module(file, this.budget).#lookUp(name);
  }
}

/** The name under which a module exports what this import statement calls `name`. */
function importedAs(statement: Tokens, name: string): string | undefined {
  const [clause = []] = split(statement.slice(1), "from");
  if (clause.some(({ text }) => text === name)) return "default";
  return clause.flatMap(entriesOf).find((entry) => entry.at(-1)?.text === name)?.[0]?.text;
}
