// Reads the names of a whole schema's tables.
import { wordsOf } from "../../../sources/unmapped/names.ts";
import type { Table } from "../../../stores/sql/database.ts";

/** The first word of nearly every table's name, such as the `wp` of `wp_users`. */
export function sharedPrefix(tables: readonly Table[]): string | undefined {
  const firsts = tables.map(({ name }) => (name.includes("_") ? wordsOf(name)[0] : undefined));
  return firsts.find(
    (word) => word !== "user" && firsts.filter((other) => other === word).length > tables.length * 0.8,
  );
}
