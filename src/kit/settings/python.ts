import { dirname, resolve } from "node:path";
import { readText } from "../../stores/text.ts";
import { firstFile } from "./files.ts";
import { add, evaluatePython, type PythonScope } from "./python-expression.ts";
import { Budget, spell, split, type Token, type Tokens, tokenize } from "./tokens.ts";
import { COMPUTED, isMap, textOf, truth, type Value } from "./values.ts";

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

interface Line {
  readonly indent: number;
  readonly tokens: Tokens;
}

/** The file of a dotted module name. */
export function moduleFile(folder: string, name: string): string | undefined {
  const path = name.replaceAll(".", "/") || ".";
  return firstFile(folder, `${path}/__init__.py`, `${path}.py`);
}

/** The names that a module ends up with, following its assignments, conditions and imports. No Python is run. */
export function readPython(
  file: string,
  options: {
    root: string;
    environment: ReadonlyMap<string, string>;
    /** Hears of each quoted text in a statement that changes a name, even where the result is computed. */
    onText?(name: string, text: string): void;
  },
): ReadonlyMap<string, Value> {
  const budget = new Budget();
  const modules = new Map<string, Map<string, Value>>();

  function load(path: string): Map<string, Value> {
    const known = modules.get(path);
    if (known) return known;
    const names = new Map<string, Value>();
    modules.set(path, names);
    const scope = { file: path, budget, names, environment: options.environment };

    /** What is set where `sure` is false, under a condition that only Python could decide, becomes COMPUTED. */
    const block = (lines: readonly Line[], sure: boolean): void =>
      budget.spend(path, lines.length, () => {
        // Whether an earlier branch was taken; undefined if that is not known.
        let taken: boolean | undefined;
        for (const { head, body } of compounds(lines)) {
          const keyword = head[0]?.text ?? "";
          if (!body) {
            for (const part of split(head, ";")) statement(part, sure);
          } else if (/^(?:if|elif|else)$/.test(keyword)) {
            if (keyword === "if") taken = false;
            const holds = keyword === "else" || truth(evaluatePython(head.slice(1), scope));
            if (taken === true || holds === false) continue;
            block(body, sure && taken === false && holds === true);
            taken = holds;
          } else if (keyword !== "def") {
            // A class may hold settings too, but which class applies is chosen at run time.
            block(body, sure && /^(?:try|finally|with)$/.test(keyword));
            taken = undefined;
          }
        }
      });

    const statement = (tokens: Tokens, sure: boolean): void => {
      const set = (name: string, value: Value): unknown => names.set(name, sure ? value : COMPUTED);
      if (tokens[0]?.text !== "from") {
        const assigned = assignment(tokens, scope);
        if (!assigned) return;
        set(...assigned);
        for (const text of textsIn(tokens)) options.onText?.(assigned[0], text);
        return;
      }
      const [from = [], wanted = []] = split(tokens.slice(1), "import");
      const [, dots = "", name = ""] = /^(\.*)(.*)$/s.exec(spell(from)) ?? [];
      const source = moduleFile(dots ? resolve(dirname(path), "../".repeat(dots.length - 1)) : options.root, name);
      if (source === undefined) return;
      const imported = budget.spend(path, 0, () => load(source));
      for (const [original, , alias = original] of split(wanted[0]?.text === "(" ? wanted[0].items : wanted, ",")) {
        if (original?.text === "*") for (const entry of imported) set(...entry);
        else if (original && alias) set(alias.text, imported.get(original.text) ?? COMPUTED);
      }
    };

    block(linesOf(tokenize(readText(path), TOKEN, path)), true);
    return names;
  }

  return load(file);
}

function textsIn(tokens: Tokens): string[] {
  return tokens.flatMap(({ kind, text, items }) => (kind === "string" ? text.slice(1, -1) : textsIn(items)));
}

/** The name that a simple statement changes, and its new value. */
function assignment(tokens: Tokens, scope: PythonScope): [string, Value] | undefined {
  const [target] = tokens;
  if (target?.kind !== "word") return undefined;
  const operator = tokens.findIndex(({ text }) => /^[-+*/|]?=$/.test(text));
  const mutates = operator < 0 && /^\.(?:update|append|extend|insert|remove|pop)\($/.test(spell(tokens.slice(-3)));
  if (operator < 0 && !mutates) return undefined;

  const place = split(tokens.slice(0, mutates ? -3 : operator), ":")[0] ?? [];
  const right = (): Value => evaluatePython(tokens.slice(operator + 1), scope);
  let value: Value = COMPUTED;
  if (tokens[operator]?.text === "=") value = right();
  if (tokens[operator]?.text === "+=") value = add([evaluatePython(place, scope), right()]);
  if (isMap(value)) scope.budget.spend(scope.file, value.size, () => undefined);
  const keys = place
    .slice(1, 9)
    .map((key) => (key.text === "[" ? textOf(evaluatePython(key.items, scope)) : undefined));
  return [target.text, withEntry(scope.names.get(target.text), keys, value)];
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

/** Each statement at this level. One that opens a block comes with the lines of that block. */
function* compounds(lines: readonly Line[]): Generator<{ head: Tokens; body?: Line[] }> {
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
