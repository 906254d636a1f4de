// Reads the names that a Python settings module ends up with. No Python is run.
import { dirname, resolve } from "node:path";
import { readText } from "../../stores/text.ts";
import { firstFile } from "./files.ts";
import type { Arguments } from "./python-calls.ts";
import { add, argumentsOf, evaluatePython, type PythonScope } from "./python-expression.ts";
import type { Environment, Runtime } from "./runtime.ts";
import { Budget, entriesOf, spell, split, type Token, type Tokens, tokenize } from "./tokens.ts";
import { COMPUTED, isMap, listOf, textOf, truth, type Value } from "./values.ts";

const TOKEN = new RegExp(
  [
    String.raw`[ \t\f]+|\\\n|#[^\n]*`,
    String.raw`(?<line>\n[ \t]*)`,
    String.raw`(?<string>[rbfu]{0,2}(?:(?<long>"""|''')(?:[^\\]|\\.)*?\k<long>|(?!"""|''')(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")))`,
    String.raw`(?<number>\d[\d_]*(?:\.\d+)?)`,
    String.raw`(?<word>[a-z_]\w*)`,
    String.raw`(?<mark>[-+*/|=!<>:]=|\*\*|\/\/|.)`,
  ].join("|"),
  "gisy",
);

const MUTATION = /^\.(update|setdefault|append|extend|insert|remove|pop)\($/;

interface Scope extends PythonScope {
  readonly functions: Map<string, Compound>;
}

/** A statement, with the lines of the block that it opens. */
interface Compound {
  readonly head: Tokens;
  readonly body?: readonly Line[];
}

interface Line {
  readonly indent: number;
  readonly tokens: Tokens;
}

/** The file of a dotted module name. */
export function moduleFile(folder: string, name: string): string | undefined {
  const path = name.replaceAll(".", "/") || ".";
  return firstFile(folder, `${path}/__init__.py`, `${path}.py`);
}

export interface PythonOptions {
  readonly root: string;
  readonly environment: Environment;
  readonly runtime: Runtime;
  /** Hears of each quoted text in a statement that changes a name, even where the result is computed. */
  onText?(name: string, text: string): void;
}

/** Follows assignments, conditions, imports and the module's own functions. */
export function readPython(file: string, options: PythonOptions): ReadonlyMap<string, Value> {
  return new PythonReader(options).load(file);
}

/** What is set where `sure` is false, under a condition that only Python could decide, becomes COMPUTED. */
class PythonReader {
  readonly #options: PythonOptions;
  readonly #budget = new Budget();
  readonly #modules = new Map<string, Map<string, Value>>();

  constructor(options: PythonOptions) {
    this.#options = options;
  }

  load(file: string): Map<string, Value> {
    const known = this.#modules.get(file);
    if (known) return known;
    const { root, environment, runtime } = this.#options;
    const functions = new Map<string, Compound>();
    const scope: Scope = {
      ...{ file, root, environment, runtime, functions, budget: this.#budget, names: new Map() },
      hasModule: (name) => moduleFile(root, name) !== undefined,
      module: (name) => {
        const source = name ? moduleFile(root, name) : undefined;
        return source === undefined ? COMPUTED : this.load(source);
      },
      callOwn: (name, args) => {
        const definition = functions.get(name);
        // A function that calls itself is not followed.
        if (!definition || !functions.delete(name)) return undefined;
        const result = this.#call(definition, args, scope);
        functions.set(name, definition);
        return result;
      },
    };
    this.#modules.set(file, scope.names);
    this.#block(linesOf(tokenize(readText(file), TOKEN, file)), true, scope);
    return scope.names;
  }

  #call({ head, body = [] }: Compound, { listed, named }: Arguments, outer: Scope): Value {
    const scope = { ...outer, names: new Map(outer.names) };
    for (const [index, parameter] of (head[2] ? entriesOf(head[2]) : []).entries()) {
      const name = parameter.find(({ kind }) => kind === "word")?.text ?? "";
      const given = index < listed.length ? listed[index] : named.get(name);
      const value = given === undefined ? evaluatePython(split(parameter, "=")[1] ?? [], outer) : given;
      scope.names.set(name, parameter[0]?.kind === "word" ? value : COMPUTED);
    }
    const returned = this.#block(body, true, scope);
    return returned === undefined ? null : returned;
  }

  /** Gives what a `return` among the lines returns. */
  #block(lines: readonly Line[], sure: boolean, scope: Scope): Value | undefined {
    return this.#budget.spend(scope.file, lines.length, () => {
      // Whether an earlier branch was taken, or the last `try` went through; undefined if that is not known.
      let taken: boolean | undefined;
      let opener = "";
      for (const { head, body } of compounds(lines)) {
        const keyword = head[0]?.text ?? "";
        let returned: Value | undefined;
        if (!/^(?:elif|else|except)$/.test(keyword)) opener = keyword;
        if (keyword === "return") {
          return sure ? evaluatePython(head.slice(1), scope) : COMPUTED;
        } else if (!body) {
          for (const part of split(head, ";")) this.#statement(part, sure, scope);
        } else if (keyword === "def") {
          if (sure) scope.functions.set(head[1]?.text ?? "", { head, body });
          else scope.functions.delete(head[1]?.text ?? "");
        } else if (keyword === "try") {
          taken = this.#goesThrough(body, scope);
          returned = this.#block(taken === false ? [] : body, sure, scope);
        } else if (opener === "try") {
          if (taken !== (keyword === "except")) returned = this.#block(body, sure && taken !== undefined, scope);
        } else if (opener === "if") {
          if (keyword === "if") taken = false;
          const holds = taken !== true && (keyword === "else" || truth(evaluatePython(head.slice(1), scope)));
          if (holds === false) continue;
          returned = this.#block(body, sure && taken === false && holds === true, scope);
          taken = holds;
        } else if (keyword !== "for" || truth(evaluatePython(split(head, "in")[1] ?? [], scope)) !== false) {
          const [opened = [], [name] = []] = keyword === "with" ? split(head.slice(1), "as") : [];
          if (name) scope.names.set(name.text, evaluatePython(opened, scope));
          // A class may hold settings too, but which class applies is chosen at run time.
          returned = this.#block(body, sure && /^(?:finally|with)$/.test(keyword), scope);
        }
        if (returned !== undefined) return returned;
      }
      return undefined;
    });
  }

  /** Known only for a `try` of one statement that loads a module or a file of the project. */
  #goesThrough(body: readonly Line[], scope: Scope): boolean | undefined {
    const [only, other] = compounds(body);
    const [keyword, ...rest] = only && !other ? only.head : [];
    if (keyword?.text === "from") {
      const [from = []] = split(rest, "import");
      return this.#sourceOf(from, scope) !== undefined || (from[0]?.text === "." ? false : undefined);
    }
    const loaded = keyword?.text === "with" ? split(rest, "as")[0] : rest[0]?.text === "=" ? rest.slice(1) : undefined;
    return loaded && evaluatePython(loaded, scope) !== COMPUTED ? true : undefined;
  }

  #sourceOf(module: Tokens, { file, root }: Scope): string | undefined {
    const [, dots = "", name = ""] = /^(\.*)(.*)$/s.exec(spell(module)) ?? [];
    return moduleFile(dots ? resolve(dirname(file), "../".repeat(dots.length - 1)) : root, name);
  }

  #statement(tokens: Tokens, sure: boolean, scope: Scope): void {
    if (tokens[0]?.text !== "from") {
      const assigned = assignment(tokens, sure, scope);
      if (!assigned) return;
      scope.names.set(...assigned);
      for (const text of textsIn(tokens)) this.#options.onText?.(assigned[0], text);
      return;
    }
    const set = (name: string, value: Value): unknown => scope.names.set(name, sure ? value : COMPUTED);
    const [from = [], wanted = []] = split(tokens.slice(1), "import");
    const source = this.#sourceOf(from, scope);
    if (source === undefined) return;
    const imported = this.#budget.spend(scope.file, 0, () => this.load(source));
    for (const [original, , alias = original] of split(wanted[0]?.text === "(" ? wanted[0].items : wanted, ",")) {
      if (original?.text === "*") for (const entry of imported) set(...entry);
      else if (original && alias) set(alias.text, imported.get(original.text) ?? COMPUTED);
    }
  }
}

