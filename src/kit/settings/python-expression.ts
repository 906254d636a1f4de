// Evaluates the Python expressions that settings files use.
import {
  type Arguments,
  ancestor,
  callFunction,
  callMethod,
  entry,
  joinPaths,
  TYPES,
  variable,
} from "./python-calls.ts";
import type { Environment, Runtime } from "./runtime.ts";
import { type Budget, entriesOf, spell, split, type Token, type Tokens } from "./tokens.ts";
import { COMPUTED, concat, isMap, listOf, product, textOf, truth, type Value } from "./values.ts";

export interface PythonScope {
  readonly file: string;
  /** The folder that modules are imported from. */
  readonly root: string;
  readonly budget: Budget;
  readonly names: Map<string, Value>;
  readonly environment: Environment;
  readonly runtime: Runtime;
  hasModule(name: string): boolean;
  /** The names of one of the project's modules. */
  module(name: string): Value;
  /** Undefined unless the settings define such a function. */
  callOwn(name: string, args: Arguments): Value | undefined;
}

const LITERALS = new Map<string, Value>(Object.entries({ True: true, False: false, None: null, ...TYPES }));
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", "\n": "" };
const ENVIRON = /^(?:os\.)?environ$/;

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
  if (tokens[0]?.kind === "word" && tokens[1]?.text === ":=") {
    const value = evaluate(tokens.slice(2));
    scope.names.set(tokens[0].text, value);
    return value;
  }
  const [chosen = [], test, ...nested] = split(tokens, "if");
  if (test) {
    const [condition = [], other = []] = split(test, "else");
    const holds = truth(evaluate(condition));
    return holds === undefined || nested.length > 0 ? COMPUTED : evaluate(holds ? chosen : other);
  }
  const apply = (operator: string, combine: (values: Value[]) => Value): Value | undefined => {
    const parts = split(tokens, operator);
    return parts.length > 1 ? combine(parts.map(evaluate)) : undefined;
  };
  const firstThatIsNot = (passed: boolean) => (values: Value[]) =>
    values[values.findIndex((value, index) => truth(value) !== passed || index === values.length - 1)] ?? null;
  // In the order of Python's precedence. None is a result too, so ?? cannot chain them.
  const steps = [
    () => apply("or", firstThatIsNot(false)),
    () => apply("and", firstThatIsNot(true)),
    () => (tokens[0]?.text === "not" ? negate(evaluate(tokens.slice(1))) : undefined),
    () => comparison(tokens, scope),
    () => apply("+", add),
    () => apply("/", joinPaths),
    () => apply("*", product),
  ];
  for (const step of steps) {
    const value = step();
    if (value !== undefined) return value;
  }
  if (tokens.length > 0 && tokens.every(({ kind }) => kind === "string")) {
    return concat(tokens.map(({ text }) => unquote(text, scope)));
  }
  return term(tokens, scope);
}

function negate(value: Value): Value {
  const holds = truth(value);
  return holds === undefined ? COMPUTED : !holds;
}

function comparison(tokens: Tokens, scope: PythonScope): Value | undefined {
  const isOperator = ({ text }: Token): boolean => /^(?:==|!=|is|not|in)$/.test(text);
  const [start, end] = [tokens.findIndex(isOperator), tokens.findLastIndex(isOperator) + 1];
  if (start < 0) return undefined;
  const operator = spell(tokens.slice(start, end));
  if (!/^(?:==|!=|is|isnot|in|notin)$/.test(operator)) return COMPUTED;
  const left: Value = evaluatePython(tokens.slice(0, start), scope);
  const right = tokens.slice(end);
  const holds = operator.endsWith("in") ? contains(right, left, scope) : equals(left, evaluatePython(right, scope));
  return /!|not/.test(operator) ? negate(holds) : holds;
}

function equals(a: Value, b: Value): Value {
  return a === COMPUTED || b === COMPUTED || (isMap(a) && isMap(b)) ? COMPUTED : a === b;
}

function contains(tokens: Tokens, item: Value, scope: PythonScope): Value {
  if (ENVIRON.test(spell(tokens))) return negate(equals(variable(item, null, scope), null));
  const container = evaluatePython(tokens, scope);
  if (typeof container === "string" && typeof item === "string") return container.includes(item);
  if (!isMap(container)) return COMPUTED;
  const members = container.has("0") ? [...container.values()] : [...container.keys()];
  const results = members.map((member) => equals(item, member));
  return results.includes(true) || (results.includes(COMPUTED) ? COMPUTED : false);
}

export function argumentsOf(group: Token, scope: PythonScope): Arguments {
  const [listed, named] = [[] as Value[], new Map<string, Value>()];
  for (const tokens of entriesOf(group)) {
    const [name, mark, ...value] = tokens;
    if (name === undefined || mark?.text !== "=") listed.push(evaluatePython(tokens, scope));
    else named.set(name.text, name.text === "cast" ? spell(value) : evaluatePython(value, scope));
  }
  return { listed, named };
}

function term(tokens: Tokens, scope: PythonScope): Value {
  const last = tokens.at(-1);
  if (!last) return COMPUTED;
  if (tokens.length === 1) return single(last, scope);
  const before = (count: number): Value => evaluatePython(tokens.slice(0, -count), scope);
  const callee = spell(tokens.slice(0, -1));
  if (tokens.at(-2)?.text === ".") {
    return last.text === "parent" ? ancestor(before(2), 1) : entry(before(2), last.text, COMPUTED);
  }
  const args = argumentsOf(last, scope);
  const [first = COMPUTED] = args.listed;
  if (last.text === "(") {
    const known = callFunction(callee, args, scope);
    if (known !== undefined) return known;
    if (tokens.at(-3)?.text === ".") return callMethod(before(3), tokens.at(-2)?.text ?? "", args, scope);
    const own = scope.callOwn(callee, args);
    return own === undefined ? COMPUTED : own;
  }
  if (last.text !== "[") return COMPUTED;
  if (ENVIRON.test(callee)) return variable(first, COMPUTED, scope);
  if (callee.endsWith(".parents") && typeof first === "number") return ancestor(before(3), first + 1);
  return entry(before(1), first, COMPUTED);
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
  if (token.text !== "{") return add([listOf([]), ...entries.map((each) => itemsOf(each, scope))]);
  const map = new Map<string, Value>();
  for (const each of entries) {
    const spread = each[0]?.text === "**" ? evaluatePython(each.slice(1), scope) : undefined;
    if (isMap(spread)) {
      for (const [key, value] of spread) map.set(key, value);
      continue;
    }
    const [left = [], right] = split(each, ":");
    const key = textOf(evaluatePython(left, scope));
    if (key === undefined || !right) return COMPUTED;
    map.set(key, evaluatePython(right, scope));
  }
  return map;
}

/** What one entry of a list adds to it. */
function itemsOf(tokens: Tokens, scope: PythonScope): Value {
  const spread = tokens[0]?.text === "*" ? evaluatePython(tokens.slice(1), scope) : undefined;
  return isMap(spread) ? spread : listOf([spread === undefined ? evaluatePython(tokens, scope) : COMPUTED]);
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
