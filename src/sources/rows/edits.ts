// What revoking does to a row, and how restore undoes it.
import { deadAddress, isDeadAddress, type Subject } from "../../model/account.ts";
import { StoreError } from "../../model/errors.ts";
import type { Holding, Json } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import { SECOND } from "../../model/time.ts";
import type { Cell, Column, Row } from "../../stores/sql/database.ts";
import { isEmpty, isSame, textOf } from "../fields.ts";
import type { NextIdMapping, ValuesMapping } from "../mapping.ts";
import { deadValue, isDeadValue, type PasswordScheme } from "../passwords.ts";
import { filled, TIME_PLACEHOLDERS } from "../placeholders.ts";
import { readTime } from "../times.ts";
import { isSecretColumn } from "../unmapped/fields.ts";
import type { Dependents } from "./dependents.ts";
import { canDisarm, disarmed, isDisarmed } from "./disarm.ts";
import { nextId } from "./next-id.ts";
import { allOf, isComparable, not, type RowTable, type Values } from "./table.ts";
import { packRow, partOf, unpackRow } from "./undo.ts";

export interface EditContext {
  readonly table: RowTable;
  /** The plain columns that name the owner. An edit applies only while they still hold what was read. */
  readonly ownerColumns: readonly string[];
  /** A grant or an address, which `restore` gives back. */
  readonly restorable: boolean;
  /** The columns that a credential stops working without. */
  readonly secrets: readonly Column[];
  /** What a delete would reach. Asked only once there is a row to delete, since it reads the catalog. */
  dependents(): Promise<Dependents | undefined>;
  now(): number;
}

/** What revoking does to a row. */
export interface RowEdit {
  /** The columns that it reads, besides the table's key. */
  readonly columns: readonly string[];
  /** The columns that tell this holding from a later one in the same row. */
  readonly identity?: readonly string[];
  /** False for a row that is already revoked. */
  holds(row: Row): boolean;
  describe?(row: Row): Pick<Holding, "label" | "undo" | "leaves" | "rotatedAt">;
  /** For a right that is kept in columns: those of them that give it in this row. Never a secret's. */
  granting?(row: Row): string[];
  /** Those of these rows that it can neither remove nor make useless. */
  stuck?(rows: readonly Row[]): Promise<Row[]>;
  revoke(rows: readonly Row[]): Promise<void>;
  restore?(who: Subject, undo: Json): Promise<void>;
}

export type EditMaker = (context: EditContext) => RowEdit;

/** Kept out of undo data. Narrower than for credentials: a right's `key` or `code` is no secret. */
export function isNeverJournaled(column: Column): boolean {
  return isSecretColumn(column) || (column.family === "text" && /token|secret|hash|passw/i.test(column.name));
}

/**
 * A row that others depend on is disarmed instead, where that can be done.
 * `onChange` keeps the app's counters right: it runs for each row that really went (-1) or came back (1).
 */
export function deleteRows(onChange?: (row: Row, change: -1 | 1) => Promise<void>, counter?: NextIdMapping): EditMaker {
  return (context) => {
    const { table, ownerColumns, restorable, secrets } = context;
    const held = async (rows: readonly Row[], disarmable: boolean): Promise<Row[]> => {
      const dependents = rows.length > 0 ? await context.dependents() : undefined;
      if (!dependents) return [];
      const referrers = await table.database.referrers(table.table);
      const some = rows.filter((row) => canDisarm(secrets, row, referrers) === disarmable);
      return table.among(some, dependents.hold);
    };
    const isOwner = (name: string): boolean => ownerColumns.some((owner) => table.column(owner).name === name);
    // A generated id may be somebody else's by the time the row comes back.
    const isGenerated = ({ name, generated }: Column): boolean => generated || (!!counter && name === table.key[0]);
    const kept = table.table.columns
      .filter((column) => isOwner(column.name) || !(isGenerated(column) || isNeverJournaled(column)))
      .map(({ name }) => name);
    return {
      columns: restorable ? kept : secrets.map(({ name }) => name),
      identity: restorable ? kept.filter((name) => isComparable(table.column(name))) : undefined,
      holds: (row) => !isDisarmed(secrets, row),
      stuck: (rows) => held(rows, false),
      describe: restorable ? (row) => ({ undo: packRow(row, kept) }) : undefined,
      async revoke(rows) {
        const dependents = await context.dependents();
        const isFree = dependents ? [not(dependents.hold)] : [];
        for (const some of onChange ? rows.map((row) => [row]) : [rows]) {
          for (const where of table.matching(some, ownerColumns)) {
            if ((await table.delete(allOf([where, ...isFree]))) > 0 && some[0]) await onChange?.(some[0], -1);
          }
        }
        await updateEach(context, await held(rows, true), (row) => disarmed(secrets, row));
      },
      async restore(_who, undo) {
        const row = unpackRow(undo);
        const comparable = Object.entries(row).filter(([name]) => isComparable(table.column(name)));
        if (await table.exists(table.where(Object.fromEntries(comparable), { exact: true }))) return;
        await table.insert({ ...row, ...(await nextId(table, counter)) });
        await onChange?.(row, 1);
      },
    };
  };
}

