import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { type Budget, entriesOf, spell, split, type Token, type Tokens } from "./tokens.ts";
import { COMPUTED, concat, integer, isMap, listOf, product, textOf, truth, type Value } from "./values.ts";

export interface PythonScope {
  readonly file: string;
  readonly budget: Budget;
  readonly names: ReadonlyMap<string, Value>;
  /** The variables that the app is known to start with. */
  readonly environment: ReadonlyMap<string, string>;
}

const LITERALS = new Map<string, Value>(Object.entries({ True: true, False: false, None: null }));
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", "\n": "" };
const SECONDS_IN = new Map(Object.entries({ seconds: 1, minutes: 60, hours: 3600, days: 86_400, weeks: 604_800 }));
/** The standard library's, django-environ's and python-decouple's ways to read a variable. */
const READS_VARIABLE = /^(?:(?:os\.)?(?:environ(?:\.get)?|getenv)|env(?:\.str|\.int)?|config)$/;

/** Literals, containers, paths and environment variables. Anything else is COMPUTED. Paths are plain text. */
export function evaluatePython(tokens: Tokens, scope: PythonScope): Value {
  return scope.budget.spend(scope.file, tokens.length, () => operation(tokens, scope));
}

export function add(values: readonly Value[]): Value {
  if (values.every(isMap)) return listOf(values.flatMap((list) => [...list.values()]));
  if (values.every((value) => typeof value === "number")) return values.reduce((a, b) => a + b, 0);
  return concat(values);
}

function operation(tokens: Tokens, scope: PythonScope): Value {
  const evaluate = (part: Tokens): Value => evaluatePython(part, scope);
  const [chosen = [], test, ...nested] = split(tokens, "if");
  if (test) {
    const [condition = [], other = []] = split(test, "else");
    const holds = truth(evaluate(condition));
    return holds === undefined || nested.length > 0 ? COMPUTED : evaluate(holds ? chosen : other);
  }
  const operators: [string, (values: Value[]) => Value][] = [
    ["or", (values) => values.find((value) => truth(value) !== false) ?? values.at(-1) ?? null],
    ["+", add],
    ["/", joinPaths],
    ["*", product],
  ];
  for (const [operator, apply] of operators) {
    const parts = split(tokens, operator);
    if (parts.length > 1) return apply(parts.map(evaluate));
  }
  if (tokens[0]?.text === "not") {
    const holds = truth(evaluate(tokens.slice(1)));
    return holds === undefined ? COMPUTED : !holds;
  }
  if (tokens.length > 0 && tokens.every(({ kind }) => kind === "string")) {
    return concat(tokens.map(({ text }) => unquote(text, scope)));
  }
  return term(tokens, scope);
}

