// Values as the text, numbers and bytes that a column of each type takes.
import { sql } from "kysely";
import { unique } from "../../model/lists.ts";
import { fold } from "../../model/spelling.ts";
import type { Column, Literal, Sql } from "./database.ts";

const INTEGER = /^(0|-?[1-9]\d*)$/;
const DECIMAL = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d{1,3})?$/;
const UUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;
const TIME = /^(\d{4}-\d\d-\d\d([ T]\d\d:\d\d[\d:.]*(Z|[+-][\d:]+)?)?|-?infinity)$/;

export function asText(value: NonNullable<Literal>): string {
  return String(typeof value === "boolean" ? Number(value) : value);
}

/** Only the plain spelling counts: "02" and "2abc" are not 2. */
export function asInteger(value: NonNullable<Literal>): bigint | undefined {
  const text = asText(value);
  return INTEGER.test(text) ? BigInt(text) : undefined;
}

export function isInt64(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** The value in the form that a strictly typed column takes, or undefined if it cannot hold it. */
export function asHeld(column: Column, value: NonNullable<Literal>): bigint | string | Buffer | undefined {
  const text = asText(value);
  switch (column.family) {
    case "integer":
    case "boolean":
      return asInteger(value);
    case "number":
      return DECIMAL.test(text) ? text : undefined;
    case "uuid":
      return UUID.test(text) ? text : undefined;
    case "time":
      return TIME.test(text) ? text : undefined;
    case "binary":
      return Buffer.isBuffer(value) ? value : Buffer.from(text);
    default:
      return text;
  }
}

/** What folds to a letter besides its one capital. */
const ALSO_FOLDS_TO: Readonly<Record<string, string>> = { σ: "ς", ß: "ẞ", "i\u0307": "İ" };

export function isAscii(text: string): boolean {
  return !/\P{ASCII}/u.test(text);
}

/**
 * "This text is one of the names in some letter case". A server's lower() depends on its locale, so it is trusted with
 * ASCII alone, and each other letter of the names is folded by a replace() of its own.
 */
export function inAnyCase(text: Sql, names: readonly string[]): Sql {
  const folded = unique(names.map(fold).flatMap((name) => [name, name.normalize("NFD")]));
  let lowered = text;
  for (const letter of unique(folded.flatMap((name) => name.match(/i\u0307|\P{ASCII}/gu) ?? []))) {
    const others = [letter.toUpperCase(), ALSO_FOLDS_TO[letter] ?? letter];
    for (const other of others.filter((each) => each !== letter && fold(each) === letter)) {
      lowered = sql`replace(${lowered}, ${other}, ${letter})`;
    }
  }
  return sql`lower(${lowered}) in (${sql.join(folded)})`;
}