/** A time placeholder is matched by any time that has passed. */
export function isSet(cell: Cell | undefined, wanted: ValuesMapping[string], now: number): boolean {
  const as = typeof wanted === "string" ? TIME_PLACEHOLDERS[wanted] : undefined;
  if (!as) return isSame(cell, wanted);
  return (readTime(cell, { as })?.[0] ?? Number.POSITIVE_INFINITY) <= now + SECOND;
}

/** A row is a holding until every one of these columns has its value. */
export function setColumns(values: ValuesMapping): EditMaker {
  const names = Object.keys(values);
  return (context) => {
    const { table, ownerColumns, restorable, now } = context;
    const unset = (row: Row): string[] => names.filter((name) => !isSet(row[name], values[name] ?? null, now()));
    // A credential that is cleared along with a flag does not come back with it.
    const kept = names.filter((name) => !isSecretColumn(table.column(name)));
    return {
      columns: names,
      holds: (row) => unset(row).length > 0,
      granting: (row) => unset(row).filter((name) => kept.includes(name)),
      describe: restorable
        ? (row) => ({
            label: unset(row)
              .map((name) => (kept.includes(name) ? `${name} = ${textOf(row[name]) ?? "NULL"}` : name))
              .join(", "),
            undo: kept.length > 0 ? undoOf(context, row, kept) : undefined,
          })
        : undefined,
      async revoke(rows) {
        for (const where of table.matching(rows, ownerColumns)) await table.update(filled(values, now()), where);
      },
      restore: (_who, undo) => putBack(context, undo),
    };
  };
}

/** `also` is set along with it, for apps that keep a salt or a stamp beside the hash. */
export function killPassword(column: string, scheme: PasswordScheme, also: () => Values = () => ({})): EditMaker {
  return (context) => {
    const { table } = context;
    const stored = (row: Row): string => textOf(row[column]) ?? "";
    const note = `The password in ${table.table.name}.${column} is in a form that sessctl does not know. The value that replaces it matches no password, but the app may answer a login attempt with an error.`;
    return {
      columns: [column],
      identity: [...table.key, column],
      holds: (row) => row[column] !== null && !scheme.isDead(stored(row)),
      describe: (row) => ({ leaves: scheme.kill(stored(row)) === undefined ? { note } : undefined }),
      revoke: (rows) =>
        updateEach(context, rows, (row) => {
          const dead = scheme.kill(stored(row));
          return { [column]: dead === undefined ? deadValue().slice(0, table.column(column).length) : dead, ...also() };
        }),
    };
  };
}

/** Where NULL is not allowed the token becomes a random value: an empty one could match an empty cookie. */
export function clearToken(column: string, instead?: ValuesMapping): EditMaker {
  return (context) => {
    const { table, now } = context;
    const { nullable, length } = table.column(column);
    const set = instead && setColumns(instead)(context);
    return {
      columns: [column, ...(set?.columns ?? [])],
      identity: [...table.key, column],
      holds: (row) => !isEmpty(row[column]) && !isDeadValue(textOf(row[column]) ?? "") && set?.holds(row) !== false,
      revoke: (rows) =>
        updateEach(context, rows, () =>
          instead ? filled(instead, now()) : { [column]: nullable ? null : deadValue().slice(0, length) },
        ),
    };
  };
}

export function replaceAddress(column: string): EditMaker {
  return (context) => {
    const { table } = context;
    const holds = (row: Row): boolean => !isEmpty(row[column]) && !isDeadAddress(textOf(row[column]) ?? "");
    return {
      columns: [column],
      holds,
      describe: (row) => ({ label: textOf(row[column]), undo: undoOf(context, row, [column]) }),
      revoke: (rows) =>
        updateEach(context, rows, (row) => ({
          [column]: deadAddress(table.key.map((name) => textOf(row[name])).join("-")),
        })),
      async restore(_who, undo) {
        const [current] = await table.select([column], table.where(unpackRow(partOf(undo, "row"))));
        if (current && holds(current)) return;
        const address = unpackRow(partOf(undo, "values"))[column] ?? null;
        if (await table.exists(table.oneOf(column, [address], { ignoreCase: true }))) {
          throw new StoreError("another account has this address now");
        }
        await putBack(context, undo);
      },
    };
  };
}

export function updateEach(context: EditContext, rows: readonly Row[], valuesOf: (row: Row) => Values): Promise<void> {
  return context.table.updateEach(rows, valuesOf, context.ownerColumns);
}

function undoOf({ table, ownerColumns }: EditContext, row: Row, names: readonly string[]): Json {
  const finding = unique([...table.key, ...ownerColumns]).filter((name) => !names.includes(name));
  return { row: packRow(row, finding), values: packRow(row, names) };
}

async function putBack({ table }: EditContext, undo: Json): Promise<void> {
  const row = unpackRow(partOf(undo, "row"));
  const updated =
    Object.keys(row).length > 0
      ? await table.update(unpackRow(partOf(undo, "values")), table.where(row, { exact: true }))
      : 0;
  if (updated === 0) throw new StoreError(`its row in "${table.table.name}" is gone`);
}