function term(tokens: Tokens, scope: PythonScope): Value {
  const last = tokens.at(-1);
  if (!last) return COMPUTED;
  if (tokens.length === 1) return single(last, scope);
  const callee = spell(tokens.slice(0, -1));
  const args = entriesOf(last).map((entry) => evaluatePython(entry, scope));
  const [first = COMPUTED] = args;
  if (last.kind === "group" && READS_VARIABLE.test(callee)) {
    // A default in the code says nothing about the environment that the app really runs in.
    return scope.environment.get(textOf(first) ?? "") ?? COMPUTED;
  }
  if (last.text === "(" && /^[\w.]+$/.test(callee) && !callee.endsWith("resolve"))
    return call(callee, args, last, scope);

  const before = (count: number): Value => evaluatePython(tokens.slice(0, -count), scope);
  const ending = spell(tokens.slice(-3));
  if (ending.endsWith(".parent")) return ancestor(before(2), 1);
  if (ending === ".parents[" && typeof first === "number") return ancestor(before(3), first + 1);
  if (/^\.(?:resolve|absolute|as_posix)\($/.test(ending)) return before(3);
  if (last.text !== "[") return COMPUTED;
  const container = before(1);
  const found = isMap(container) ? container.get(textOf(first) ?? "") : undefined;
  return found === undefined ? COMPUTED : found;
}

function call(callee: string, args: readonly Value[], group: Token, scope: PythonScope): Value {
  const [first = COMPUTED] = args;
  if (/^(?:pathlib\.)?Path$|^(?:os\.)?(?:path\.)?join$/.test(callee)) return joinPaths(args);
  if (/^(?:os\.)?(?:path\.)?dirname$/.test(callee)) return ancestor(first, 1);
  if (/^(?:os\.)?(?:path\.)?(?:abspath|realpath|normpath)$/.test(callee)) return ancestor(first, 0);
  if (/^(?:os\.)?path\.(?:exists|isfile)$/.test(callee) && typeof first === "string" && isAbsolute(first)) {
    return existsSync(first);
  }
  if (callee === "str") return concat([first]);
  if (callee === "int") return integer(first);
  if (/(?:^|\.)timedelta$/.test(callee)) return seconds(group, scope);
  if (callee === "dj_database_url.parse") return first;
  const variable = entriesOf(group)[0]?.[0]?.kind === "string" ? textOf(first) : undefined;
  if (/^(?:env\.db(?:_url)?|dj_database_url\.config)$/.test(callee)) {
    return scope.environment.get(variable ?? "DATABASE_URL") ?? COMPUTED;
  }
  return COMPUTED;
}

/** A timedelta is its number of seconds. */
function seconds(group: Token, scope: PythonScope): Value {
  const parts = entriesOf(group).map((entry, index) => {
    const [left = [], right] = split(entry, "=");
    const unit = right ? spell(left) : (["days", "seconds"][index] ?? "");
    return product([SECONDS_IN.get(unit) ?? COMPUTED, evaluatePython(right ?? left, scope)]);
  });
  return add([0, ...parts]);
}

function single(token: Token, scope: PythonScope): Value {
  if (token.kind === "number") return Number(token.text.replaceAll("_", ""));
  if (token.text === "__file__") return scope.file;
  if (token.kind === "word") {
    const value = LITERALS.has(token.text) ? LITERALS.get(token.text) : scope.names.get(token.text);
    return value === undefined ? COMPUTED : value;
  }
  if (token.kind !== "group" || token.items.some(({ text }) => text === "for")) return COMPUTED;
  const entries = entriesOf(token);
  if (token.text === "(" && entries[0]?.length === token.items.length) return evaluatePython(token.items, scope);
  if (token.text !== "{") return listOf(entries.map((entry) => evaluatePython(entry, scope)));
  const map = new Map<string, Value>();
  for (const entry of entries) {
    const [left = [], right] = split(entry, ":");
    const key = textOf(evaluatePython(left, scope));
    if (key === undefined || !right) return COMPUTED;
    map.set(key, evaluatePython(right, scope));
  }
  return map;
}

function joinPaths(parts: readonly Value[]): Value {
  if (!parts.every((part) => typeof part === "string") || concat(parts) === COMPUTED) return COMPUTED;
  return parts.reduce((path, part) => (isAbsolute(part) ? part : join(path, part)), "");
}

function ancestor(path: Value, levels: number): Value {
  if (typeof path !== "string" || !isAbsolute(path) || levels > 64) return COMPUTED;
  return levels <= 0 ? resolve(path) : ancestor(dirname(resolve(path)), levels - 1);
}

function unquote(quoted: string, scope: PythonScope): Value {
  const [, prefix = "", , body = ""] = /^(\w*)("""|'''|"|')(.*)\2$/s.exec(quoted) ?? [];
  const pieces = body.split(/(\\.|\{\{|\}\}|\{\w*\}?)/s);
  return concat(
    pieces.map((piece, index) => {
      if (index % 2 === 0) return piece;
      if (piece.startsWith("\\")) {
        const letter = piece.slice(1);
        if (/r/i.test(prefix)) return piece;
        if (/[0-7xuUNabfv]/.test(letter)) return COMPUTED;
        return /["'\\]/.test(letter) ? letter : (ESCAPES[letter] ?? piece);
      }
      if (!/f/i.test(prefix)) return piece;
      if (piece === "{{" || piece === "}}") return piece.slice(1);
      return (piece.endsWith("}") ? scope.names.get(piece.slice(1, -1)) : undefined) ?? COMPUTED;
    }),
  );
}
