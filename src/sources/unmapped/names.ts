// Reads the names of tables, columns and keys as words, however an app spells them.
import type { Column, Table } from "../../stores/sql/database.ts";

export function snake(name: string): string {
  return name.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase();
}

/** `lastSeenAt`, `user-roles` and `passport.user` as lower-case words in the singular. */
export function wordsOf(name: string): string[] {
  const words = snake(name).split(/[^a-z\d]+/);
  return words.filter(Boolean).map((word) => word.replace(/(?<=..[^aeiouk])ies$/, "y").replace(/(?<=.[^su])s$/, ""));
}

/** The words of a name, joined by underscores. */
export function phraseOf(name: string): string {
  return wordsOf(name).join("_");
}

export function vocabulary(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** The first column that the first matching pattern finds. Patterns see names in snake case. */
export function columnLike(columns: readonly Column[], ...patterns: RegExp[]): Column | undefined {
  return patterns.flatMap((pattern) => columns.filter(({ name }) => pattern.test(snake(name))))[0];
}

export function isText({ family, type }: Column): boolean {
  return type === "" || family === "text" || family === "binary";
}

/** The table that a column such as `role_id` leads to, with a foreign key or without. */
export function parentOf(tables: readonly Table[], table: Table, column: string): Table | undefined {
  const linked = table.references.find((reference) => reference.column === column)?.table;
  if (linked !== undefined) return tables.find(({ name }) => name.toLowerCase() === linked.toLowerCase());
  const noun = `_${phraseOf(column.replace(/_?id$/i, ""))}`;
  const named = tables.filter((other) => other !== table && `_${phraseOf(other.name)}`.endsWith(noun));
  return named.sort((a, b) => a.name.length - b.name.length)[0];
}

/** Tests whether a name is on a list, in any letter case. `*` stands for any text. */
export function listTest(list: Iterable<string>): (name: string) => boolean {
  const patterns = [...list].map((name) => name.replace(/[^\w*]/g, (sign) => `[\\${sign}]`).replaceAll("*", ".*"));
  const pattern = new RegExp(`^(${patterns.join("|")})$`, "is");
  return (name) => pattern.test(name);
}