function textsIn(tokens: Tokens): string[] {
  return tokens.flatMap(({ kind, text, items }) => (kind === "string" ? text.slice(1, -1) : textsIn(items)));
}

/** The name that a simple statement changes, and its new value. */
function assignment(tokens: Tokens, sure: boolean, scope: PythonScope): [string, Value] | undefined {
  const [target] = tokens;
  if (target?.kind !== "word") return undefined;
  const operator = tokens.findIndex(({ text }) => /^[-+*/|]?=$/.test(text));
  const method = operator < 0 ? MUTATION.exec(spell(tokens.slice(-3)))?.[1] : undefined;
  if (operator < 0 && !method) return undefined;

  const place = split(tokens.slice(0, method ? -3 : operator), ":")[0] ?? [];
  const right = (): Value => evaluatePython(tokens.slice(operator + 1), scope);
  const call = tokens.at(-1);
  let value: Value = COMPUTED;
  if (tokens[operator]?.text === "=") value = right();
  if (tokens[operator]?.text === "+=") value = add([evaluatePython(place, scope), right()]);
  if (method && call) value = mutated(evaluatePython(place, scope), method, argumentsOf(call, scope));
  if (isMap(value)) scope.budget.spend(scope.file, value.size, () => undefined);
  // Jupyter's settings are attributes of `c`, which is there from the start and makes a section on first use.
  const isTrait = target.text === "c" && place[1]?.text === ".";
  const keys = place
    .slice(1, 9)
    .filter(({ text }) => !isTrait || text !== ".")
    .map((key) => (key.text === "[" ? textOf(evaluatePython(key.items, scope)) : isTrait ? key.text : undefined));
  let container = scope.names.get(target.text);
  if (isTrait) container ??= new Map();
  if (isTrait && isMap(container)) container = new Map<string, Value>([[keys[0] ?? "", new Map()], ...container]);
  return [target.text, withEntry(container, keys, sure ? value : COMPUTED)];
}

