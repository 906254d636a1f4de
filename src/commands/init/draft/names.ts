import { snake } from "../../../sources/unmapped.ts";
import type { Column, Table } from "../../../stores/sql/database.ts";

/** `lastSeenAt`, `user-roles` and `passport.user` as lower-case words in the singular. */
export function wordsOf(name: string): string[] {
  const words = snake(name).split(/[^a-z\d]+/);
  return words.filter(Boolean).map((word) => word.replace(/(?<![su])s$/, ""));
}

export function vocabulary(words: string): ReadonlySet<string> {
  return new Set(words.split(/\s+/));
}

/** The first column that the first matching pattern finds. Patterns see names in snake case. */
export function columnLike(columns: readonly Column[], ...patterns: RegExp[]): Column | undefined {
  return patterns.flatMap((pattern) => columns.filter(({ name }) => pattern.test(snake(name))))[0];
}

export function isText({ family, type }: Column): boolean {
  return type === "" || family === "text" || family === "binary";
}

/** A column that a table of logins has no use for, and one of bookings, balances or saved passwords has. */
export function contentColumn({ columns }: Table): Column | undefined {
  return columnLike(
    columns,
    /^(topic|room|speaker|price|amount|balance|quantity|score|notes|(web)?site|url|starts_at|scheduled_(at|for))(_id)?$/,
  );
}

/** The first word of nearly every table's name, such as the `wp` of `wp_users`. */
export function sharedPrefix(tables: readonly Table[]): string | undefined {
  const firsts = tables.map(({ name }) => (name.includes("_") ? wordsOf(name)[0] : undefined));
  return firsts.find(
    (word) => word !== "user" && firsts.filter((other) => other === word).length > tables.length * 0.8,
  );
}
