// Finds the child tables whose rows are part of a session or a token, and may be deleted with it.
import { vocabulary } from "../../../sources/unmapped/names.ts";
import type { Table } from "../../../stores/sql/database.ts";
import type { Guess, Schema } from "./guess.ts";

const PART_NOUNS = vocabulary("attribute attr scope data datum meta metadata property value variable ability claim");

/** Writes `cascades` for each credential that has parts. A part needs no source of its own. */
export function withParts(schema: Schema, guesses: readonly Guess[]): Guess[] {
  const isPartOf = (parent: string) => (table: Table) => {
    const refersTo = table.references.map((reference) => reference.table.toLowerCase());
    // A row that also refers to the account may be a record of its own, such as one in a log.
    const isTiedToAccount = refersTo.includes(schema.accountTable.name.toLowerCase());
    const isNamedAsPart = PART_NOUNS.has(schema.words(table).at(-1) ?? "");
    return table.name !== parent && refersTo.includes(parent.toLowerCase()) && isNamedAsPart && !isTiedToAccount;
  };
  const parts = new Set<string>();
  const extended = guesses.map((guess): Guess => {
    const { kind, table, column, database } = Object(guess.write?.value);
    const deletesRows = (kind === "session" || kind === "token") && table && !column && !database;
    const cascades = deletesRows ? schema.tables.filter(isPartOf(table)).map(({ name }) => name) : [];
    if (!guess.write || cascades.length === 0) return guess;
    for (const name of cascades) parts.add(name);
    return { ...guess, write: { ...guess.write, value: { ...Object(guess.write.value), cascades } } };
  });
  return extended.filter(({ subject }) => !parts.has(subject));
}
