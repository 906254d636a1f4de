// Makes a credential useless without deleting its row, by replacing its secrets with random values.
import { randomBytes, randomUUID } from "node:crypto";
import { uniqueBy } from "../../model/lists.ts";
import type { Cell, Column, Referrer, Row } from "../../stores/sql/database.ts";
import { isEmpty, textOf } from "../fields.ts";
import type { SourceMapping } from "../mapping.ts";
import { deadValue, sameScheme } from "../passwords.ts";
import type { RowTable, Values } from "./table.ts";

export const SECRET_LIKE = /token|secret|hash|passw|selector|(^|_)(key|code|sid)$/i;
/** These describe a secret, and sign nobody in. */
const ABOUT_A_SECRET = /csrf|xsrf|(type|name|label|prefix|hint|algo|algorithm|family|_id)$|(country|area|zip)_code/i;
/** A shorter column has no room for both the mark and enough random digits. */
const SHORTEST = 24;
const UUID_MARK = "5e55c71d-ead0";

/** The columns to replace. Empty where the row itself is the credential, as a link to a provider is. */
export function secretColumns(table: RowTable, { kind, secret }: SourceMapping): Column[] {
  if (kind !== "session" && kind !== "token") return [];
  const { columns, key, references } = table.table;
  const named = [secret ?? []].flat().map((name) => table.column(name));
  const guessed = columns.filter(({ name }) => SECRET_LIKE.test(name) && !ABOUT_A_SECRET.test(name));
  // Unless the mapping says otherwise, a session's key is what the cookie holds.
  const ids = kind === "session" && secret === undefined ? key : [];
  const canHoldSecret = ({ name, type, family, allowed }: Column): boolean =>
    (type === "" || ["text", "binary", "uuid"].includes(family)) &&
    !allowed &&
    !references.some(({ column }) => column === name);
  return uniqueBy([...named, ...guessed, ...ids], ({ name }) => name).filter(canHoldSecret);
}

export function isDisarmed(secrets: readonly Column[], row: Row): boolean {
  const marked = secrets.filter((column) => hasRoom(column, row[column.name]));
  return marked.length > 0 && marked.every(({ name }) => isMarked(textOf(row[name]) ?? ""));
}

/** A secret that a foreign key copies cannot be changed in one table alone. */
export function canDisarm(secrets: readonly Column[], row: Row, referrers: readonly Referrer[]): boolean {
  const isCopied = ({ name }: Column): boolean => referrers.some(({ key }) => key?.some(({ to }) => to === name));
  return secrets.some((column) => hasRoom(column, row[column.name])) && !secrets.some(isCopied);
}

export function disarmed(secrets: readonly Column[], row: Row): Values {
  const filled = secrets.filter(({ name }) => !isEmpty(row[name]));
  return Object.fromEntries(filled.map((column) => [column.name, replacement(column, row[column.name])]));
}

function replacement(column: Column, cell: Cell | undefined): Cell {
  if (column.family === "uuid") return UUID_MARK + randomUUID().slice(UUID_MARK.length);
  // An app that tries a key against each stored hash may throw on one of another form.
  const dead = hasRoom(column, cell)
    ? (sameScheme.kill(textOf(cell) ?? "") ?? deadValue())
    : randomBytes(SHORTEST).toString("hex");
  const fitted = dead.slice(0, widthOf(column, cell));
  return Buffer.isBuffer(cell) ? Buffer.from(fitted) : fitted;
}

function widthOf({ length, type }: Column, cell: Cell | undefined): number {
  const bytes = /binary\((\d+)\)/.exec(type)?.[1];
  return length ?? (bytes && Buffer.isBuffer(cell) ? Number(bytes) : Number.POSITIVE_INFINITY);
}

function hasRoom(column: Column, cell: Cell | undefined): boolean {
  return !isEmpty(cell) && widthOf(column, cell) >= SHORTEST;
}

function isMarked(text: string): boolean {
  return /sessctl|5e55c71d/.test(text) && (text.startsWith(UUID_MARK) || sameScheme.isDead(text.replace(/\0+$/, "")));
}
