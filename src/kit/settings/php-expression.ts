// Evaluates the PHP expressions that settings files use.
import { dirname } from "node:path";
import { type Budget, entriesOf, spell, split, type Token, type Tokens } from "./tokens.ts";
import { COMPUTED, concat, integer, isMap, product, textOf, truth, type Value } from "./values.ts";

export interface PhpScope {
  readonly file: string;
  readonly budget: Budget;
  /** A constant, or a variable with its `$`. */
  lookUp(name: string): Value;
  /** The name is in lower case, without its namespace. */
  call(name: string, args: readonly Value[]): Value;
  /** An entry of `$_ENV` or `$_SERVER`. */
  variable(name: string, array: string): Value;
}

const LITERALS = new Map<string, Value>(Object.entries({ true: true, false: false, null: null }));
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", v: "\v", e: "\x1b", f: "\f" };

/** Literals, arrays, concatenation, conditions and known functions. Anything else is COMPUTED. */
export function evaluatePhp(tokens: Tokens, scope: PhpScope): Value {
  return scope.budget.spend(scope.file, tokens.length, () => operation(tokens, scope));
}

export function phpTruth(value: Value): boolean | undefined {
  return value === "0" ? false : truth(value);
}

function operation(tokens: Tokens, scope: PhpScope): Value {
  const evaluate = (part: Tokens): Value => evaluatePhp(part, scope);
  const operands = (operator: string): Value[] | undefined => {
    const parts = split(tokens, operator);
    return parts.length > 1 ? parts.map(evaluate) : undefined;
  };

  const [condition = [], choices, ...nested] = split(tokens, "?");
  if (choices) {
    const [yes = [], no = []] = split(choices, ":");
    const value = evaluate(condition);
    const holds = phpTruth(value);
    if (holds === undefined || nested.length > 0) return COMPUTED;
    return holds ? (yes.length > 0 ? evaluate(yes) : value) : evaluate(no);
  }
  const fallbacks = operands("??");
  if (fallbacks) return fallbacks.find((value) => value !== null) ?? null;
  for (const [operator, decisive] of [["||", true] as const, ["&&", false] as const]) {
    const truths = operands(operator)?.map(phpTruth);
    if (truths) return truths.includes(decisive) ? decisive : truths.includes(undefined) ? COMPUTED : !decisive;
  }
  const comparison = tokens.find(({ text }) => /^[=!]==?$/.test(text))?.text;
  if (comparison) return compare(comparison, operands(comparison) ?? []);
  const flags = operands("|");
  if (flags) return flags.every((flag) => typeof flag === "number") ? flags.reduce((a, b) => a | b) : COMPUTED;
  if (tokens.some(({ text }, index) => /^(?:[=!]==?|[<>]=?|[-+/%=&])$/.test(text) && index > 0)) return COMPUTED;
  const pieces = operands(".");
  if (pieces) return concat(pieces.map((piece) => piece ?? ""));
  const factors = operands("*");
  return factors ? product(factors) : term(tokens, scope);
}

/** PHP's loose comparison converts numbers and empty values by rules of its own, so it is settled only between words. */
function compare(operator: string, [a = COMPUTED, b = COMPUTED, third]: readonly Value[]): Value {
  const isPlain = (value: Value): boolean =>
    operator.length === 3 ? value !== COMPUTED && !isMap(value) : typeof value === "string" && /^[a-z]/i.test(value);
  return isPlain(a) && isPlain(b) && third === undefined ? (a === b) === operator.startsWith("=") : COMPUTED;
}