/** No setting that is read here depends on the order of a list. */
function mutated(container: Value, method: string, { listed, named }: Arguments): Value {
  const [first = new Map(), second = null] = listed;
  if (!isMap(container)) return COMPUTED;
  if (method === "append" || method === "insert") return add([container, listOf(listed.slice(-1))]);
  if (method === "extend") return add([container, first]);
  if (method === "remove" && first !== COMPUTED)
    return listOf([...container.values()].filter((item) => item !== first));
  if (method === "update" && isMap(first)) return new Map([...container, ...first, ...named]);
  if (method === "setdefault" && typeof first === "string") return new Map([[first, second], ...container]);
  return COMPUTED;
}

function withEntry(container: Value | undefined, keys: readonly (string | undefined)[], value: Value): Value {
  if (keys.length === 0) return value;
  const [key, ...rest] = keys;
  if (key === undefined || !isMap(container)) return COMPUTED;
  return new Map(container).set(key, withEntry(container.get(key), rest, value));
}

function linesOf(tokens: Tokens): Line[] {
  const lines: { indent: number; tokens: Token[] }[] = [{ indent: 1, tokens: [] }];
  for (const token of tokens) {
    if (token.kind === "line") lines.push({ indent: token.text.length, tokens: [] });
    else lines.at(-1)?.tokens.push(token);
  }
  return lines.filter((line) => line.tokens.length > 0);
}

/** Each statement at this level. */
function* compounds(lines: readonly Line[]): Generator<Compound> {
  let end = 0;
  for (const [start, { indent, tokens }] of lines.entries()) {
    if (start < end) continue;
    const opens = /^(?:if|elif|else|try|except|finally|with|for|while|def|class|match|case)$/;
    const colon = opens.test(tokens[0]?.text ?? "") ? tokens.findIndex(({ text }) => text === ":") : -1;
    if (colon < 0) {
      yield { head: tokens };
      continue;
    }
    end = start + 1;
    while ((lines[end]?.indent ?? 0) > indent) end++;
    const inline = tokens.slice(colon + 1);
    yield {
      head: tokens.slice(0, colon),
      body: inline.length > 0 ? [{ indent, tokens: inline }] : lines.slice(start + 1, end),
    };
  }
}
