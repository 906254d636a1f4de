// The values of a settings file, including those that only the running app knows.
import { Unsettled } from "../found-settings.ts";

/** Stands for whatever only running the code would tell. */
export const COMPUTED = Symbol("computed");

/** A list is a map whose keys are 0, 1, 2, as in PHP. */
export type Value = null | boolean | number | string | ReadonlyMap<string, Value> | typeof COMPUTED;

const MAX_TEXT = 65_536;

export function isMap(value: Value | undefined): value is ReadonlyMap<string, Value> {
  return value instanceof Map;
}

export function listOf(items: readonly Value[]): Value {
  return items.length > MAX_TEXT ? COMPUTED : new Map(items.map((item, index) => [String(index), item]));
}

export function textOf(value: Value | undefined): string | undefined {
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

export function concat(parts: readonly Value[], separator = ""): Value {
  const texts = parts.map(textOf);
  const length = texts.reduce((sum, text) => sum + (text?.length ?? Number.POSITIVE_INFINITY), 0);
  return length > MAX_TEXT ? COMPUTED : texts.join(separator);
}

export function product(factors: readonly Value[]): Value {
  return factors.every((factor) => typeof factor === "number") ? factors.reduce((a, b) => a * b, 1) : COMPUTED;
}

export function integer(value: Value): Value {
  return /^\d+$/.test(textOf(value) ?? "") ? Number(value) : COMPUTED;
}

/** Undefined when only running the code would tell. */
export function truth(value: Value): boolean | undefined {
  if (value === COMPUTED) return undefined;
  return isMap(value) ? value.size > 0 : Boolean(value);
}

/** A tree of settings, looked up by path. Reaching a computed value throws Unsettled. */
export class Settings {
  readonly #value: Value | undefined;
  readonly #name: string;

  constructor(value: Value | undefined, name = "") {
    this.#value = value;
    this.#name = name;
  }

  at(...path: string[]): Settings {
    let value = this.#value;
    for (const key of path) if (value !== COMPUTED) value = isMap(value) ? value.get(key) : undefined;
    return new Settings(value, [this.#name, ...path].filter(Boolean).join("."));
  }

  value(...path: string[]): Exclude<Value, typeof COMPUTED> | undefined {
    const found = this.at(...path);
    if (found.#value === COMPUTED) throw new Unsettled(`${found.#name} is computed at run time`);
    return found.#value;
  }

  /** An empty text counts as not set. */
  text(...path: string[]): string | undefined {
    return textOf(this.value(...path)) || undefined;
  }

  required(...path: string[]): string {
    const text = this.text(...path);
    if (text === undefined) throw new Unsettled(`${this.at(...path).#name} is not set there`);
    return text;
  }

  count(...path: string[]): number | undefined {
    const text = this.text(...path);
    if (text === undefined) return undefined;
    if (!/^\d+$/.test(text)) throw new Unsettled(`${this.at(...path).#name} is not a whole number`);
    return Number(text);
  }

  keys(...path: string[]): string[] {
    const value = this.value(...path);
    return isMap(value) ? [...value.keys()] : [];
  }

  /** A single text is a list of one. */
  list(...path: string[]): string[] | undefined {
    const value = this.value(...path);
    if (isMap(value)) return [...value.keys()].flatMap((key) => this.text(...path, key) ?? []);
    return typeof value === "string" ? [value] : undefined;
  }
}