function term(tokens: Tokens, scope: PhpScope): Value {
  const [first, ...rest] = tokens;
  const last = tokens.at(-1);
  if (!first || !last) return COMPUTED;
  if (rest.length === 0) return single(first, scope);
  if (first.text === "!") {
    const holds = phpTruth(evaluatePhp(rest, scope));
    return holds === undefined ? COMPUTED : !holds;
  }
  if (first.text === "(" && spell(first.items) === "int") return integer(evaluatePhp(rest, scope));
  if (first.text === "(" && spell(first.items) === "string") return concat([evaluatePhp(rest, scope) ?? ""]);
  if (first.text === "(" && spell(first.items) === "object") return evaluatePhp(rest, scope);
  if (rest.length === 2 && rest[0]?.text === "->") return property(evaluatePhp([first], scope), last.text);
  if (spell(rest) === "::class") return first.text.replace(/^\\/, "");
  if (last.text === "[") {
    const array = evaluatePhp(tokens.slice(0, -1), scope);
    const key = textOf(evaluatePhp(last.items, scope));
    const isVariable = rest.length === 1 && /^\$_(?:ENV|SERVER)$/.test(first.text);
    if (isVariable && key !== undefined) return scope.variable(key, first.text);
    return isMap(array) && key !== undefined ? (array.get(key) ?? null) : COMPUTED;
  }
  const callee = spell(tokens.slice(0, -1)).toLowerCase();
  if (last.text !== "(" || !/^[\w\\:]+$/.test(callee)) return COMPUTED;
  if (callee === "array") return array(last, scope);
  const args = entriesOf(last).map((entry) => evaluatePhp(entry, scope));
  return scope.call(callee.slice(callee.lastIndexOf("\\") + 1), args);
}

function property(object: Value, name: string): Value {
  return isMap(object) ? (object.get(name) ?? null) : COMPUTED;
}

function single(token: Token, scope: PhpScope): Value {
  if (token.kind === "number") return Number(token.text.replaceAll("_", ""));
  if (token.kind === "string") return unquote(token.text, scope);
  if (token.text === "(") return evaluatePhp(token.items, scope);
  if (token.text === "[") return array(token, scope);
  if (token.kind !== "word") return COMPUTED;
  if (token.text === "__DIR__") return dirname(scope.file);
  if (token.text === "__FILE__") return scope.file;
  const literal = LITERALS.get(token.text.toLowerCase());
  return literal === undefined ? scope.lookUp(token.text) : literal;
}

function array(group: Token, scope: PhpScope): Value {
  const map = new Map<string, Value>();
  for (const entry of entriesOf(group)) {
    const [left = [], right] = split(entry, "=>");
    const key = right ? (classConstant(left) ?? textOf(evaluatePhp(left, scope))) : String(map.size);
    if (key === undefined || entry[0]?.text === "...") return COMPUTED;
    map.set(key, evaluatePhp(right ?? left, scope));
  }
  return map;
}

/** A key such as PDO::MYSQL_ATTR_SSL_CA is known by its name. Of a choice between spellings, the last counts. */
function classConstant(tokens: Tokens): string | undefined {
  const inner = tokens.length === 1 ? (tokens[0]?.items ?? []) : tokens;
  return /::([A-Z][A-Z\d_]*)$/.exec(spell(inner))?.[1];
}

function unquote(quoted: string, scope: PhpScope): Value {
  const body = quoted.slice(1, -1);
  if (quoted.startsWith("'")) return body.replace(/\\([\\'])/g, "$1");
  if (!quoted.startsWith('"')) return COMPUTED;
  const pieces = body.split(/(\\.|\{\$\w+(?:->\w+)?\}|\{\$|\$\{|\$[a-z_]\w*(?:\[|->)?)/is);
  return concat(
    pieces.map((piece, index) => {
      if (index % 2 === 0) return piece;
      const [, object, name] = /^\{(\$\w+)->(\w+)\}$/.exec(piece) ?? [];
      if (object && name) return property(scope.lookUp(object), name);
      if (!piece.startsWith("\\")) return scope.lookUp(piece.replace(/^\{(.+)\}$/, "$1"));
      const letter = piece.slice(1);
      if (/[0-7xu]/.test(letter)) return COMPUTED;
      return /["\\$]/.test(letter) ? letter : (ESCAPES[letter] ?? piece);
    }),
  );
}
