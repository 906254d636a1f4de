// Turns the rows of an engine's catalog into columns, keys and referrers.
import { groupBy, unique } from "../../model/lists.ts";
import type { Column, Family, Referrer, Row, Table } from "./database.ts";

const FAMILIES: readonly (readonly [RegExp, Family])[] = [
  [/^(bool|tinyint\(1\)|bit\(1\))/, "boolean"],
  [/^(unsigned )?(tiny|small|medium|big ?)?int(eger|\d)?\b/, "integer"],
  [/^(numeric|decimal|real|double|float)/, "number"],
  [/^uuid/, "uuid"],
  [/^json/, "json"],
  [/^(date|timestamp)/, "time"],
  [/^(enum|set)\b|char|text|clob|^string/, "text"],
  [/blob|binary|bytea/, "binary"],
];

/** From a catalog row with `name`, `type`, `nullable` and `generated`, and perhaps `collation` and `allowed`, as SQL. */
export function toColumn(row: Row): Column {
  const type = String(row.type).toLowerCase();
  const family = type.endsWith("[]") ? "other" : (FAMILIES.find(([pattern]) => pattern.test(type))?.[1] ?? "other");
  const length = /char[a-z ]*\((\d+)\)$/.exec(type)?.[1];
  const allowed = [...String(row.allowed ?? "").matchAll(/'((?:[^']|'')*)'/g)].map(([, text = ""]) =>
    text.replaceAll("''", "'"),
  );
  return {
    name: String(row.name),
    type,
    family,
    nullable: Number(row.nullable) === 1,
    generated: Number(row.generated) === 1,
    ...(length && { length: Number(length) }),
    ...(typeof row.collation === "string" && { collation: row.collation }),
    ...(allowed.length > 0 && { allowed }),
  };
}

/** The list of a `CHECK (column IN (…))` in this SQL. */
export function checkedList(definition: string, column: string): string | null {
  const checks = definition.matchAll(/check\s*\(+\s*["`[]?(\w+)["`\]]?\s+in\s*\(([^)]*)\)/gi);
  return [...checks].find(([, name]) => name === column)?.[2] ?? null;
}

const NAME = String.raw`((?:["\`[]?\w+["\`\]]?\.)?["\`[]?\w+)`;
const DESTROYS = new RegExp(
  String.raw`\bdelete\s+from\s+(?:only\s+)?${NAME}|\bupdate\s+(?:only\s+)?${NAME}\S*\s+set\s(?:(?!where)[^;])*=\s*null\b`,
  "gi",
);

/**
 * `keys` has a row for each column of each foreign key: `id`, `table`, `column`, `to` and `readable`. `triggers` has the
 * `body` of each trigger on delete. One that only logs or counts destroys nothing, and is left out.
 */
export function toReferrers(keys: readonly Row[], triggers: readonly Row[]): Referrer[] {
  const linked = [...groupBy(keys, ({ table, id }) => `${table}/${id}`).values()].map((parts) => ({
    table: String(parts[0]?.table),
    key:
      Number(parts[0]?.readable) === 1
        ? parts.map(({ column, to }) => ({ column: String(column), to: String(to) }))
        : undefined,
  }));
  const fired = triggers
    .flatMap(({ body }) => [...String(body).matchAll(DESTROYS)])
    .map(([, deleted, emptied]) => (deleted ?? emptied ?? "").replace(/["`[\]]/g, ""));
  return [...linked, ...unique(fired).map((table) => ({ table }))];
}

/**
 * `indexes` has one row for each column of each index, in order: `index`, `column` (NULL for an expression),
 * `primary` and `unique`. `references` has one for each column of each foreign key: `id`, `column`, `table` and `to`.
 */
export function relate(
  columns: readonly Column[],
  indexes: readonly Row[],
  references: readonly Row[],
): Pick<Table, "columns" | "key" | "indexed" | "unique" | "references"> {
  const all = [...groupBy(indexes, (row) => row.index).values()].map((parts) => ({
    primary: Number(parts[0]?.primary) === 1,
    unique: Number(parts[0]?.unique) === 1,
    columns: parts.map((part) => columns.find((column) => column.name === part.column)),
  }));
  const key =
    all.find((index) => index.primary) ??
    all.find((index) => index.unique && index.columns.every((column) => column && !column.nullable));
  return {
    columns,
    key: key?.columns.filter((column) => column !== undefined) ?? [],
    indexed: unique(all.flatMap((index) => index.columns[0]?.name ?? [])),
    unique: all.flatMap((index) => (index.unique && index.columns.length === 1 ? (index.columns[0]?.name ?? []) : [])),
    references: [...groupBy(references, (row) => row.id).values()]
      .filter((parts) => parts.length === 1)
      .flat()
      .map((row) => ({ column: String(row.column), table: String(row.table), to: String(row.to) })),
  };
}
